// On a GPU, a launch in smaller blocks runs each thread once, and the program
// computes what it does with plain nvcc.
// REQUIRES: gpu
// RUN: nvcc -w -arch=native --extended-lambda %s -o %t.plain && %t.plain > %t.expected
// RUN: regopt nvcc -arch=native --extended-lambda %s -o %t 2>&1 | count 0
// RUN: %t | diff - %t.expected
#include <cstdio>

struct Table { unsigned entries[64]; };
#pragma regopt inline(never)
__device__ unsigned pick(const Table &t, unsigned k) { return t.entries[k % 64]; }

#pragma regopt kernel grid_constant(t) specialize(turns = 3)
__global__ void mark(unsigned *out, const Table t, int turns) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x, y = threadIdx.y + blockDim.y * blockIdx.y,
                 z = blockIdx.z * blockDim.z + threadIdx.z;
  const unsigned at = (z * (gridDim.y * blockDim.y) + y) * (gridDim.x * blockDim.x) + x;
#pragma regopt unroll(2)
  for (int k = 0; k < turns; ++k) atomicAdd(out + at, pick(t, x + k) + y * 1000 + z * 77);
}

template <class F> __global__ void run(F f) { f(); }

int main() {
  constexpr unsigned Words = 1 << 18;
  unsigned *out;
  cudaMallocManaged(&out, Words * sizeof(unsigned));
  Table t;
  for (unsigned k = 0; k < 64; ++k) t.entries[k] = k * k + 1;
  auto print = [&] {
    unsigned hash = cudaDeviceSynchronize();
    for (unsigned at = 0; at < Words; ++at) hash = hash * 31 + out[at];
    printf("%s %08x\n", cudaGetErrorName(cudaGetLastError()), hash);
  };
  for (dim3 block : {dim3(256), dim3(96, 2), dim3(16, 4, 4), dim3(8, 3, 8), dim3(100), dim3(1, 1, 64), dim3(2048)})
    for (int turns : {3, 5}) {
#pragma regopt launch threads(32)
      mark<<<dim3(7, 3, 2), block>>>(out, t, turns);
      print();
    }

  // The host lays out the captures in the order of their first use.
  for (short mode : {2, 3}) {
    const char first = 9;
    const unsigned second = t.entries[5];
    run<<<1, 1>>>([=] __device__() {
#pragma regopt kernel specialize(mode = 2)
      out[0] = second + first;
      out[1] = 100 / mode;
    });
    print();
  }
}
