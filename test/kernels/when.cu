// Instantiations that `when` leaves out keep their machine code.
// DEFINE: %{flags} = -arch=sm_90 --extended-lambda -isystem %S/../Inputs/portable
// RUN: nvcc %{flags} -w -cubin %s -o %t.before
// RUN: regopt nvcc %{flags} -Werror all-warnings -cubin %s -o %t.after 2>&1 | count 0
// RUN: %S/Inputs/changed.sh %t.before %t.after | FileCheck %s
// RUN: regopt rewrite %s -o %t.cu -- %{flags}
// RUN: nvcc %{flags} -std=c++14 -diag-suppress 2912 -Werror all-warnings -c %t.cu -o %t.o
// RUN: nvcc %{flags} -cubin %t.cu -o %t.kept
// RUN: %S/Inputs/changed.sh %t.before %t.kept | FileCheck %s
// RUN: nvcc %{flags} -ptx %t.cu -o - | %S/Inputs/bounds.sh | FileCheck %s --check-prefix=BOUNDS
// RUN: %if !sanitizer %{ %clang_cuda -fplugin=%plugin --offload-arch=sm_90 --cuda-device-only -Werror \
// RUN:   -isystem %S/../Inputs/portable -S %s -o - | %S/Inputs/bounds.sh | FileCheck %s --check-prefix=BOUNDS %}
#include <launcher.h>

template <int N> __device__ __forceinline__ void heavy(double *p, int steps) {
  double v[N];
#pragma unroll
  for (int k = 0; k < N; ++k) v[k] = p[threadIdx.x * N + k];
  for (int t = 0; t < steps; ++t)
#pragma unroll
    for (int k = 0; k < N; ++k) v[k] = v[k] * v[(k + 7) % N] + p[k * steps + t];
#pragma unroll
  for (int k = 0; k < N; ++k) p[threadIdx.x * N + k] = v[k];
}

#pragma regopt kernel blocks(5) when(N == 20)
#pragma regopt kernel blocks(4) when(N == 24)
template <int N> __global__ void __launch_bounds__(256) bounded(double *p, int n) { heavy<N>(p, n); }
template __global__ void bounded<20>(double *, int);
template __global__ void bounded<22>(double *, int);
template __global__ void bounded<24>(double *, int);
// CHECK-DAG: bounded<20>{{.*}} : changed
// CHECK-DAG: bounded<22>{{.*}} : same
// BOUNDS-DAG: bounded<20>{{.*}} : maxntid 256 minnctapersm 5 .
// BOUNDS-DAG: bounded<22>{{.*}} : maxntid 256 .
// BOUNDS-DAG: bounded<24>{{.*}} : maxntid 256 minnctapersm 4 .

// It is launched before its definition.
template <int N> __global__ void capped(double *p, int n);
void launch(double *p) { capped<20><<<1, 32>>>(p, 9); capped<22><<<1, 32>>>(p, 9); }
template <int N> __global__ void capped(double *p, int n) {
#pragma regopt begin maxregs(56) when(N == 20)
  heavy<N>(p, n);
#pragma regopt end
}
// CHECK-DAG: capped<20>{{.*}} : changed
// CHECK-DAG: capped<22>{{.*}} : same
// BOUNDS-DAG: capped<20>{{.*}} : maxnreg 56 .
// BOUNDS-DAG: capped<22>{{.*}} : .

