// A directive in a lambda or on a functor bounds its own kernels, and no others.
// DEFINE: %{flags} = -arch=sm_90 --extended-lambda -isystem %S/../Inputs/portable
// DEFINE: %{check} = %S/Inputs/bounds.sh | FileCheck %s
// RUN: regopt nvcc %{flags} -Werror all-warnings -ptx %s -o %t.ptx
// RUN: cat %t.ptx | %{check}
// RUN: regopt nvcc %{flags} -cubin %s -o %t.cubin 2>&1 | count 0
// RUN: regopt rewrite %s -o %t.cu -- %{flags}
// RUN: nvcc %{flags} -Werror all-warnings -c %t.cu -o %t.o
// RUN: nvcc %{flags} -std=c++14 -ptx %t.cu -o - | %{check}
// RUN: %if !sanitizer %{ %clang_cuda -fplugin=%plugin --offload-arch=sm_90 --cuda-device-only -Werror \
// RUN:   -isystem %S/../Inputs/portable -S %s -o - | %{check} %}
#include <launcher.h>
#include <type_traits>

struct Fill {
  float *p;
  __device__ void operator()(int i) const { p[i] = 1; }
};
// CHECK-DAG: Driver<Fill, {{.*}} : .

struct Capped {
  float *p;
#pragma regopt kernel maxregs(72)
  __device__ void operator()(int i) const { p[i] = 2; }
};
// CHECK-DAG: Driver<Capped, {{.*}} : maxnreg 72 .

namespace other {
struct Capped : Fill {};
struct Heir : ::Capped {};
} // namespace other
// CHECK-DAG: Driver<other::Capped, {{.*}} : .
// CHECK-DAG: Driver<other::Heir, {{.*}} : maxnreg 72 .

template <class Real> class Force {
public:
  struct Energy {};
  template <bool Half> struct Pairs {};
  Real *p;
  __device__ void operator()(int i) const { p[i] = 3; }
  __device__ void operator()(Energy, int i) const { p[i] = 4; }
  template <bool Half> __host__ __device__ void operator()(Pairs<Half>, int i) const;
};
#pragma regopt kernel threads(128) blocks(16 / sizeof(T)) when(Half)
template <class T> template <bool Half>
__host__ __device__ void Force<T>::operator()(Pairs<Half>, int i) const { p[i] = Half; }
// CHECK-DAG: Driver<Force<float>, portable::Range<>>{{.*}} : .
// CHECK-DAG: Range<Force<float>::Energy>{{.*}} : .
// CHECK-DAG: Range<Force<float>::Pairs<false>>{{.*}} : .
// CHECK-DAG: Range<Force<float>::Pairs<true>>{{.*}} : maxntid 128 minnctapersm 4 .
// CHECK-DAG: Range<Force<double>::Pairs<true>>{{.*}} : maxntid 128 minnctapersm 2 .

template <int Order> struct Scheme {
  struct Flux {
    float *p;
    __device__ void operator()(int i) const {
#pragma regopt kernel threads(32 * Order)
      p[i] = Order;
    }
  };
};
// CHECK-DAG: Driver<Scheme<2>::Flux, {{.*}} : maxntid 64 .
// CHECK-DAG: Driver<Scheme<3>::Flux, {{.*}} : maxntid 96 .

void functors(float *p, double *q) {
  portable::for_each(9, 32, Fill{p});
  portable::for_each(9, 32, Capped{p});
  portable::for_each(9, 32, other::Capped{});
  portable::for_each(9, 32, other::Heir{});
  portable::for_each(9, 32, Force<float>{p});
  portable::for_each<Force<float>::Energy>(9, 32, Force<float>{p});
  portable::for_each<Force<float>::Pairs<false>>(9, 32, Force<float>{p});
  portable::for_each<Force<float>::Pairs<true>>(9, 32, Force<float>{p});
  portable::for_each<Force<double>::Pairs<true>>(9, 32, Force<double>{q});
  portable::for_each(9, 32, Scheme<2>::Flux{p});
  portable::for_each(9, 32, Scheme<3>::Flux{p});
}

