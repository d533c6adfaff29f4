// A placed declaration need not read the same in each compile of it.
// RUN: rm -rf %t && split-file --leading-lines %s %t && cd %t
// RUN: regopt nvcc -arch=sm_90 -c by-target.cu --keep
// RUN: grep -q '\.local' by-target.ptx
// RUN: regopt nvcc -arch=sm_90 -ptx -DWHERE=registers twice.cu
// RUN: not grep '\.local' twice.ptx
// RUN: not regopt nvcc -arch=sm_90 -ptx -DWHERE=shared twice.cu 2>&1 | FileCheck sum.inc

//--- by-target.cu
__global__ void k(float *p) {
#pragma regopt place(local)
  float a[4] = {p[0]}
#if __CUDA_ARCH__ >= 900
      , b[4] = {p[1]}
#endif
      ;
  p[0] = a[0];
}

//--- twice.cu
#define KERNEL first
#define SUMS u
#include "sum.inc"
#undef KERNEL
#undef SUMS
#define KERNEL second
#define SUMS v
#include "sum.inc"

//--- sum.inc
__global__ void __launch_bounds__(64) KERNEL(float *p) {
// CHECK: sum.inc:[[@LINE+1]]:1: error: cannot place these variables: macros give the declaration other names
#pragma regopt place(WHERE)
  float SUMS[4];
  for (int i = 0; i < 4; ++i) SUMS[i] = p[i];
  p[0] = SUMS[0] + SUMS[3];
}
