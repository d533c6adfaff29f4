// What the random kernels are written with.
#pragma once
#include "library.cuh"
#include <cuda_fp16.h>
#include <utility>
#define SUPPORT __host__ __device__ inline

using u8 = unsigned char;
using i8 = signed char;
using u16 = unsigned short;
using u64 = unsigned long long;
using i64 = long long;
enum class Colour : short { Red, Green, Blue, Black };

struct Pair { float x; unsigned n; };
struct Padded { u8 a; double b; short c; };
struct Nested { Pair pair; u16 w[3]; };
struct Bytes { u8 b[3]; };
struct Flags { unsigned low : 3, high : 9; };
struct Preset { unsigned n = 7; float x = 0.5f; };
struct PartlyPreset { unsigned n; u16 w = 9; };
struct Built {
  SUPPORT Built(unsigned n = 5) : n(n), triple(n * 3) {}
  unsigned n, triple;
};
struct alignas(32) Wide { unsigned n; float x; };

// The start of each functor, and the tags of its operators.
struct Buffers { const unsigned *in; library::View all; };
struct First {};
struct Second {};

// Any value as an unsigned. All NaNs give one, for their payload is not defined.
template <class T> SUPPORT auto bits(T v) -> decltype(unsigned(v)) { return unsigned(v); }
SUPPORT unsigned bits(u64 v) { return unsigned(v) + unsigned(v >> 32) * 5; }
SUPPORT unsigned bits(i64 v) { return bits(u64(v)); }
SUPPORT unsigned bits(float v) { return v != v ? 1 : __builtin_bit_cast(unsigned, v); }
SUPPORT unsigned bits(double v) { return v != v ? 1 : bits(__builtin_bit_cast(u64, v)); }
SUPPORT unsigned bits(half v) { return bits(float(v)); }

template <class... T> SUPPORT unsigned fold(T... v);
SUPPORT unsigned bits(const Pair &v) { return fold(v.x, v.n); }
SUPPORT unsigned bits(const Padded &v) { return fold(v.a, v.b, v.c); }
SUPPORT unsigned bits(const Nested &v) { return fold(bits(v.pair), v.w[0], v.w[1], v.w[2]); }
SUPPORT unsigned bits(const Bytes &v) { return fold(v.b[0], v.b[1], v.b[2]); }
SUPPORT unsigned bits(const Flags &v) { return fold(v.low, v.high); }
SUPPORT unsigned bits(const Preset &v) { return fold(v.n, v.x); }
SUPPORT unsigned bits(const PartlyPreset &v) { return fold(v.n, v.w); }
SUPPORT unsigned bits(const Built &v) { return fold(v.n, v.triple); }
SUPPORT unsigned bits(const Wide &v) { return fold(v.n, v.x); }
SUPPORT unsigned bits(const float2 &v) { return fold(v.x, v.y); }
SUPPORT unsigned bits(const half2 &v) { return fold(v.x, v.y); }
SUPPORT unsigned bits(const uint4 &v) { return fold(v.x, v.y, v.z, v.w); }
template <class... T> SUPPORT unsigned fold(T... v) {
  unsigned sum = 0;
  ((sum = sum * 31 + bits(v)), ...);
  return sum;
}

// Between 0 and 1, and seldom exact, so that rounding shows.
SUPPORT float unit(unsigned v) { return float(v & 1023) * 0.00097f; }

template <class T> SUPPORT void bump(T &v, unsigned by) { v = T((bits(v) + by) % 101); }
template <class T> __host__ __device__ __noinline__ void poke(T *v, unsigned by) { bump(*v, by); }
template <class T> SUPPORT T &same(T &v) { return v; }
template <class T> SUPPORT void exchange(T &a, T &b) { T was = a; a = b; b = was; }
template <class T> SUPPORT void exchange(T *a, T *b) { exchange(*a, *b); }
template <class T> SUPPORT void order(T &a, T &b) { if (bits(a) > bits(b)) exchange(a, b); }
// Reads `first` and the element after it.
template <class T> SUPPORT unsigned twoFrom(const T &first) {
  const T *at = &first;
  const unsigned one = bits(*at++);
  return one * 3 + bits(*at);
}
#pragma nv_exec_check_disable
template <class F> SUPPORT unsigned apply(F &f, unsigned hash, unsigned v) {
  hash = f(hash, v);
  return hash + v;
}
template <class T> struct View {
  T *data;
  SUPPORT T &operator[](unsigned at) const { return data[at]; }
};
struct Counted {
  unsigned value;
  mutable unsigned reads;
  SUPPORT unsigned read() const { return value + ++reads; }
};

