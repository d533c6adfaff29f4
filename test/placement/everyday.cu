// Sorting and selection, as they are usually written, give the same bits with no
// warning and no local memory. The two indices are often equal.
// RUN: %S/../regions/Inputs/same-results.sh %t %s -DWHERE=registers
// RUN: not grep -e '\.local' -e warning %t/regopt.ptx %t/log
// RUN: %S/../regions/Inputs/same-results.sh %t %s -DWHERE=shared
// RUN: not grep -e '\.local' -e warning %t/regopt.ptx %t/log
#include "../regions/Inputs/kernel.cuh"
#include <cuda/std/__utility/swap.h>

KERNEL(heap) {
  PROLOGUE;
#pragma regopt place(WHERE)
  unsigned best[7];
  for (unsigned &each : best) each = 0;
  for (unsigned next = 0; next < 8 + x % 8; ++next) {
    best[0] = max(best[0], in[thread + next]);
    for (unsigned at = 0, child; (child = 2 * at + 1) < 7; at = child) {
      child += best[child + 1] < best[child];
      if (best[at] <= best[child]) break;
      cuda::std::swap(best[at], best[child]);
    }
  }
  cuda::std::swap(best[0], best[x % 7]);
  for (unsigned each : best) out[0] = out[0] * 31 + each;
}

struct Hit { unsigned depth, id; };
__device__ void swap(unsigned *a, unsigned *b) {
  unsigned was;
  was = *a, *a = *b, *b = was;
}
__device__ void swap(Hit &a, Hit &b) {
  swap(&a.depth, &b.depth);
  cuda::std::swap(a.id, b.id);
}
__device__ void order(unsigned &a, unsigned &b) {
  const unsigned low = min(a, b), high = a < b ? b : a;
  a = low;
  b = high;
}
__device__ void order(unsigned &key, unsigned &otherKey, Hit &hit, Hit &otherHit, bool up) {
  if ((key > otherKey) == up) {
    swap(&key, &otherKey);
    swap(hit, otherHit);
  }
}
__device__ void blend(Hit &into, const Hit &from) { into = {into.depth + from.id, from.depth}; }
KERNEL(exchanges) {
  PROLOGUE;
#pragma regopt place(WHERE)
  unsigned keys[5] = {x, x * 3, x * 5, x * 7};
#pragma regopt place(WHERE)
  Hit hits[5] = {{x, 1}, {x >> 3, 2}, {5, x}};
  for (unsigned turn = 0; turn < 3 + x % 4; ++turn) {
    const unsigned i = in[turn + thread] % 5, j = (x >> turn) % 4 + 1;
    swap(&keys[i], &keys[x++ % 5]);
    swap(hits[i], hits[j]);
    order(hits[i].id, hits[j].id);
    order(keys[i], keys[j], hits[i], hits[j], keys[i] & 1);
    blend(hits[j], hits[j - 1]);
    out[1] += hits[i].id & 1 ? hits[j].id++ : 0;
  }
  for (int k = 0; k < 5; ++k) out[0] = out[0] * 31 + keys[k] + hits[k].depth * 3 + hits[k].id;
}

// A reference that is out of scope does not keep a variable from waiting.
KERNEL(parksAfterLoop) {
  PROLOGUE;
  unsigned idle[3] = {x, x * 3};
  for (unsigned &each : idle) each += 1;
#pragma regopt begin park(idle)
  out[1] = x * x;
#pragma regopt end
  out[0] = idle[0] + idle[1] * idle[2];
}
