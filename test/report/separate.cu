// Under -rdc ptxas gives each function's frame alone. A kernel needs those of
// its deepest chain of calls, which here leads through a clone of `outer`.
// RUN: nvcc -cubin -rdc=true -arch=sm_90 -Xptxas -v %s -o %t.cubin > %t.log 2>&1
// RUN: for f in inner outer; do grep -A1 "properties for _Z5$f" %t.log | tail -1; done > %t.both
// RUN: regopt report %s --format json -- -rdc=true -arch=sm_90 >> %t.both
// RUN: FileCheck %s < %t.both
// CHECK:      {{^ *}}[[#INNER:]] bytes stack frame
// CHECK-NEXT: {{^ *}}[[#OUTER:]] bytes stack frame, [[#SAVED:]] bytes spill stores
// CHECK:      "stack_bytes": [[#INNER+OUTER]],
// CHECK-NEXT: "spill_store_bytes": [[#SAVED]],

__device__ __noinline__ float inner(float *p, int n) {
  float w[20];
  for (int i = 0; i < 20; ++i)
    w[i] = p[i] * n;
  return w[n % 20];
}

__device__ __noinline__ float outer(float *p, int n) {
  float u[10];
  for (int i = 0; i < 10; ++i)
    u[i] = inner(p + i, n);
  return u[n % 10];
}

__global__ void chain(float *p, int n) { *p = outer(p, n) + inner(p, 2 * n); }
