// A placed variable starts with the value, and shows the type, that it was
// declared with.
// RUN: %S/../regions/Inputs/same-results.sh %t %s -DWHERE=shared
// RUN: %S/../regions/Inputs/same-results.sh %t %s -DWHERE=local
#include "../regions/Inputs/kernel.cuh"
#include <cuda/std/array>

struct Trivial { unsigned x, y; };
struct Defaulted { unsigned x, y; Defaulted() = default; };
struct Members { unsigned x = 3, y = x + 1; };
// Each trip must start afresh.
#define FORM(name, part, ...)                                                  \
  KERNEL(name) {                                                               \
    PROLOGUE;                                                                  \
    _Pragma("unroll 1") for (unsigned trip = 0; trip < 2 + x % 2; ++trip) {    \
      _Pragma("regopt place(WHERE)") __VA_ARGS__;                              \
      out[trip] = part += x;                                                   \
    }                                                                          \
  }
FORM(valueInitialised, v.x, uint4 v = uint4())
FORM(deduced, v[x % 4], auto v = cuda::std::array<unsigned, 4>())
FORM(parenthesised, v.x, Trivial v((Trivial())))
FORM(braces, v.x, Defaulted v{})
FORM(copyBraces, v.y, Defaulted v = {})
FORM(members, v.y, Members v)
FORM(chosen, v.x, Trivial v = x & 1 ? Trivial() : Trivial{1, 2})
FORM(elements, v[x % 2].x, Defaulted v[2] = {})

__device__ decltype(auto) square(unsigned v) {
#pragma regopt place(WHERE)
  unsigned y = v * v;
  return y;
}
struct Moved {
  unsigned how;
  __device__ Moved(const Trivial &) : how(1) {}
  __device__ Moved(Trivial &&) : how(2) {}
};
__device__ Moved moves(unsigned v) {
#pragma regopt place(WHERE)
  Trivial t{v, v};
  return t;
}
KERNEL(types) {
  PROLOGUE;
  const auto &a = square(x), &b = square(x + 1);
#pragma regopt place(WHERE)
  unsigned y = x;
  decltype(auto) copy = y;
  decltype(auto) braced{y};
  decltype(auto) alias = (y);
  auto &&same = y;
  auto read = [&]() -> decltype(auto) { return y; };
  auto &&before = read();
  copy += 1, braced += 2, alias += 4, same += 8;
  out[0] = a - b, out[1] = y + copy * 3 + braced * 5, out[2] = before;
  out[3] = moves(x).how;
}

// nvcc checks a discarded branch too, where it does not depend on the template.
template <bool Decays> __device__ unsigned discarded(unsigned x) {
#pragma regopt place(WHERE)
  unsigned a[3] = {x, x * 3, x * 5};
  if constexpr (Decays) {
    unsigned *first = a;
    x += *first;
  }
  return a[x % 3];
}
KERNEL(decays) {
  PROLOGUE;
  out[0] = discarded<false>(x);
}

template <class T> __device__ unsigned askedInLambda(T x) {
#pragma regopt place(WHERE)
  unsigned placed = x;
  auto copy = [&] {
    decltype(placed) other = placed;
    return ++other;
  };
  return copy() + 3 * placed;
}
KERNEL(typeInLambda) {
  PROLOGUE;
  out[0] = askedInLambda(x);
}
