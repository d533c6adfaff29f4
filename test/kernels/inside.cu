// With a block size from the lambda or the functor, shared memory works inside.
// DEFINE: %{flags} = -arch=sm_90 --extended-lambda -isystem %S/../Inputs/portable
// RUN: regopt nvcc %{flags} -Xptxas -v -cubin %s -o %t.cubin 2>&1 | llvm-cxxfilt > %t.log
// RUN: FileCheck %s --check-prefix=PLACED < %t.log
// RUN: FileCheck %s --check-prefix=PARKED < %t.log
// RUN: FileCheck %s --check-prefix=PACKED < %t.log
// RUN: %if cuda-13.0 %{ FileCheck %s --check-prefix=SPILLED < %t.log %}

// Saved output needs no room for a larger block either, and notices a new size.
// RUN: regopt rewrite %s -o %t.cu -- %{flags}
// RUN: nvcc %{flags} -I %S -Xptxas -v -cubin %t.cu -o %t.cubin 2>&1 | llvm-cxxfilt | FileCheck %s --check-prefix=PLACED
// RUN: not nvcc %{flags} -I %S -DBLOCK=256 -ptx %t.cu -o %t.ptx 2>&1 | FileCheck %s --check-prefix=STALE
// STALE: the block size has changed: run regopt again
#ifndef BLOCK
#define BLOCK 128
#endif
#include "../report/Inputs/heavy.cuh"

// The functor comes before the library.
struct Bins {
  float *p;
  int n;
#pragma regopt kernel threads(BLOCK)
  __device__ void operator()(int i) const {
#pragma regopt place(shared)
    float b[16] = {};
    for (int t = 0; t < n; ++t) b[(int)p[i + t] & 15] += 1;
    p[i] = b[n & 15];
  }
};
#include <launcher.h>
void placed(float *p) { portable::for_each(4096, BLOCK, Bins{p, 100}); }
// PLACED:      Function properties for {{.*}}Bins
// PLACED-NEXT: {{^ *}}0 bytes stack frame
// PLACED-NEXT: 8192 bytes smem

void parked(float *p, int n) {
  portable::for_each(n, 64, [=] __device__(int i) {
#pragma regopt kernel threads(64)
    float idle = p[i];
#pragma regopt begin park(idle)
    for (int t = 0; t < n; ++t) p[t] += 1;
#pragma regopt end
    p[i] = idle;
  });
}
// PARKED:      Function properties for {{.*}}parked
// PARKED-NEXT: stack frame
// PARKED-NEXT: 256 bytes smem

void packed(float *p, int n) {
  portable::launch_with<<<1, 256>>>([] __device__(float *p, int n) {
#pragma regopt kernel threads(256) blocks(8)
    *p = heavy<36>(p, n);
  }, p, n);
}
// PACKED:      Function properties for {{.*}}packed
// PACKED-NEXT: stack frame
// PACKED-NEXT: Used 32 registers

#if __CUDACC_VER_MAJOR__ >= 13
void spilled(float *p, int n) {
  portable::for_each(n, 256, [=] __device__(int) {
#pragma regopt kernel threads(256) blocks(8) spill(shared)
    *p = heavy<36>(p, n);
  });
}
#endif
// SPILLED:      Function properties for {{.*}}spilled
// SPILLED-NEXT: stack frame
// SPILLED-NEXT: Used 32 registers, {{.*}} bytes smem
