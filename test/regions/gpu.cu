// On a GPU, each boundary gives plain nvcc's checksum. An extended lambda's
// captures must keep the order that the host gave them, and a block larger than
// its shared memory was laid out for must not launch.
// REQUIRES: gpu
// RUN: nvcc -w -O3 -arch=native %examples/explosion.cu -o %t.plain && %t.plain > %t.expected
// RUN: regopt nvcc -O3 -arch=native %examples/explosion.cu -o %t && %t | diff - %t.expected
// RUN: sed 's/regopt begin/& boundary(call)/' %examples/explosion.cu > %t.cu
// RUN: regopt nvcc -O3 -arch=native %t.cu -o %t && %t | diff - %t.expected
// RUN: regopt nvcc -arch=native --extended-lambda %s -o %t && %t | FileCheck %s
// CHECK: captures 4321
// CHECK: warp 496
// CHECK: fits no error
// CHECK: oversized {{invalid|too many}}
#include <cstdio>

template <class F> __global__ void run(F f) { f(); }

__global__ void warpSum(int *out) {
  int sum = threadIdx.x;
  for (int by = 16; by; by /= 2) {
#pragma regopt begin boundary(call)
    sum += __shfl_xor_sync(~0u, sum, by);
#pragma regopt end
    if (threadIdx.x % 3 == 0) {
#pragma regopt cut
    }
  }
  *out = sum;
}

#pragma regopt kernel threads(64)
__global__ void placed(int *out) {
#pragma regopt place(shared)
  int own[2] = {1, 2};
  *out = own[threadIdx.x % 2];
}

int main() {
  int *out, host = 0;
  cudaMalloc(&out, sizeof(int));
  char ones = 1;
  double tens = 20;
  int hundreds[1] = {300};
  short thousands = 4000;
  run<<<1, 1>>>([=] __device__() {
    int sum = 0;
#pragma regopt begin boundary(call)
    sum += ones;
    sum += hundreds[0];
    sum += tens;
#pragma regopt end
    *out = sum + thousands;
  });
  cudaMemcpy(&host, out, sizeof host, cudaMemcpyDefault);
  std::printf("captures %d\n", host);
  warpSum<<<1, 32>>>(out);
  cudaMemcpy(&host, out, sizeof host, cudaMemcpyDefault);
  std::printf("warp %d\n", host);
  placed<<<1, dim3(4, 4, 4)>>>(out);
  std::printf("fits %s\n", cudaGetErrorString(cudaDeviceSynchronize()));
  placed<<<1, 65>>>(out);
  std::printf("oversized %s\n", cudaGetErrorString(cudaGetLastError()));
}
