// A lambda takes the address of all that it captures. Only what stays in local
// memory after inlining is reported, though the others share its lines.
// RUN: regopt explain %s -- -arch=sm_90 -isystem %S/Inputs | grep '^\* .* is in local memory' | FileCheck %s --implicit-check-not local
#include <cstdio>
#include <window.h>

template <class F> __device__ void repeat(int n, F f) {
  for (int t = 0; t < n; ++t)
    f(t);
}

__global__ void sums(float *p, int n) {
  // CHECK: 'table' (128 bytes, line [[#@LINE+1]]) is in local memory: it has a run-time index at line [[#@LINE+6]]
  float table[32];
  for (int k = 0; k < 32; ++k)
    table[k] = p[k];
  const float scale = p[n];
  float sum = 0;
  repeat(n, [&](int t) { sum += scale * table[t & 31]; });
  printf("%f %f", sum, p[1]);
}

// Only a system header indexes this one.
__global__ void smooth(float *p, int n) {
  // CHECK: 'last' (80 bytes, line [[#@LINE+1]]) is in local memory: it has a run-time index at line [[#@LINE+3]]
  Window last;
  last.load(p);
  *p = last.sum(n);
}
