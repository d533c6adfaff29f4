// Each of nvcc's symbols is matched to its own lambda or functor.
// REQUIRES: jq
// DEFINE: %{flags} = -std=c++17 --extended-lambda -w -arch=sm_90 -isystem %S/../Inputs/portable
// DEFINE: %{right} = jq -e '.kernels | length == 22 and all(.line == .shared_bytes and (.file | endswith("lambdas.cu")))'
// RUN: regopt report %s --format json -- %{flags} > %t.json
// RUN: %{right} %t.json
// RUN: regopt report %s --format json -- %{flags} -rdc=true | %{right}
// RUN: jq -r '.kernels | sort_by(.line, .label)[].label' %t.json | FileCheck %s --match-full-lines

// A built file gives the same labels, and each selects its kernel alone,
// but for the one that is also the type of three more.
// RUN: nvcc %{flags} -cubin %s -o %t.cubin
// RUN: jq -r '.kernels[].label' %t.json | grep -Fxv 'app::Force<3>' > %t.labels
// RUN: while read -r label; do regopt report %t.cubin --kernel "$label" --format json \
// RUN:   | jq -r '.kernels[].label'; done < %t.labels | diff - %t.labels
#include "Inputs/mark.cuh"
#include <launcher.h>
#include <string>
#include <type_traits>

template <class F> static __global__ void each(F f) { f(0); }
template <class F> void run(F f) { each<<<1, 1>>>(f); }

// nvcc and Clang mangle this function's result differently.
namespace portable {
template <class F, std::enable_if_t<(sizeof(F) > 1), int> = 0>
auto checked(F &&f) -> std::enable_if_t<std::is_same_v<decltype(sizeof(f)), size_t>> {
  run([=] __device__(int i) { f(i); });
}
} // namespace portable

// Lambdas are counted by their parameters, the host's too.
std::string plain(int *p, std::string name) {
  auto host = [&](int i) { return i; };
  // CHECK: plain::lambda#2
  run([=] __device__(int) { MARK; });
  // CHECK-NEXT: plain::lambda#3
  run([=] __host__ __device__(const int) { MARK; });
  // CHECK-NEXT: plain::lambda#5
  run([=, k = [](int) { return 1; }(1)] __device__(int) -> void { MARK; });
  // CHECK-NEXT: plain::lambda#6::lambda#1
  [&](int) { run([=] __device__(int) { MARK; }); }(0);
  // CHECK-NEXT: plain::lambda#7
  portable::bounded_for_each(1, [=] __device__(int) { MARK; });
  // CHECK-NEXT: plain::lambda#8
  portable::checked([=] __device__(int) { MARK; });
  return name;
}

static void internal(int *p) {
  // CHECK-NEXT: internal::lambda(int)#1
  run([=] __device__(int) { MARK; });
  // CHECK-NEXT: internal::lambda(long)#1
  run([=] __device__(long) { MARK; });
  // CHECK-NEXT: internal::lambda(auto)#1
  run([=] __device__(auto) { MARK; });
}

namespace {
void hidden(int *p) {
  // CHECK-NEXT: hidden::lambda#1
  portable::for_each(1, 1, [=] __device__(int) { MARK; });
  // CHECK-NEXT: hidden::lambda#2
  portable::for_each(1, 1, [=] __device__(int) { MARK; });
}
struct Fill {
  int *p;
  // CHECK-NEXT: Fill
  __device__ void operator()(int) const { MARK; }
};
} // namespace

template <bool First> void branch(int *p) {
  if constexpr (First)
    // CHECK-NEXT: branch<true>::lambda#1
    run([=] __device__(int) { MARK; });
  else
    // CHECK-NEXT: branch<false>::lambda#1
    run([=] __device__(int) { MARK; });
}

namespace app {
template <class T> struct Solver {
  // CHECK-NEXT: app::Solver<double>::advance::lambda#1
  // CHECK-NEXT: app::Solver<float>::advance::lambda#1
  void advance(int *p) { run([=] __device__(int) { MARK; }); }
};

template <int N> struct Force {
  template <bool> struct Half {};
  struct Full {};
  int *p;
  // CHECK-NEXT: app::Force<3>
  __device__ void operator()(int) const { MARK; }
  // CHECK-NEXT: app::Force<3>[Full]
  __device__ void operator()(Full, int) const { MARK; }
  // CHECK-NEXT: app::Force<3>[Half<false>]
  // CHECK-NEXT: app::Force<3>[Half<true>]
  template <bool B> __device__ void operator()(Half<B>, int) const { MARK; }
};
} // namespace app

extern "C" void launch(int *p) {
  // CHECK-NEXT: launch::lambda#1[128]
  // CHECK-NEXT: launch::lambda#1[64]
  auto twice = [=] __device__(int) { MARK; };
  portable::bounded_for_each<64>(1, twice);
  portable::bounded_for_each<128>(1, twice);
  internal(p), hidden(p), branch<true>(p), branch<false>(p);
  app::Solver<float>().advance(p), app::Solver<double>().advance(p);
  using Force = app::Force<3>;
  portable::for_each(1, 1, Fill{p});
  portable::for_each(1, 1, Force{p});
  portable::for_each<Force::Full>(1, 1, Force{p});
  portable::for_each<Force::Half<true>>(1, 1, Force{p});
  portable::for_each<Force::Half<false>>(1, 1, Force{p});
}