#define LAMBDA [=] __host__ __device__
struct Solver {
  void advance(float *p) {
    portable::for_each(9, 32, LAMBDA(int i) { p[i] = 5; });
    portable::for_each(9, 32, LAMBDA(int i) {
#pragma regopt kernel threads(256) occupancy(50)
      p[i] = 6;
    });
    auto named = [=] __device__(int i) -> void {
#pragma regopt kernel maxregs(40) arch(sm_80)
#pragma regopt kernel maxregs(48) arch(sm_90)
      p[i] = 7;
    };
    portable::for_each(9, 32, named);
  }
};
void lambdas(float *p) { Solver().advance(p); }
// CHECK-DAG: Driver<Solver::advance(float*)::'lambda'(int), {{.*}} : .
// CHECK-DAG: Driver<Solver::advance(float*)::'lambda0'(int), {{.*}} : maxntid 256 minnctapersm 4 .
// CHECK-DAG: Driver<Solver::advance(float*)::'lambda1'(int), {{.*}} : maxnreg 48 .

template <int Width, class T> void sweep(T *p) {
  portable::for_each(9, 32, [=] __device__(int i) {
#pragma regopt kernel threads(Width) when(sizeof(T) == 4)
    p[i] = Width;
  });
}
template void sweep<64>(float *);
template void sweep<128>(float *);
template void sweep<128>(double *);
// CHECK-DAG: Driver<void sweep<64, float>{{.*}} : maxntid 64 .
// CHECK-DAG: Driver<void sweep<128, float>{{.*}} : maxntid 128 .
// CHECK-DAG: Driver<void sweep<128, double>{{.*}} : .

// A region's budget is for its own lambda's kernel too.
void region(float *p) {
  portable::for_each(9, 32, [=] __device__(int i) {
#pragma regopt begin maxregs(56)
    p[i] = 8;
#pragma regopt end
  });
}
// CHECK-DAG: Driver<region(float*)::{{.*}} : maxnreg 56 .

// Launchers of the user's own.
template <class F, class... Rest> __global__ void apply(F f, Rest... rest) { f(rest...); }
template <class F, std::enable_if_t<std::is_class<F>::value, int> = 0> __global__ void behind(const F *f) { (*f)(0); }
__global__ void takes(Capped f) { f(0); }
void own(float *p) {
  apply<<<1, 32>>>(Fill{p}, 0);
  apply<<<1, 32>>>(Capped{p}, 0);
  behind<<<1, 32>>>((Fill *)p);
  behind<<<1, 32>>>((Capped *)p);
}
// CHECK-DAG: apply<Fill, int>{{.*}} : .
// CHECK-DAG: apply<Capped, int>{{.*}} : maxnreg 72 .
// CHECK-DAG: behind<Fill, 0>{{.*}} : .
// CHECK-DAG: behind<Capped, 0>{{.*}} : maxnreg 72 .
// CHECK-DAG: takes(Capped) : maxnreg 72 .

template <char Sign> struct Compare {
#pragma regopt kernel threads(Sign * 2) maxregs(128)
  __device__ void operator()(int) const {}
};
void signs() {
  portable::launch_returning<<<1, 32>>>(Compare<'<'>());
  portable::launch_returning<<<1, 32>>>(Compare<'>'>());
}
// CHECK-DAG: Compare<(char)60>{{.*}} : maxntid 120 minnctapersm 4 .
// CHECK-DAG: Compare<(char)62>{{.*}} : maxntid 124 minnctapersm 4 .

template <class T> void generic(T *p) {
  portable::for_each(9, 32, [=] __device__(auto i) {
#pragma regopt kernel threads(32 * sizeof(T))
    p[i] = 1;
  });
}
template void generic(char *);
template void generic(short *);
// CHECK-DAG: Driver<void generic<char>{{.*}} : maxntid 32 .
// CHECK-DAG: Driver<void generic<short>{{.*}} : maxntid 64 .
