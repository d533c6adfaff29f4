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

// RUN: regopt nvcc -cubin -arch=sm_90 -DKERNELS %s -o %t.cubin 2>&1 | FileCheck %s --check-prefix=MORE
#ifdef KERNELS
__device__ __noinline__ void fill(float (&to)[4], float x) { to[1] = x, to[2] = -x; }
__global__ void passed(float *p) {
#pragma regopt place(registers)
  // MORE-DAG: placed.cu:[[#@LINE+1]]:9: warning: 'b' is still in local memory on sm_90
  float b[4];
  fill(b, *p);
  fill(b, p[1]);
}

__global__ void __maxnreg__(32) spilled(volatile float *p, int n) {
#pragma regopt place(registers)
  // MORE-DAG: placed.cu:[[#@LINE+1]]:9: warning: 'c' may be back in local memory despite 'place(registers)': 'spilled' spills
  float c[48];
  for (int i = 0; i < 48; ++i)
    c[i] = p[i];
  for (int i = 0; i < n; ++i)
    p[i] = c[i];
}
#endif
