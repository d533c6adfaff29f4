// With less optimisation, NVVM leaves an array in memory whatever its indices.
// RUN: regopt nvcc -cubin -arch=sm_90 -Xcicc -O1 %s -o %t.cubin 2>&1 | FileCheck %s
// RUN: regopt nvcc -cubin -arch=sm_90 -Xcicc -O0 %s -o %t.cubin 2>&1 | FileCheck %s

__global__ void k(float *p, int n) {
#pragma regopt place(registers)
  // CHECK: placed.cu:[[#@LINE+1]]:9: warning: 'a' is still in local memory on sm_90
  float a[8];
  for (int i = 0; i < 8; ++i)
    a[i] = p[i];
  for (int i = 0; i < 8; ++i)
    p[i] = a[7 - i] * p[n];
  p[10] = a[n];
}
