// Code in which copying a variable into a call would show, or would not compile.
// RUN: %S/Inputs/same-results.sh %t %s
#include "Inputs/kernel.cuh"

struct Adder {
  unsigned &total;
  __device__ Adder(unsigned &total) : total(total) {}
};
struct Inheriting : Adder { using Adder::Adder; };
KERNEL(inheritedConstructor) {
  PROLOGUE;
  Inheriting adder(x);
#pragma regopt begin boundary(call)
  adder.total += 5;
  x *= 3;
#pragma regopt end
  out[0] = x;
}

enum class Mode : unsigned { A, B };
KERNEL(unnamedEnumerator) {
  PROLOGUE;
  unsigned y = 0;
#pragma regopt begin boundary(call)
  y = x * 3;
#pragma regopt end
  switch (Mode(x & 3)) {
  case Mode::A: y = 1; break;
  case Mode::B: y = 2; break;
  }
  out[0] = y;
}

__device__ __noinline__ void fillWide(unsigned *to, unsigned x) { *(uint4 *)to = {x, 1, 2, x}; }
KERNEL(overAligned) {
  PROLOGUE;
  unsigned pad[1] = {x};
  alignas(16) unsigned wide[4];
#pragma regopt begin boundary(call)
  fillWide(wide, pad[0]);
  out[0] = wide[0] + wide[3];
#pragma regopt end
}

template <class T, int N> __device__ constexpr int lengthOf(T (&)[N]) { return N; }
KERNEL(neededLater) {
  PROLOGUE;
#pragma regopt begin boundary(call)
  const unsigned seven = 7;
  constexpr int Unroll = 4;
  unsigned pair[2] = {x, x * x};
  auto add = [&] { const unsigned *address = &seven; return *address + x; };
  x *= 3;
#pragma regopt end
  constexpr int Length = lengthOf(pair);
#pragma unroll Unroll
  for (unsigned k = 0; k < (x & 7); ++k) out[0] += add() + pair[Length - 1];
}

// A `const` that is no constant must not keep its statement out of the call.
template <class T> __device__ T repeats(unsigned x) {
#pragma regopt begin boundary(call)
  if (x % 4 == 1) goto skip;
  { const T low = T(x); x += low; }
skip:
  x = x * 5 + 1;
#pragma regopt end
  return x;
}
KERNEL(constInTemplate) {
  PROLOGUE;
  out[0] = repeats<unsigned char>(x | 1);
}

template <class... T> __device__ unsigned sumInLambda(T... each) {
  unsigned sum = 0;
  [&] {
#pragma regopt begin boundary(call)
    ((sum += each), ...);
#pragma regopt end
  }();
  return sum;
}
KERNEL(uncapturable) {
  PROLOGUE;
  union { unsigned whole; unsigned short half; };
  whole = sumInLambda(x, x + 1);
  switch (x & 1) {
  case 0:
#pragma regopt begin boundary(call)
    x *= 3;
    half += 1;
    [[fallthrough]];
#pragma regopt end
  case 1: out[0] = x + whole;
  }
}

// nvcc must not take a variable that is not set yet to be read.
struct Halves { unsigned low, high; };
__device__ void split(Halves *to, unsigned x) { *to = {x & 255, x >> 8}; }
KERNEL(setLater) {
  PROLOGUE;
  Halves both;
#pragma regopt begin boundary(call)
  split(&both, x);
#pragma regopt end
  unsigned step;
#pragma regopt begin boundary(call)
  for (int i = 0; i < 3; ++i) {
#pragma regopt begin boundary(call)
    step = both.low + i;
    x ^= step * both.high;
#pragma regopt end
  }
#pragma regopt end
  unsigned carried;
  for (int i = 0; i < 3; ++i) {
#pragma regopt begin boundary(call)
    carried = i ? carried * 3 : x;
#pragma regopt end
  }
  out[0] = x + carried;
}

