// RUN: split-file %s %t && cd %t
// What Clang rejects matters only if a directive depends on it.
// RUN: regopt nvcc -ptx elsewhere.cu -o - | FileCheck %s --check-prefix=ELSEWHERE
// ELSEWHERE: %dynamic_smem_size
// RUN: not regopt nvcc -ptx depends.cu -o depends.ptx 2>&1 | FileCheck %s --check-prefix=DEPENDS
// RUN: not ls depends.ptx
// DEPENDS: depends.cu:6:1: error: cannot apply this directive: the function around it depends on code that could not be parsed
// RUN: not regopt nvcc -ptx wrong.cu 2>&1 | FileCheck %s --check-prefix=NVCC
// NVCC: wrong.cu(3): error: identifier "nowhere" is undefined
// RUN: not regopt rewrite missing.cu 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: missing.cu:1:10: {{.*}}error: {{.*}}absent.h

//--- elsewhere.cu
struct Small { int size; };
int gnuOnly(int n) { int lengths[n] = {1}; return lengths[0] + __builtin_has_attribute(n, aligned); }
__global__ void k(int *p) {
  int x = p[0];
#pragma regopt cut
  p[1] = x;
}
//--- depends.cu
__global__ void k(int *p) {
  int x = p[0];
#ifndef __CUDACC_RTC__
  x += __builtin_has_attribute(x, aligned);
#endif
#pragma regopt cut
  p[1] = x;
}
//--- wrong.cu
__global__ void k(int *p) {
#pragma regopt cut
  p[1] = nowhere;
}
//--- missing.cu
#include "absent.h"
__global__ void k(int *p) {
#pragma regopt cut
}
