// What one instantiation needs, all get.
// RUN: %S/Inputs/same-results.sh %t %s -diag-suppress=177
#include "Inputs/kernel.cuh"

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
