// Each target gets the rewrite of its own branches, in headers too, and every line
// keeps its number in every pass.
// RUN: rm -rf %t && split-file %s %t && cd %t
// RUN: regopt nvcc -gencode arch=compute_75,code=sm_75 -gencode arch=compute_90,code=sm_90 \
// RUN:   -Werror all-warnings -keep -c main.cu
// RUN: FileCheck %s --check-prefix=OLD < main.compute_75.ptx
// RUN: FileCheck %s --check-prefix=NEW < main.compute_90.ptx
// OLD-LABEL: .entry branches
// OLD-NOT: call.uni
// OLD: %dynamic_smem_size
// OLD-LABEL: .entry chosen
// OLD-NOT: %dynamic_smem_size
// OLD-LABEL: .entry twice
// NEW-LABEL: .entry branches
// NEW-NOT: pmevent
// NEW: call.uni
// NEW-LABEL: .entry chosen
// NEW: %dynamic_smem_size
// NEW-LABEL: .entry twice
// NEW-COUNT-2: call.uni

// A directive for a target that the rewrite was not told about still takes effect.
// RUN: regopt rewrite chosen.cu -o rewritten.cu -- -arch=sm_75
// RUN: nvcc -arch=sm_90 -ptx rewritten.cu -o - | grep -q dynamic_smem_size

// RUN: not regopt rewrite host.cu 2>&1 | FileCheck %s --check-prefix=HOST
// HOST: host.cu:3:1: error: this directive is outside device code

// Expanding a macro for the device alone does not move later diagnostics.
// RUN: not regopt rewrite expands.cu 2>&1 | FileCheck %s --check-prefix=EXPANDS
// EXPANDS: expands.cu:6:30: error: maxregs(1) is impossible

//--- expands.cu
#define STEP(x) _Pragma("regopt cut") x += 1
__host__ __device__ void f(int &x) {
  STEP(x);
}
__global__ void k() {
#pragma regopt begin maxregs(1)
#pragma regopt end
}
//--- main.cu
#define Type float
#define held 1
extern "C" __global__ void branches(float *p) {
#if __CUDA_ARCH__ >= 900
  float recent = p[1];
#pragma regopt begin boundary(call)
  recent *= recent;
#pragma regopt end
  p[0] = recent;
  static_assert(__LINE__ == 10, "");
#else
  static_assert(__LINE__ == 12, "");
  float old = p[2];
#pragma regopt cut
  p[0] = old;
#endif
  static_assert(__LINE__ == 17, "");
}
#include "chosen.cu"
namespace one {
#define REAL float
#include "square.inl"
#undef REAL
}
namespace two {
#define REAL double
#include "square.inl"
}
extern "C" __global__ void twice(float *p) { p[0] = one::square(p[1]) + two::square(p[2]); }
//--- chosen.cu
extern "C" __global__ void chosen(float *p) {
  float x = p[0];
#pragma regopt cut arch(sm_90, sm_100)
  p[1] = x;
}
//--- square.inl
__device__ inline REAL square(REAL x) {
#pragma regopt begin boundary(call)
  REAL result = x * x;
#pragma regopt end
  return result;
}
//--- host.cu
__host__ __device__ void f(int *p) {
#ifndef __CUDA_ARCH__
#pragma regopt cut
#endif
}
