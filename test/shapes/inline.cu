// `inline` takes the place of a function's own inlining.
// DEFINE: %{calls} = awk '/\.entry|\.func.*\($/ { count[name = $3] = 0 } /call(\.uni)? / { ++count[name] } END { for (name in count) print name, count[name] }' | sort
// RUN: %S/../regions/Inputs/same-results.sh %t %s
// RUN: not grep warning %t/log
// RUN: cat %t/regopt.ptx | %{calls} | FileCheck %s
// RUN: regopt rewrite %s -o %t.cu -- -arch=sm_90 -I%S
// RUN: nvcc -arch=sm_90 -I%S -c -Xcompiler -Wall,-Werror %t.cu -o %t.o
// RUN: %clang_cuda -fplugin=%plugin --offload-arch=sm_90 --cuda-device-only -Werror -S %s -o - | %{calls} | FileCheck %s

// One function serves both calls.
// RUN: grep -c '^\.func.*region_at.*spread.*($' %t/regopt.ptx | grep -x 1
#include "../regions/Inputs/kernel.cuh"

// CHECK: all_in( 0
__device__ __noinline__ unsigned inner(unsigned x) { return x * x + 1; }
template <class T> __device__ __attribute__((noinline)) T outer(T x) { return inner(x) ^ x; }
#pragma regopt inline(always)
extern "C" KERNEL(all_in) {
  PROLOGUE;
  out[0] = outer(x) + outer<unsigned short>(x);
}

// CHECK: all_out( 2
__device__ unsigned first(unsigned x) { return x * 7; }
__device__ constexpr unsigned folded(unsigned x) { return x + 2; }
struct Pair {
  unsigned a, b;
  __device__ unsigned sum() const { return a + b; }
};
#pragma regopt inline(never)
extern "C" KERNEL(all_out) {
  PROLOGUE;
  out[0] = first(x) + folded(x) + Pair{x, salt}.sum();
}

// CHECK: always( 0
#define NOINLINE __noinline__
__host__ __device__ NOINLINE unsigned declared(unsigned x);
#pragma regopt inline(always)
__host__ __device__ NOINLINE unsigned declared(unsigned x) { return x * 3 + 1; }
#pragma regopt inline(always)
[[gnu::noinline]] __device__ unsigned scoped(unsigned x) { return x ^ 9; }
struct Made {
  unsigned value;
#pragma regopt inline(always)
  __device__ __noinline__ Made(unsigned x) : value{x + 5} {}
};
extern "C" KERNEL(always) {
  PROLOGUE;
  out[0] = declared(x) + Made(x).value + scoped(x);
}

// Where two kernels disagree, the function stays out of line.
// CHECK: disputed_in( 1
// CHECK: disputed_out( 1
__device__ __noinline__ unsigned disputed(unsigned x) { return x * 11; }
#pragma regopt inline(always)
extern "C" KERNEL(disputed_in) { PROLOGUE; out[0] = disputed(x); }
#pragma regopt inline(never)
extern "C" KERNEL(disputed_out) { PROLOGUE; out[0] = disputed(x); }

// CHECK: never( 4
#pragma regopt inline(never)
__device__ unsigned switched(unsigned x) {
  switch (x % 3) {
  case 0: return x + 4;
  default: return x * x;
  }
}
#pragma regopt inline(never)
__device__ __forceinline__ unsigned spread(unsigned x, unsigned &count) {
  if (x % 3 == 0) return 1;
  ++count;
  return x * 0x01010101;
}
#pragma regopt inline(never) when(N > 1)
template <int N> __device__ unsigned chosen(unsigned x) { return x >> N; }
extern "C" KERNEL(never) {
  PROLOGUE;
  unsigned count = 0;
  out[0] = spread(x, count);
  out[1] = spread(x + 1, count) + chosen<1>(x) + chosen<2>(x);
  out[2] = count + switched(x);
}
