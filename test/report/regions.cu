// REQUIRES: nvdisasm
// RUN: regopt report %s --compare -- -arch=sm_90 > %t.out 2> %t.err
// RUN: FileCheck %s < %t.out
// RUN: FileCheck %s --check-prefix=OVER --implicit-check-not=warning: < %t.err
#include "Inputs/heavy.cuh"

// CHECK:      capped sm_90 {{[5-9][0-9]}} -> 32 0 -> {{[1-9][0-9]+}}/
// CHECK-NEXT: region before (line [[#@LINE+4]]): peak {{[0-9]+}} live registers, 0 spill instructions
// CHECK-NEXT: region tight (line [[#@LINE+6]]): peak {{29|30}} live registers (within maxregs(32)), {{[1-9][0-9]+}} spill
#pragma regopt kernel threads(256)
__global__ void capped(float *p, int n) {
#pragma regopt begin name(before)
  p[threadIdx.x] *= 3;
#pragma regopt end
#pragma regopt begin name(tight) maxregs(32)
  *p = heavy<48>(p, n);
#pragma regopt end
}

// The small region is not charged for the registers that it leaves alone.
// CHECK:      mixed sm_90
// CHECK-NEXT: region wide (line [[#@LINE+4]]): peak {{[56][0-9]}} live registers (over maxregs(40)), 0 spill
// CHECK-NEXT: region called (line [[#@LINE+6]]): peak {{1[0-9]|2[0-9]}} live registers (within maxregs(128))
// OVER: regions.cu:[[#@LINE+2]]:{{.*}} warning: region 'wide' has {{[0-9]+}} live registers in 'mixed' on sm_90, over its maxregs(40)
__global__ void mixed(float *p, int n) {
#pragma regopt begin name(wide) maxregs(40)
  p[0] = heavy<48>(p, n);
#pragma regopt end
#pragma regopt begin name(called) boundary(call) maxregs(128)
  p[1] = heavy<8>(p, n);
#pragma regopt end
}

// The compiler's lines are no longer those of the region.
// CHECK:      renumbered sm_90
// CHECK-NEXT: region generated (line [[#@LINE+5]]): not measured
// CHECK:      A '#line' renumbers

__global__ void renumbered(float *p) {
#line 1000
#pragma regopt begin name(generated)
  p[0] *= p[1];
#pragma regopt end
}

// Without nvdisasm the rest stays.
// RUN: env REGOPT_NVDISASM= regopt report %s --kernel capped --format markdown -- -arch=sm_90 \
// RUN:   | FileCheck %s --check-prefix=ABSENT --implicit-check-not=mixed
// ABSENT: | capped | sm_90 | 32 | {{[0-9]+/[0-9]+}} | {{[0-9]+}} | 0 | 256 | 100% | warps |
// ABSENT: | tight | capped | sm_90 | ? | 32 | ? |
// ABSENT: nvdisasm was not found{{.*}}cuda-nvdisasm

// One that prints something else is an error and gives no zeros.
// RUN: not env REGOPT_NVDISASM=echo regopt report %s --format json -- -arch=sm_90 2>&1 \
// RUN:   | FileCheck %s --check-prefix=GARBLED
// GARBLED: error: no figures for the regions and lines of '{{.*}}regions.cu'
// GARBLED: "peak_registers": null,
// GARBLED-NEXT: "spill_instructions": null
