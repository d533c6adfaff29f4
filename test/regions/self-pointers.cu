// An object that points into itself is never copied, however it is made.
// RUN: %S/Inputs/same-results.sh %t %s
// RUN: not regopt rewrite %s -- -DREFUSED 2>&1 | FileCheck %s
#include "Inputs/kernel.cuh"

struct Self {
  unsigned v, *p;
  __device__ Self(unsigned x) : v(x), p(&v) {}
};
struct Inherits : Self { using Self::Self; };
struct Defaulted { unsigned v, *p = &v; };
struct Around { unsigned pad; Self self; };
struct Plain { unsigned v, *p; };
__device__ Self make(unsigned x) { return Self(x); }
__device__ Plain named(unsigned x) {
  Plain made{x};
  made.p = &made.v;
  return made;
}

#define CHANGE(s)                                                              \
  _Pragma("regopt begin boundary(call)") *s.p += 5, s.v *= 3;                  \
  _Pragma("regopt end") out[0] = s.v
#define FORM(name, ...) KERNEL(name) { PROLOGUE; __VA_ARGS__; CHANGE(s); }
FORM(parenthesised, Self s = (Self(x)))
FORM(comma, Self s = (++x, Self(x)))
FORM(chosen, Self s = x & 1 ? Self(x) : Self(2))
FORM(cast, auto s = static_cast<Self>(x))
FORM(inherited, Inherits s(x))
FORM(defaulted, Defaulted s{x})
FORM(fromCall, Self s = make(x))
FORM(fromLambda, Self s = [&] { return make(x); }())
FORM(fromNamed, Plain s = named(x))
KERNEL(inside) {
  PROLOGUE;
  Around array[1] = {{1, (make(x))}};
  CHANGE(array[0].self);
}

__device__ void takes(Self s, unsigned *out) { CHANGE(s); }
KERNEL(parameter) {
  PROLOGUE;
  takes(Self(x), out);
}

__device__ Self returns(unsigned x) {
#pragma regopt begin boundary(call)
  x *= 3;
  return Self(x);
#pragma regopt end
}
FORM(returned, Self s = returns(x))

#ifdef REFUSED
KERNEL(refused) {
  PROLOGUE;
// CHECK: [[@LINE+1]]:1: error: cannot place 'a': it may point into itself
#pragma regopt place(shared)
  Self a = (make(x));
// CHECK: [[@LINE+1]]:1: error: cannot place 'b': its own initialiser keeps its address
#pragma regopt place(shared)
  Plain b = {x, &b.v};
  Self c = (Self(x));
// CHECK: [[@LINE+1]]:27: error: cannot park 'c': it may change through a pointer
#pragma regopt begin park(c)
  *out = *a.p + *b.p;
#pragma regopt end
  out[1] = c.v;
}
#endif
