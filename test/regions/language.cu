// Each construct gives the same bits with every boundary.
// RUN: %S/Inputs/same-results.sh %t %s -DEDGE=barrier
// RUN: %S/Inputs/same-results.sh %t %s -DEDGE=light
// RUN: %S/Inputs/same-results.sh %t %s -DEDGE=call
// RUN: FileCheck %s < %t/regopt.ptx
// CHECK-COUNT-20: .func{{.*}}outlined
#include "Inputs/kernel.cuh"
#include <type_traits>

template <class T, class... Rest> __device__ T packs(T first, Rest... rest) {
  T sum = first;
#pragma regopt begin boundary(EDGE)
  ((sum += rest * 3), ...);
  if constexpr (sizeof(T) == 8) {
    if (sum & 1) return sum >> 3;
  }
  auto twice = sum * 2;
#pragma regopt end
  return twice + sizeof...(rest);
}
KERNEL(templates) {
  PROLOGUE;
  out[0] = packs(x);
  out[1] = packs(x, x >> 3, 7u);
  out[2] = packs<unsigned long long>(x, x >> 5);
}

struct Accumulator {
  unsigned total, *log;
  __device__ Accumulator(unsigned seed, unsigned *log) : total(seed), log(log) {
#pragma regopt begin boundary(EDGE)
    total = total * 5 + seed;
#pragma regopt end
  }
  __device__ ~Accumulator() { *log = *log * 31 + total; }
  template <int Shift> __device__ unsigned &add(unsigned value) {
#pragma regopt begin boundary(EDGE)
    this->total += value >> Shift;
    if (total & 4) return *log;
#pragma regopt end
    return total;
  }
};
KERNEL(destructors) {
  PROLOGUE;
  out[0] = 1;
  for (int turn = 0; turn < 3; ++turn) {
#pragma regopt begin boundary(EDGE)
    { Accumulator inner(x, out); inner.add<1>(x) += 1; }
    Accumulator outlives(x + turn, out);
    if ((x >> turn) & 1) continue;
    x += outlives.add<2>(turn);
#pragma regopt end
    out[0] ^= x;
  }
}

#define LEAVE_IF(condition, jump) if (condition) jump
KERNEL(exits) {
  PROLOGUE;
  unsigned steps = 0;
  for (int turn = 0; turn < 9; ++turn) {
#pragma regopt begin boundary(EDGE)
    x = x * 1664525u + 1013904223u;
    ++steps;
    LEAVE_IF(x % 5 == 0, continue);
    LEAVE_IF(x % 7 == 0, break);
    LEAVE_IF(x % 11 == 0, goto done);
    LEAVE_IF(x % 13 == 0, return);
    for (int inner = 0;; ++inner) LEAVE_IF(++steps > x % 3, break);
#pragma regopt end
    out[0] += steps;
  }
  out[1] = steps;
done:
  out[2] = x + steps;
}

__device__ unsigned alwaysReturns(unsigned x) {
#pragma regopt begin boundary(EDGE)
  if (x & 1) return x * 3;
  return x / 2;
#pragma regopt end
}
KERNEL(switches) {
  PROLOGUE;
  switch (x % 3) {
  case 0:
#pragma regopt begin boundary(EDGE)
    x = alwaysReturns(x);
    if (x & 2) break;
#pragma regopt end
  case 1:
    x += 5;
  }
  out[0] = x;
}

struct Pair { unsigned low, high; };
KERNEL(declarations) {
  PROLOGUE;
  auto [a, b] = Pair{x, x >> 7};
  Pair whole{x * 3, x * 5};
  auto &[c, d] = whole;
#pragma regopt begin boundary(EDGE)
  using Word = unsigned short;
  constexpr int Count = 3;
  struct Local { Word word; };
  enum { Seven = 7 };
  const Word narrow = a += b;
  unsigned table[Count] = {x, c++, d};
  unsigned &element = out[1];
  auto [e, f] = Pair{table[1] + 1, narrow};
  auto scale = [x](unsigned by) { return x * by; };
  element = sizeof(table) + sizeof(narrow);
#pragma regopt end
  static_assert(std::is_same<decltype(narrow), const unsigned short>::value, "");
  static_assert(sizeof table == Count * 4, "");
  element += Local{narrow}.word + table[Count - 1] + Seven;
  out[0] = a + whole.low + e + f + scale(3);
}

