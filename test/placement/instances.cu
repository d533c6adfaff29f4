// One text serves instantiations that use a placed variable in different ways.
// RUN: %S/../regions/Inputs/same-results.sh %t %s
#include "../regions/Inputs/kernel.cuh"
#include <cuda/std/array>

struct Fixed { static constexpr __device__ int at() { return 2; } };
struct Lane { static __device__ int at() { return threadIdx.x & 3; } };
template <class Pick, class F> __device__ unsigned visit(F f) {
#pragma regopt place(registers)
  unsigned a[4] = {1, 2, 3, 4};
  f(a[Pick::at()]);
  return a[0] + a[1] + a[2] + a[3];
}
template <class Pick, class T> __device__ unsigned bind() {
#pragma regopt place(registers)
  unsigned a[4] = {1, 2, 3, 4};
  T element = a[Pick::at()];
  a[2] = 9;
  return element;
}
KERNEL(selectedInOne) {
  PROLOGUE;
  out[0] = visit<Lane>([&](unsigned v) { out[1] = v + x; });
  out[2] = visit<Fixed>([](unsigned &v) { v += 100; });
  out[3] = bind<Lane, unsigned>() + 16 * bind<Fixed, const unsigned &>();
}

struct Pair { static constexpr __device__ unsigned size() { return 2; } __device__ void grow() {} int pad; };
struct List { unsigned n; __device__ unsigned size() const { return n; } __device__ void grow() { ++n; } };
template <class T> __device__ unsigned count() {
#pragma regopt place(shared)
  T items{};
  items.grow();
  const unsigned n = items.size();
  return n;
}
template <int N> __device__ unsigned sum(unsigned x) {
#pragma regopt place(shared)
  cuda::std::array<unsigned, N> a{};
  for (int i = 0; i < N; ++i) x += a[x & 1] += 3;
  return x;
}
KERNEL(constantInOne) {
  PROLOGUE;
  out[0] = count<Pair>(), out[1] = count<List>(), out[2] = sum<0>(x) + sum<2>(x);
}