#define AT(k) p[k]
#pragma regopt kernel threads(64) when(Kind == 3 || Kind == 4)
template <int Kind> __global__ void each(float *p, int n) {
  __shared__ float tile[64];
  tile[threadIdx.x] = AT(0);
#undef AT
#define AT(k) p[k + threadIdx.x]
  constexpr int Own = Kind;
  float sum = AT(1), idle = AT(2);
#pragma regopt place(shared) when(Own == 3)
#pragma regopt place(registers) when(Own == 5)
  float bins[8] = {};
#pragma regopt cut when(Own == 1)
  for (int t = 0; t < n; ++t) {
#pragma regopt begin boundary(call) when(Own == 2)
    if (AT(t) < 0) goto done;
    sum += AT(t) * tile[t & 63];
#pragma regopt end
#pragma regopt begin park(idle) when(Own == 4)
    bins[(int)sum & 7] += 1;
#pragma regopt end when(Own == 4)
  }
done:
  AT(0) = sum + idle + bins[n & 7];
}
void all(float *p) {
  each<0><<<1, 64>>>(p, 9); each<1><<<1, 64>>>(p, 9); each<2><<<1, 64>>>(p, 9);
  each<3><<<1, 64>>>(p, 9); each<4><<<1, 64>>>(p, 9); each<5><<<1, 64>>>(p, 9);
}
// CHECK-DAG: each<0>{{.*}} : same
// CHECK-DAG: each<1>{{.*}} : changed
// CHECK-DAG: each<2>{{.*}} : changed
// CHECK-DAG: each<3>{{.*}} : changed
// CHECK-DAG: each<4>{{.*}} : changed
// CHECK-DAG: each<5>{{.*}} : changed

// A macro that the body redefines starts afresh in each copy, and a lambda
// captures in the same order.
#define STEP 1
template <class T> void sweep(T *p, int n, T scale) {
  const int Shift = 3;
  constexpr int Bytes = sizeof(T);
  (void)Bytes;
  portable::for_each(n, 64, [=] __device__(int i) {
#pragma regopt kernel threads(64) when(sizeof(T) == 8) // stays first
    T sum = scale * STEP;
#undef STEP
#define STEP 2
#pragma regopt begin boundary(call) when(Bytes == 8)
    for (int t = 0; t < n; t += STEP) sum += Shift + p[i + t];
#pragma regopt end
    p[i] = sum;
  });
}
template void sweep(float *, int, float);
template void sweep(double *, int, double);
// CHECK-DAG: sweep<float>{{.*}} : same
// CHECK-DAG: sweep<double>{{.*}} : changed

__global__ void never(float *p) {
  float x = p[0];
#pragma regopt cut when(sizeof(float) == 8)
  p[1] = x;
}
// CHECK-DAG: never(float*) : same

// A condition means what it means where it stands, and guards the numbers.
namespace limits { constexpr int Two = 2; }
constexpr int Twice = 0;
#define IS_SIX (Twice == 6)
template <int N> struct Traits { static constexpr bool wide = N > 0; static constexpr int width = N; };
template <> struct Traits<0> { static constexpr bool wide = false; };
#pragma regopt kernel threads(64) blocks(10 / N) when(N == 5)
template <int N> __global__ void scoped(float *p) {
  float a = p[3];
  if constexpr (Traits<N>::wide) {
#pragma regopt cut when(Traits<N>::width == 1)
    a *= p[7];
  }
  using namespace limits;
#pragma regopt cut when(N == Two)
  constexpr int Twice = 2 * N;
  a += p[8];
#pragma regopt cut when(IS_SIX)
  a -= p[9 + Twice + ::Twice];
#define FOUR 4
#pragma regopt cut when(N == FOUR)
#undef FOUR
  p[0] = a;
}
void scopes(float *p) {
  scoped<0><<<1, 64>>>(p); scoped<1><<<1, 64>>>(p); scoped<2><<<1, 64>>>(p);
  scoped<3><<<1, 64>>>(p); scoped<4><<<1, 64>>>(p); scoped<5><<<1, 64>>>(p);
}
// CHECK-DAG: scoped<0>{{.*}} : same
// CHECK-DAG: scoped<1>{{.*}} : changed
// CHECK-DAG: scoped<2>{{.*}} : changed
// CHECK-DAG: scoped<3>{{.*}} : changed
// CHECK-DAG: scoped<4>{{.*}} : changed
// BOUNDS-DAG: scoped<5>{{.*}} : maxntid 64 minnctapersm 2 .