#pragma nv_diag_suppress 549 // Plain nvcc too warns of an initialiser that names its variable.
struct Two { unsigned first, second; };
__device__ void storeTwo(unsigned &to, unsigned x) { reinterpret_cast<Two &>(to) = {x, x + 1}; }
KERNEL(sharedKeepsItsShape) {
  PROLOGUE;
#pragma regopt place(shared)
  unsigned powers[3] = {x, powers[0] * x, powers[1] * x};
#pragma regopt place(shared)
  unsigned widened[4] = {};
#pragma regopt place(shared)
  unsigned captured[2] = {x, 2};
  unsigned sameLength[sizeof(powers) / sizeof(powers[0])];
  storeTwo(widened[0], powers[x % 3]);
  out[0] = sizeof sameLength + [] { return sizeof(powers); }();
  out[1] = widened[1] + [first = captured](int at) { return *(first + at); }(x & 1);
}

__device__ Two operator+(const Two &a, const Two &b) { return {a.first + b.first, a.second + b.second}; }
KERNEL(registersByReference) {
  PROLOGUE;
#pragma regopt place(registers)
  Two sums[4];
  for (Two &sum : sums) sum = {1, x};
  sums[x & 3] = sums[x >> 30] + Two{x, 2};
  out[0] = sums[1].first + sums[2].second;
}

struct Counted {
  mutable unsigned reads;
  __device__ unsigned read() const { return ++reads; }
};
#pragma nv_diag_suppress 836 // Plain nvcc takes a closure's copy for a local.
KERNEL(changedUnseen) {
  PROLOGUE;
  const Counted counted{x};
  auto own = [x]() mutable -> unsigned & { return x; };
  unsigned &inClosure = own();
#pragma regopt begin boundary(call)
  out[0] = counted.read();
  inClosure += 3;
  own() *= 5;
#pragma regopt end
  out[1] = counted.read() + inClosure;
}

__device__ decltype(auto) tripled(unsigned x) {
#pragma regopt begin boundary(call)
  if (x & 1) return x * 3;
  x += 1;
#pragma regopt end
  return x * 3;
}
template <class Result> __device__ Result store(unsigned *to, unsigned x) {
#pragma regopt begin boundary(call)
  *to += x;
  return Result(x);
#pragma regopt end
}
KERNEL(returnTypes) {
  PROLOGUE;
  store<void>(out, tripled(x));
  out[1] = store<unsigned>(out, x);
}

__device__ unsigned sumOfTwo(const unsigned &first) {
  const unsigned *at = &first, sum = *at++;
  return sum + *at;
}
KERNEL(sharedNeighbours) {
  PROLOGUE;
#pragma regopt place(shared)
  Two pairs[2] = {{x, 1}, {2, 3}};
#pragma regopt place(shared)
  unsigned words[3] = {x, 1, 2};
  unsigned sameLength[lengthOf(words)];
  static_assert(lengthOf(words) == 3, "");
  out[0] = (&pairs[0].first)[x & 3] + sumOfTwo(words[x & 1]) + sizeof sameLength;
}

__device__ __noinline__ void fillOne(unsigned *to) { *to += 1; }
// Plain nvcc aligns what a vector is stored to, whatever the declaration says.
KERNEL(castToVector) {
  PROLOGUE;
  const uint4 given = ((const uint4 *)in)[thread];
#pragma regopt place(shared)
  unsigned inShared[4];
#pragma regopt place(local)
  unsigned inLocal[5], (inParentheses)[5];
  unsigned odd[5], pad[1] = {x}, lent[4];
  *(uint4 *)inShared = *(uint4 *)inLocal = *(uint4 *)inParentheses = given;
#pragma regopt begin boundary(call)
  *(uint4 *)odd = given;
  fillWide(lent, pad[0]);
#pragma regopt end
  unsigned beside[4] = {x, 1, 2, 3};
#pragma regopt begin boundary(call)
  fillOne(pad);
  *(uint4 *)out = *(uint4 *)beside;
#pragma regopt end
  out[0] += inShared[x & 3] + inLocal[x & 3] + inParentheses[x & 3] + odd[x & 3] + lent[3];
}