__device__ __noinline__ void keep(unsigned **where, unsigned *what) { *where = what; }
struct PointsAtItself {
  unsigned value, *self = &value;
};
KERNEL(aliases) {
  PROLOGUE;
  unsigned a = x, b = x + 1, c = x + 2, *viaCall, *later;
  unsigned &sameAsA = a;
  keep(&viaCall, &b);
  auto bump = [&] { c += 9; };
  PointsAtItself looped{x};
#pragma regopt begin boundary(EDGE)
  sameAsA *= 3;
  *viaCall += a;
  bump();
  *looped.self += 1;
  unsigned inner = a + b + c + looped.value;
  later = &inner;
  a += inner;
#pragma regopt end
  *later += 1;
  out[0] = sameAsA + b + c + *later;
}

KERNEL(shadowing) {
  PROLOGUE;
  unsigned value = x;
  {
#pragma regopt begin boundary(EDGE)
    value += 1;
    x ^= value;
    unsigned value = x * 7;
    value += 2;
#pragma regopt end
    out[1] = value;
  }
  out[0] = value;
}

#define NAME_LENGTH sizeof(__PRETTY_FUNCTION__)
KERNEL(functionNames) {
  PROLOGUE;
#pragma regopt begin boundary(EDGE)
  out[0] = sizeof(__func__) + __func__[x % 4];
  out[1] = NAME_LENGTH + __LINE__;
#pragma regopt end
  out[2] = __LINE__ + __func__[1];
}

KERNEL(lambdas) {
  PROLOGUE;
  unsigned seen = 0;
  auto generic = [&seen, x](auto by) {
#pragma regopt begin boundary(EDGE)
    auto product = by * x;
    seen += 1;
#pragma regopt end
    return product + seen;
  };
  out[0] = generic(3u) + generic(5ull);
}

KERNEL(sharedAndVolatile) {
  PROLOGUE;
  volatile unsigned flag = x;
#pragma regopt begin boundary(EDGE)
  __shared__ unsigned exchange[40];
  exchange[thread] = flag;
  __syncthreads();
  flag = exchange[39 - thread];
  asm("xor.b32 %0, %0, %1;" : "+r"(x) : "r"(thread));
#pragma regopt end
  out[0] = flag + exchange[(thread + 1) % 40] + x;
}

#define PHASE(statement) _Pragma("regopt begin boundary(EDGE)") statement; _Pragma("regopt end")
#define CUT _Pragma("regopt cut")
#define ONCE(statement) statement
KERNEL(macros) {
  PROLOGUE;
  PHASE(x = x * 3 + __LINE__)
  CUT
  PHASE(unsigned y = x >> 3;
        x += y)
  ONCE(
#pragma unroll
      for (int k = 0; k < 2; ++k) y += x;)
  out[0] = x + y + __LINE__;
}

KERNEL(nested) {
  PROLOGUE;
  unsigned sums[4] = {};
#pragma unroll
  for (int k = 0; k < 4; ++k) {
#pragma regopt begin boundary(EDGE)
    sums[k] = x + k;
#pragma regopt begin boundary(call)
    if (x % 9 == 0) break;
    unsigned third = x / 3;
#pragma regopt cut
    x += third;
#pragma regopt end
    x ^= third;
#pragma regopt end
  }
  out[0] = sums[0] + sums[1] * 3 + sums[2] * 5 + sums[3] * 7 + x;
}

// `turn` ends with the call, though a discarded branch hides one of its reads.
template <class T> __device__ unsigned discarded_read(unsigned x) {
#pragma regopt begin boundary(call)
  unsigned turn = x % 3;
  if constexpr (sizeof(T) < 4) x += turn;
  x *= turn + 2;
#pragma regopt end
#pragma regopt cut
  return x * x;
}
KERNEL(swallowed_by_call) {
  PROLOGUE;
  out[0] = discarded_read<float>(x);
}
