// Values that pass through a call or shared memory come back as they were.
// RUN: %S/Inputs/same-results.sh %t %s -diag-suppress=177
#include "Inputs/kernel.cuh"

// What one instantiation needs, all get.
template <bool Jumps> __device__ unsigned parks(unsigned x, unsigned *out) {
  unsigned odd = x & 1;
  {
#pragma regopt begin park(x) boundary(light) values(none)
    if constexpr (Jumps) { if (odd) goto done; }
    out[1] = odd;
#pragma regopt end
  done:
    x += 1;
  }
  return x;
}
KERNEL(stays) { PROLOGUE; out[0] = parks<false>(x, out); }
KERNEL(jumps) { PROLOGUE; out[0] = parks<true>(x, out); }

// An array that a call declares keeps the alignment that its casts count on.
__device__ __noinline__ void fill(uint4 *to, unsigned x) { *to = {x, x + 1, x + 2, x + 3}; }
KERNEL(aligned) {
  PROLOGUE;
#pragma regopt begin boundary(call)
  unsigned step = x % 5;
  unsigned words[4] = {x, step};
  out[1] = x *= 3;
#pragma regopt end
  fill((uint4 *)words, words[1]);
  out[0] = words[2] + step;
}

// A call neither runs a constructor that the code does not, nor finds another
// type under the name that the function returns.
struct Greedy {
  unsigned v;
  __device__ Greedy(unsigned x) : v(x) {}
  template <class T> __device__ Greedy(T &&other, decltype(other.v) = 0) : v(other.v * 2) {}
};
struct Word { unsigned v; };
namespace inner {
struct Word { unsigned char v; };
__device__ ::Word odd(unsigned x) {
  Greedy greedy(x);
#pragma regopt begin boundary(call)
  if (x & 1) return {greedy.v};
#pragma regopt end
  return {x + 1};
}
}
KERNEL(types) { PROLOGUE; out[0] = inner::odd(x).v; }

// A closure that changes comes back, and an empty object has an address too.
struct Turns {
  unsigned first, later;
  __device__ void run(unsigned *out) {
    auto next = [this, calls = 0]() mutable -> unsigned & { return calls++ ? later : first; };
#pragma regopt begin boundary(call)
    out[0] = next();
#pragma regopt end
    out[1] = next();
  }
};
struct Tag { __device__ bool is(const Tag *other) const { return this == other; } };
KERNEL(identities) {
  PROLOGUE;
  Turns{x, x + 1}.run(out);
  Tag tag;
  const Tag *address = &tag;
  auto count = [x] { return const_cast<unsigned &>(x)++; };
#pragma regopt begin boundary(call)
  out[2] = tag.is(address) + count();
#pragma regopt end
  out[3] = count();
}
