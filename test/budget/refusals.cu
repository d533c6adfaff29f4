// What ptxas refuses, in the directives' terms.
// RUN: not regopt nvcc -cubin -arch=sm_90 -DDYNAMIC %s -o %t.cubin 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=DYNAMIC,CHECK
// RUN: not regopt nvcc -cubin -arch=sm_90 -DPRINTS %s -o %t.cubin 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=PRINTS,CHECK
// DYNAMIC: refusals.cu:{{.*}} error: {{.*}}dynamic shared memory
// PRINTS: refusals.cu:{{.*}} error: {{.*}}printf
// CHECK: park{{.*}}place(shared)

// RUN: not regopt nvcc -cubin -arch=sm_90 -rdc=true -DSEPARATE %s -o %t.cubin 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SEPARATE
// SEPARATE: error: 'k' is capped at 32 registers but calls 'heavyCall<48>', which is compiled by itself and takes {{[0-9]+}}
#include "../report/Inputs/heavy.cuh"
#include <cstdio>

#ifdef SEPARATE
#pragma regopt kernel threads(1024) blocks(2)
__global__ void k(float *p, int n) { *p = heavyCall<48>(p, n); }
#else
#pragma regopt kernel threads(1024) blocks(2) spill(shared)
__global__ void k(float *p, int n) {
#ifdef DYNAMIC
  extern __shared__ float extra[];
  *p = heavy<30>(p, n) + extra[n];
#else
  printf("%f\n", heavy<30>(p, n));
#endif
}
#endif

// REQUIRES: cuda-13.0
