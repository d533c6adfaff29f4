// REQUIRES: nvdisasm
// RUN: regopt explain %s -- -arch=sm_90 > %t
// RUN: FileCheck %s < %t
// RUN: not grep '.\{101\}' %t
#include "../report/Inputs/heavy.cuh"

// nvdisasm by itself refuses a kernel with 255 registers.
// CHECK-LABEL: {{^}}full on sm_90
// CHECK-NEXT:  255 registers, {{[1-9][0-9]+}}/
// CHECK:       live spill {{.*}}pressure.cu
// CHECK:       253 ########## {{[1-9][0-9]+}} [[#@LINE+9]] | *p = heavy<270>(p, n);
// CHECK:       live spill {{.*}}heavy.cuh
// CHECK:       25{{[0-3]}} {{#+}} {{[1-9][0-9]*}} 11 | a[i] = a[i] *
// CHECK:       * Values that do not fit in 255 registers spill to local memory
// CHECK:       going by the source and not by ptxas:
// CHECK:       (270)
// CHECK:       * The peak is 253 live registers at
// CHECK:       127 registers (from 255 to 128) must go for the next step, 2 blocks and 25%.
__global__ void full(float *p, int n) {
  *p = heavy<270>(p, n);
}

// CHECK-LABEL: {{^}}idle on sm_90
// CHECK:       * The peak is
// CHECK:       going by the source and not by ptxas: state (24), sums (12)
// CHECK:       must go for the next step, 5 blocks and 62.5%.
__global__ void __launch_bounds__(256) idle(volatile float *p, int n) {
  float state[24];
#pragma unroll
  for (int k = 0; k < 24; ++k)
    state[k] = p[k + threadIdx.x];
  float sums[12];
#pragma unroll
  for (int k = 0; k < 12; ++k)
    sums[k] = 0;
#pragma unroll 1
  for (int t = 0; t < n; ++t) {
    const float x = p[t], y = p[t * threadIdx.x], z = p[n * t];
#pragma unroll
    for (int k = 0; k < 12; ++k)
      sums[k] = (sums[k] * x + y) * sums[(k + 1) % 12] + z;
  }
#pragma unroll
  for (int k = 0; k < 24; ++k)
    p[k] = state[k] * sums[k % 12];
}

// RUN: regopt explain %s --kernel idle --format json -- -arch=sm_90 -lineinfo \
// RUN:   | FileCheck %s --check-prefix=JSON --implicit-check-not=full
// JSON:      "kind": "peak",
// JSON:      "variables": [
// JSON-NEXT: "state",
// JSON:      "text": "    state[k] = p[k + threadIdx.x];",
// JSON-NEXT: "live_registers": {{[2-4][0-9]}},
// JSON:      "notes": []
