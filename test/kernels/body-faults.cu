// DEFINE: %{rewrite} = regopt rewrite %s -o %t.cu -- -arch=sm_90 --extended-lambda -isystem %S/../Inputs/portable
// DEFINE: %{only} = --implicit-check-not=error: --implicit-check-not=warning:
// RUN: not %{rewrite} -DPLACES 2>&1 | FileCheck %s --check-prefix=PLACES %{only}
// RUN: not %{rewrite} -DBUDGETS 2>&1 | FileCheck %s --check-prefix=BUDGETS %{only}
// RUN: not %{rewrite} -DCOPIES 2>&1 | FileCheck %s --check-prefix=COPIES %{only}
// RUN: %{rewrite} -DRESTRICTED 2>&1 | FileCheck %s --check-prefix=RESTRICTED %{only}
template <class F> __global__ void each(F f) { f(threadIdx.x); }

#ifdef PLACES
void run(float *p) {
  auto helper = [=] __device__(int i) {
    // PLACES-DAG: body-faults.cu:[[#@LINE+1]]:1: error: this lambda is not the body of a kernel
#pragma regopt kernel maxregs(32)
    p[i] = 1;
  };
  each<<<1, 32>>>([=] __device__(int i) {
    helper(i);
    // PLACES-DAG: body-faults.cu:[[#@LINE+1]]:1: error: 'kernel' must stand just before {{.*}}, or first in a lambda
#pragma regopt kernel maxregs(32)
    p[i] = 2;
  });
}
struct Idle {
  // PLACES-DAG: body-faults.cu:[[#@LINE+1]]:1: warning: this directive has no effect: no kernel in this file is instantiated with the functor
#pragma regopt kernel maxregs(32)
  __device__ void operator()(int) const {}
  // Another file may define and launch this one.
#pragma regopt kernel maxregs(32)
  __device__ void operator()(long) const;
};
__global__ void k(int n) {
  // PLACES-DAG: body-faults.cu:[[#@LINE+1]]:25: error: 'when' needs a constant of type 'bool'
#pragma regopt cut when(n > 1)
}
// PLACES-DAG: body-faults.cu:[[#@LINE+1]]:1: error: a kernel's budget cannot depend on the pack 'T'
#pragma regopt kernel maxregs(32) when(sizeof...(T) > 1)
template <class... T> __global__ void many(T...) {}
template __global__ void many(int, int);
template <class T> struct Store {
  // PLACES-DAG: body-faults.cu:[[#@LINE+2]]:1: warning: this directive has no effect
  // PLACES-DAG: body-faults.cu:[[#@LINE+1]]:1: error: cannot give this budget to 'made<Store>', which takes the functor as a template
#pragma regopt kernel maxregs(32)
  __device__ void operator()(T *p) const { *p = 1; }
};
template <template <class> class Op> __global__ void made(int *p) { Op<int>()(p); }
template __global__ void made<Store>(int *);
#endif

#ifdef BUDGETS
template <class... F> __global__ void all(F... f) { (f(0), ...); }
#include <launcher.h>
void run(float *p) {
  auto narrow = [=] __device__(int i) {
    // BUDGETS-DAG: body-faults.cu:[[#@LINE+1]]:31: error: threads(128) would break a launch of this kernel with 256 threads
#pragma regopt kernel threads(128)
    p[i] = 1;
  };
  portable::launch_with<<<1, 256>>>(narrow, 0);
  portable::launch_with<<<1, *p>>>(narrow, 0);
  all<<<1, 32>>>([=] __device__(int i) { p[i] = 2; });
  all<<<1, 32>>>([=] __device__(int i) {
    // BUDGETS-DAG: body-faults.cu:[[#@LINE+1]]:31: error: cannot give this budget to {{.*}} alone: launch bounds cannot tell it from
#pragma regopt kernel threads(32)
    p[i] = 3;
  });
  portable::launch_with<<<1, 32>>>([=] __device__(int i) {
    // BUDGETS-DAG: body-faults.cu:[[#@LINE+1]]:31: error: cannot give this budget to {{.*}} alone: its template has a pack
#pragma regopt kernel maxregs(72)
    p[i] = 4;
  }, 1);
}
#endif

#ifdef COPIES
template <int N> __global__ void counts(int *p) {
  // COPIES: body-faults.cu:[[#@LINE+1]]:1: error: 'when' needs a copy of this function's body {{.*}}, and it uses '__COUNTER__'
#pragma regopt cut when(N == 1)
  *p = __COUNTER__;
}
template <int N> __global__ void late(int *p) {
#pragma regopt begin
  constexpr int M = N;
  // COPIES: body-faults.cu:[[#@LINE+1]]:1: error: 'when' needs a copy {{.*}} the copy has to follow something that is declared inside a region
#pragma regopt cut when(M == 1)
  *p = M;
#pragma regopt end
}
void run(int *p) { counts<1><<<1, 1>>>(p); counts<2><<<1, 1>>>(p); late<1><<<1, 1>>>(p); late<2><<<1, 1>>>(p); }
#endif

#ifdef RESTRICTED
template <int N> __global__ void winds(float *__restrict__ p, int n) {
  float *q = n ? p : p + N;
  // RESTRICTED: body-faults.cu:[[#@LINE+1]]:1: warning: this directive has no effect: a '__restrict__' would have to go
#pragma regopt cut when(N == 1)
  *q += *p;
}
void run(float *p) { winds<1><<<1, 1>>>(p, 1); winds<2><<<1, 1>>>(p, 1); }
#endif
