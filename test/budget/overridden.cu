// A flag of ptxas's can undo a cap.
// RUN: not regopt nvcc -cubin -arch=sm_90 -Xptxas --override-directive-values -maxrregcount=64 \
// RUN:   %s -o %t.cubin 2>&1 | FileCheck %s
#include "../report/Inputs/heavy.cuh"

// CHECK: overridden.cu:[[#@LINE+2]]:{{.*}} error: 'k' uses {{[4-6][0-9]}} registers on sm_90, over the 32 that 'maxregs(32)' allows
// CHECK: note: ptxas did not apply the cap
#pragma regopt kernel maxregs(32)
__global__ void k(float *p, int n) { *p = heavy<48>(p, n); }
