// What ptxas makes of each placement.
// DEFINE: %{ptxas} = -O3 -arch=sm_90 -cubin -Xptxas -v -o %t.cubin
// RUN: sed '/float bins/i #pragma regopt place(WHERE)' %examples/histogram.cu > %t.cu
// RUN: regopt nvcc %{ptxas} %t.cu -DWHERE=registers 2>&1 | FileCheck %s --check-prefix=REGISTERS
// RUN: regopt nvcc %{ptxas} %t.cu -DWHERE=shared 2>&1 | FileCheck %s --check-prefix=SHARED
// RUN: regopt nvcc %{ptxas} %examples/park.cu 2>&1 | FileCheck %s --check-prefix=PARK
// RUN: regopt nvcc %{ptxas} %s 2> %t.log
// RUN: FileCheck %s --check-prefix=SPILLS < %t.log
// RUN: FileCheck %s --check-prefix=REUSES < %t.log
// RUN: FileCheck %s --check-prefix=LOCAL < %t.log
// REGISTERS:      properties for _Z9histogram
// REGISTERS-NEXT: {{^ *}}0 bytes stack frame
// SHARED:      properties for _Z9histogram
// SHARED-NEXT: {{^ *}}0 bytes stack frame
// SHARED-NEXT: 8192 bytes smem
// PARK:      properties for _Z4park
// PARK-NEXT: {{^ *}}0 bytes stack frame, 0 bytes spill stores
// PARK-NEXT: Used 32 registers{{.*}} 24576 bytes smem

// SPILLS: properties for spills
// SPILLS-NEXT: stack frame
// SPILLS-NEXT: Used 32 registers{{.*}} bytes smem
#pragma regopt kernel threads(256) blocks(8) spill(shared)
extern "C" __global__ void spills(float *p, int n) {
  float values[36];
  for (int k = 0; k < 36; ++k) values[k] = p[k * n];
#pragma regopt cut
  for (int k = 0; k < 36; ++k) p[k * n] = values[35 - k];
}

// Two words for each of 64 threads: the second region reuses the first's.
// REUSES: properties for reuses
// REUSES-NEXT: stack frame
// REUSES-NEXT: 512 bytes smem
extern "C" __global__ void __launch_bounds__(64) reuses(double *p) {
  double a = p[0], b = p[1];
#pragma regopt begin park(a)
  p[2] += b;
#pragma regopt end
  p[3] = a;
#pragma regopt begin park(b)
  p[4] += a;
#pragma regopt end
  p[5] = b;
}

// LOCAL: properties for inLocalMemory
// LOCAL-NEXT: {{^ *}}8 bytes stack frame, 0 bytes spill
extern "C" __global__ void inLocalMemory(double *p, int n) {
#pragma regopt place(local)
  double kept = p[0] * 3;
  for (int k = 0; k < n; ++k) p[k] += 1;
  p[1] = kept;
}

// REQUIRES: cuda-13.0
