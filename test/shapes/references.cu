// `place(registers)` sees through a reference to an element, and through a
// choice between two arrays.
// RUN: %S/../regions/Inputs/same-results.sh %t %s
// RUN: not grep warning %t/log
// RUN: not grep '\.local' %t/regopt.ptx
// RUN: grep -c '__local_depot.\[' %t/plain.ptx | grep -x 3

// A fragment's `num_elements` is a constant. A choice that stays draws a warning.
// RUN: regopt nvcc -arch=sm_90 -ptx -DMORE %s -o %t.ptx 2>&1 | FileCheck %s --implicit-check-not=warning:
#include "../regions/Inputs/kernel.cuh"

struct Hit { unsigned id, depth; };
KERNEL(elements) {
  PROLOGUE;
#pragma regopt place(registers)
  unsigned counts[5] = {1, 2, x};
#pragma regopt place(registers)
  Hit hits[3][2] = {};
  unsigned next = x;
  unsigned &one = counts[next++ % 5];
  const unsigned &other = counts[(x >> 8) % 5];
  Hit &hit = hits[one % 3][x & 1];
  one += 7;
  counts[x % 5] *= 3;
  hit.id = one;
  out[1] = other + next;
  for (int k = 0; k < 5; ++k) out[0] = out[0] * 31 + counts[k] + hits[k % 3][k % 2].id;
}

KERNEL(choice) {
  PROLOGUE;
#pragma regopt place(registers)
  unsigned node[4] = {x, x * x, 1 - x, 2 * x}, cell[4] = {x + 1, x * 3, 4 - x, salt};
  const unsigned (&weights)[4] = x % 3 ? node : cell;
  node[1] += 5;
#pragma unroll
  for (int k = 0; k < 4; ++k) out[0] = out[0] * 31 + weights[k];
}

KERNEL(written) {
  PROLOGUE;
#pragma regopt place(registers)
  unsigned even[3] = {}, odd[3] = {};
  unsigned *side = x++ & 1 ? odd : even;
  for (int k = 0; k < 3; ++k) side[k] += x >> k;
  side[x % 3] ^= salt;
  for (int k = 0; k < 3; ++k) out[k] = even[k] * 3 + odd[k];
}

#ifdef MORE
#include <mma.h>
using namespace nvcuda;
__global__ void fragment(float *out) {
#pragma regopt place(registers)
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> c;
  wmma::load_matrix_sync(c, out, 16, wmma::mem_row_major);
  for (int j = 0; j < c.num_elements; ++j) c.x[j] *= .5f;
  wmma::store_matrix_sync(out, c, 16, wmma::mem_row_major);
}

__device__ float sum(const float *p) { return p[0] + p[1]; }
__global__ void stays(float *out, int n) {
#pragma regopt place(registers)
  float a[2] = {out[0], out[1]};
  float b[2] = {out[2], out[3]};
  // CHECK: references.cu:[[@LINE+1]]:14: warning: 'a' may stay in local memory, since this chooses between arrays
  *out = sum(n ? a : b);
}
#endif
