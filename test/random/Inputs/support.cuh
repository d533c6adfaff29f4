// What the random kernels are written with.
#pragma once
#include <cuda_fp16.h>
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
