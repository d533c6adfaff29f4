// `unroll` decides how many copies of a loop's body the compiler makes, in place
// of the loop's own pragma. Each loop has one store.
// DEFINE: %{stores} = awk '/\.entry/ { name = $3 } /st\.global/ { ++count[name] } END { for (name in count) print name, count[name] }'
// RUN: regopt nvcc -arch=sm_90 -ptx -Werror all-warnings %s -o - | %{stores} | sort | FileCheck %s
// RUN: regopt rewrite %s -o %t.cu -- -arch=sm_90
// RUN: nvcc -arch=sm_90 -ptx -Werror all-warnings %t.cu -o - | %{stores} | sort | FileCheck %s
// RUN: nvcc -arch=sm_90 -c -Xcompiler -Wall,-Werror %t.cu -o %t.o
// RUN: %clang_cuda -fplugin=%plugin --offload-arch=sm_90 --cuda-device-only -Werror -S %s -o - | %{stores} | sort | FileCheck %s
// RUN: regopt nvcc -arch=sm_80 -ptx %s -o - | %{stores} | grep -x 'other_target( 1'

// CHECK: _Z6chosenILi2EEvPf( 1
// CHECK: _Z6chosenILi4EEvPf( 4
template <int N> __global__ void chosen(float *p) {
#pragma regopt unroll(N) when(N > 2)
#pragma unroll 1
  for (int i = 0; i < 64; ++i) p[i * 77] += 1;
}
template __global__ void chosen<2>(float *);
template __global__ void chosen<4>(float *);

// CHECK: fewer( 1
extern "C" __global__ void fewer(float *p) {
#pragma regopt unroll(1)
#pragma unroll
  for (int i = 0; i < 8; ++i) p[i * 77] += 1;
}

// CHECK: full( 200
#ifdef __CUDA_ARCH__
#define ROLLED _Pragma("unroll 1")
#else
#define ROLLED
#endif
__host__ __device__ void both(float *p) {
#pragma regopt unroll(full)
  ROLLED
  for (int i = 0; i < 200; ++i) p[i * 77] += 1;
}
extern "C" __global__ void full(float *p) { both(p); }

// CHECK: in_lambda( 4
extern "C" __global__ void in_lambda(float *p) {
  const int copies = 4;
  [p] {
#pragma regopt unroll(copies)
#pragma unroll /* rolled */ \
    1
    for (int i = 0; i < 64; ++i) p[i * 77] += 1;
  }();
}

// The inner loop is the whole body of the outer, and the `else` is the `if`'s.
// CHECK: nest( 7
#define FACTOR 3
extern "C" __global__ void nest(float *p, int n) {
  if (n)
#pragma regopt unroll(FACTOR)
    for (int i = 0; i < 60; ++i)
      _Pragma("regopt unroll(full)")
#pragma unroll 1
      for (int j = 0; j < 2; ++j) p[i * 77 + j * 9999] += 1;
  else
    asm volatile("st.global.u32 [%0], 0;" ::"l"(p));
}

// CHECK: other_target( 2
extern "C" __global__ void other_target(float *p) {
  constexpr int copies = 2;
  int i = 0;
#pragma regopt unroll(copies) arch(sm_90)
#pragma unroll 1
  while (i < 64) p[i++ * 77] += 1;
}
