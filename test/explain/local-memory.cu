// REQUIRES: jq
// These findings need no nvdisasm.
// RUN: env REGOPT_NVDISASM= regopt explain %s --all --no-advice -- -arch=sm_90 \
// RUN:   | FileCheck %s --implicit-check-not='is in local memory' --implicit-check-not='cannot be traced'
// Each byte of each stack is counted once.
// RUN: regopt explain %s --no-advice --format json -- -arch=sm_90 \
// RUN:   | jq -e 'all(.kernels[]; .stack_bytes == ([.findings[].stack_bytes] | add))'
#include <cstdio>

// CHECK-LABEL: rolled on sm_90
// CHECK: 'rows' (512 bytes, line [[#@LINE+2]]) is in local memory: the loop that indexes it at line [[#@LINE+4]] was not
__global__ void rolled(float *p) {
  float rows[128];
  for (int i = 0; i < 128; ++i)
    rows[i] = powf(p[i], p[0]);
  for (int i = 0; i < 128; ++i)
    p[i] = powf(rows[127 - i], p[i]);
}

__device__ __noinline__ void fill(float *to, int n) {
  for (int i = 0; i < n; ++i)
    to[i] = i;
}

// CHECK-LABEL: escaping on sm_90
// CHECK: 'buffer' (128 bytes, line [[#@LINE+2]]) is in local memory: its address goes to 'fill', which is not
__global__ void escaping(float *p, int n) {
  float buffer[32];
  fill(buffer, n);
  *p = buffer[3];
}

// The two may share their bytes of the frame.
// CHECK-LABEL: either on sm_90
// CHECK-DAG: 'left' (64 bytes, line [[#@LINE+4]]) is in local memory
// CHECK-DAG: 'right' (64 bytes, line [[#@LINE+7]]) is in local memory
__global__ void either(double *p, int n) {
  if (n > 8) {
    double left[8] = {p[0], p[1]};
    left[n % 8] += p[2];
    p[0] = left[threadIdx.x];
  } else {
    double right[8] = {p[2]};
    right[n] += 1;
    p[1] = right[blockIdx.x];
  }
}

// CHECK-LABEL: indexed on sm_90
// CHECK: 'bins' (32 bytes, line [[#@LINE+2]]) is in local memory: it has a run-time index at line [[#@LINE+7]], in
__device__ __forceinline__ float count(const int *keys, int n) {
  float bins[8] = {};
  float weights[2];
  for (int i = 0; i < 2; ++i)
    weights[i] = keys[i];
  for (int i = 0; i < n; ++i)
    bins[keys[i]] += weights[0] * weights[1];
  return bins[0] + bins[5];
}
__global__ void indexed(int *keys, int n) { *keys = count(keys, n); }

__device__ __noinline__ void bump(double2 &x, int by) { x.y += by; }

// CHECK-LABEL: byReference on sm_90
// CHECK: 'total' (16 bytes, line [[#@LINE+2]]) is in local memory: its address goes to 'bump', which is not
__global__ void byReference(double2 *p, int n) {
  double2 total = *p;
  bump(total, n);
  p[n] = total;
}

// CHECK-LABEL: printing on sm_90
// CHECK: 8 bytes of stack hold the arguments of printf.
// CHECK: nvdisasm was not found
__global__ void printing(int n) {
  bump(*(double2 *)malloc(n), n);
  printf("%d\n", n);
}
