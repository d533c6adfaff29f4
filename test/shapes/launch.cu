// `launch threads` gives the runtime the same threads in smaller blocks. This
// program prints each launch's sizes in place of making it.
// DEFINE: %{wrap} = -Xlinker --wrap=__cudaPushCallConfiguration
// RUN: regopt nvcc -arch=sm_90 -Xcompiler -Wall,-Werror %{wrap} %s -o %t 2>&1 | count 0
// RUN: %t | FileCheck %s
// RUN: regopt rewrite %s -o %t.cu -- -arch=sm_90 && nvcc -arch=sm_90 %{wrap} %t.cu -o %t && %t | FileCheck %s
// RUN: %clang_cuda -fplugin=%plugin --offload-arch=sm_80 -Werror -c %s -o %t.o && nvcc %{wrap} %t.o -o %t && %t | FileCheck %s
#include <cstdio>

extern "C" unsigned __wrap___cudaPushCallConfiguration(dim3 g, dim3 b, size_t bytes, void *) {
  printf("%u %u %u of %u %u %u, %zu\n", g.x, g.y, g.z, b.x, b.y, b.z, bytes);
  return 1;
}

__device__ int row() { return threadIdx.y + blockDim.y * blockIdx.y; }
template <int N> __global__ void scale(float *p, size_t n) {
  for (size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x; i < n; i += N * gridDim.x * blockDim.x)
    atomicAdd(p + row() * n + i, sqrtf(__ldg(p + i)));
}

template <int N> void chosen(float *p) {
#pragma regopt launch threads(32 * N) when(N > 1)
  scale<N><<<2, 256>>>(p, 1);
}

#define THREADS 256
int main(int count, char **) {
  float *p = nullptr;
  int calls = 0;
  // CHECK: 12 1 1 of 64 1 1, 16
#pragma regopt launch threads(64)
  scale<1><<<3 + calls++, // once
             THREADS, 16>>>(p, 1);
  // CHECK-NEXT: 1 call on line [[@LINE+1]]
  printf("%d call on line %d\n", calls, __LINE__);

  // CHECK-NEXT: 4 20 1 of 16 1 1, 0
  if (count)
#pragma regopt launch threads(16)
    scale<1><<<dim3(2, 5), dim3(32, 4)>>>(p, 1);
  else
    puts("not reached");

  // These cannot be split, and stay as written.
  // CHECK-NEXT: 2 1 1 of 100 1 1, 0
  // CHECK-NEXT: 1 40000 1 of 1 128 1, 0
  // CHECK-NEXT: 20000000 1 1 of 128 1 1, 0
  const dim3 sizes[][2] = {{2, 100}, {{1, 40000}, {1, 128}}, {20000000, 128}};
  for (const auto &each : sizes)
#pragma regopt launch threads(64)
    scale<1><<<each[0], each[1]>>>(p, 1);

  // CHECK-NEXT: 2 1 1 of 256 1 1, 0
  // CHECK-NEXT: 8 1 1 of 64 1 1, 0
  chosen<1>(p);
  chosen<2>(p);
}