template <class T> SUPPORT T copyOf(T v) { return v; }
template <class T> SUPPORT T blank() { return T(); }
// Keeps NVVM from turning a choice between values into one between pointers,
// which it gets wrong where one of them is restricted.
SUPPORT unsigned settled(unsigned v) {
#ifdef __CUDA_ARCH__
  asm("" : "+r"(v));
#endif
  return v;
}
SUPPORT unsigned someWord(unsigned v) { return settled(1 + v % 3); }
SUPPORT unsigned *advanced(unsigned *from, unsigned by) { return from + by; }

// A number that tells types apart.
template <class T> constexpr unsigned kindOf = sizeof(T) * 64 + alignof(T);
template <class T> constexpr unsigned kindOf<T &> = kindOf<T> * 3 + 1;
template <class T> constexpr unsigned kindOf<T &&> = kindOf<T> * 3 + 2;
template <class T> constexpr unsigned kindOf<T *> = kindOf<T> * 5 + 3;
template <class T> constexpr unsigned kindOf<const T> = kindOf<T> * 7 + 4;
template <class T> constexpr unsigned kindOf<volatile T> = kindOf<T> * 11 + 5;
template <class T, size_t N> constexpr unsigned kindOf<T[N]> = kindOf<T> * 13 + N;
template <class T> SUPPORT unsigned deduced(T &&) { return kindOf<T>; }

// The same address, of which the compiler knows nothing.
template <class T> __device__ T *opaque(T *address) {
  asm volatile("" : "+l"(address));
  return address;
}
template <class T> __device__ unsigned misalignment(T &v, unsigned bytes) {
  return u64(opaque(&v)) % bytes;
}

template <class F, class... Arguments> __device__ unsigned callBack(F f, Arguments... each) {
  return f(each...);
}
template <class Tag> struct FunctionRef {
  template <class F> __device__ FunctionRef(const F &f)
      : object(&f), call([](const void *f, unsigned v, Tag) { return (*(const F *)f)(v); }) {}
  __device__ unsigned operator()(unsigned v) const { return call(object, v, Tag()); }
  const void *object;
  unsigned (*call)(const void *, unsigned, Tag);
};

// Each points to its own value. Only Rooted still does after a copy.
struct Anchor {
  SUPPORT Anchor(unsigned value) : value(value), at(&this->value) {}
  unsigned value, *at;
};
struct Rooted : Anchor {
  SUPPORT Rooted(unsigned value) : Anchor(value) {}
  SUPPORT Rooted(const Rooted &other) : Anchor(other.value) {}
};
struct Aimed {
  SUPPORT void aim() { at = &value; }
  unsigned value, *at = &value;
};
template <class Base> struct Derived : Base { using Base::Base; };
template <class T> struct Holder { unsigned before; T held; };

// The first link of a chain sets the carry flag, and the last only reads it.
#define LINK(name, text) \
  static __device__ __forceinline__ unsigned name(unsigned a, unsigned b) { \
    asm volatile(text : "+r"(a) : "r"(b)); \
    return a; \
  }
struct Sum {
  LINK(first, "add.cc.u32 %0, %0, %1;")
  LINK(next, "addc.cc.u32 %0, %0, %1;")
  LINK(last, "addc.u32 %0, %0, %1;")
};
struct Difference {
  LINK(first, "sub.cc.u32 %0, %0, %1;")
  LINK(next, "subc.cc.u32 %0, %0, %1;")
  LINK(last, "subc.u32 %0, %0, %1;")
};
struct Product {
  LINK(first, "mad.lo.cc.u32 %0, %0, %1, %0;")
  LINK(next, "madc.hi.cc.u32 %0, %0, %1, %0;")
  LINK(last, "madc.lo.u32 %0, %1, 3, %0;")
};

__device__ inline unsigned threadInBlock() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

// Its log shows when it was destroyed, how often, and whether it had moved.
struct Guard {
  SUPPORT Guard(unsigned &log, unsigned token) : log(log), token(token), self(this) {}
  Guard(const Guard &) = delete;
  SUPPORT ~Guard() { log = log * 33 + token + (self == this); }
  unsigned &log;
  unsigned token;
  Guard *self;
};

#define MIX(into, value) into = into * 33 + bits(value)
#define UPDATE(place, op, value) place op value
#define LEAVE() do { out[0] += hash; return; } while (0)
#define RETURN(value) return hash ^ (value)
#define BREAK break
#define CONTINUE_IF(condition) { if (condition) continue; }
#define JUMP(label) goto label
