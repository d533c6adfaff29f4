// RUN: rm -f %t.cubin
// RUN: not regopt nvcc -cubin -arch=sm_90 -maxrregcount=40 %s -o %t.cubin 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='ptxas info' --implicit-check-not='{{error|warning}}:'
// RUN: test ! -e %t.cubin
#include "../report/Inputs/heavy.cuh"

// CHECK-DAG: spills.cu:[[#@LINE+2]]:{{.*}} error: 'inCallee' spills despite 'spill(none)': {{[1-9][0-9]+}} bytes of stores
// CHECK-DAG: note: {{[0-9]+}} bytes of the stores are in 'heavyCall<48>'
#pragma regopt kernel maxregs(32) spill(none)
__global__ void inCallee(float *p, int n) { *p = heavyCall<48>(p, n); }

#pragma regopt kernel maxregs(32) spill(none)
__global__ void fits(float *p, int n) { *p = heavy<8>(p, n); }

// CHECK-DAG: warning: -maxrregcount=40 has no effect on 'bounded', which uses {{[0-9]+}} registers on sm_90: launch bounds override it
#pragma regopt kernel threads(128)
__global__ void bounded(float *p, int n) { *p = heavy<48>(p, n); }

// What a directive costs is for the report, since it may be worth the price.
// RUN: not regopt report %s -- -arch=sm_90 -maxrregcount=40 2>&1 | FileCheck %s --check-prefix=ADVICE
// ADVICE-DAG: spills.cu:[[#@LINE+1]]:{{.*}} warning: 'overflows' still spills to local memory
#pragma regopt kernel threads(1024) blocks(2) spill(shared)
__global__ void overflows(float *p, int n) { *p = heavy<80>(p, n); }

// REQUIRES: cuda-13.0

// ADVICE-DAG: warning: -maxrregcount=40 has no effect on 'raised'
#pragma regopt kernel maxregs(80)
__global__ void raised(float *p, int n) { *p = heavy<48>(p, n); }
