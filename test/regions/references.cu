// A barrier holds a thread's own values under other names too, and keeps them in
// registers. It never stores to memory that other threads may write.
// RUN: regopt rewrite %s -o %t.cu -- -arch=sm_90
// RUN: grep -v '^ *//' %t.cu | FileCheck %s
// RUN: %S/Inputs/same-results.sh %t.d %s
// RUN: not grep -e '\.local' -e isspacep %t.d/regopt.ptx
// A caller that the rewrite has not seen passes shared memory, and meets no race.
// RUN: nvcc -arch=sm_90 -ptx -I %S -DUNSEEN %t.cu -o %t.ptx && regopt-random run %t.ptx > /dev/null
#include "Inputs/kernel.cuh"

class Walker {
  const unsigned *data;
  unsigned at, sums[2] = {};

public:
  __device__ Walker(const unsigned *data, unsigned at) : data(data), at(at) {}
  __device__ void step(int by) {
// CHECK: REGOPT_BARRIER(::regopt::if_own(this->at), ::regopt::if_own(this->sums));
#pragma regopt cut
    sums[by & 1] += data[at + by];
  }
  __device__ unsigned total() const { return sums[0] * 3 + sums[1]; }
};
KERNEL(members) {
  PROLOGUE;
  Walker walker(in, x % 64);
  walker.step(1);
  walker.step(2);
  out[0] = walker.total();
}

// `which` is a constant, and must stay one.
__device__ void add(unsigned (&sums)[2], const int &which, const unsigned &value) {
// CHECK: REGOPT_LIGHT(::regopt::if_own(sums), ::regopt::if_own(value));
#pragma regopt cut boundary(light)
  sums[which] += value;
}
__device__ unsigned squared(const unsigned &shared) {
// CHECK: REGOPT_LIGHT();
#pragma regopt cut boundary(light)
  return shared * shared;
}
KERNEL(parameters) {
  PROLOGUE;
  unsigned sums[2] = {x, squared(in[0])};
#pragma unroll
  for (int k = 0; k < 2; ++k) add(sums, k, x);
  out[0] = sums[0] * sums[1];
}
#ifdef UNSEEN
KERNEL(unseen) {
  PROLOGUE;
  __shared__ unsigned one;
  if (!thread) one = x;
  __syncthreads();
  unsigned sums[2] = {};
  add(sums, 1, one);
  out[0] = sums[1];
}
#endif

struct Cell { unsigned row, column; };
KERNEL(captures) {
  PROLOGUE;
  unsigned sum = 0, stride = 4;
  auto [row, column] = Cell{x % 8, x >> 29};
  unsigned &same = column;
// CHECK: REGOPT_BARRIER(in, out, x, row, same);
#pragma regopt cut
  auto phase = [&, x](int k) {
// CHECK: REGOPT_BARRIER(sum, ::regopt::if_own(x));
#pragma regopt cut
    sum += in[x % 32 + k * stride];
  };
  phase(0);
  phase(1);
  out[0] = sum + row + same;
}
