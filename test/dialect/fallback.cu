// The host pass leaves __CUDA_ARCH__ undefined, so it takes the branches that are
// meant for other GPUs. Their directives are idle in this build, and no fault.
// RUN: regopt nvcc -arch=sm_90 -Werror all-warnings -Xcompiler -Wall,-Werror -c %s -o %t.o 2>&1 | count 0
// RUN: regopt nvcc -arch=sm_90 -ptx %s -o - | FileCheck %s --check-prefix=NEW
// RUN: regopt nvcc -arch=sm_75 -ptx %s -o - | FileCheck %s --check-prefix=OLD
// NEW-NOT: pmevent
// NEW: call.uni
// OLD-NOT: call.uni
// OLD: %dynamic_smem_size
// Saved output keeps them, for a later rewrite.
// RUN: regopt rewrite %s -o %t.once.cu -- -arch=sm_90
// RUN: regopt rewrite %t.once.cu --diff -- -arch=sm_90 | count 0
// RUN: regopt rewrite %t.once.cu -- -arch=sm_75 | FileCheck %s --check-prefix=LATER
// LATER: {{^ *}}REGOPT_BARRIER(x);
// RUN: not regopt rewrite %s -- -arch=sm_90 -DWRONG 2>&1 | FileCheck %s --check-prefix=HOST

__host__ __device__ inline int forOlder(int x) {
#if __CUDA_ARCH__ >= 800
  return x + 1;
#else
#pragma regopt cut
  return x * 2;
#endif
}

__device__ int forNewer(int x) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 900
  x += 1;
#else
#pragma regopt begin boundary(call)
  x *= x;
#pragma regopt end
#endif
#if !defined(__CUDA_ARCH__) && defined(WRONG)
// HOST: fallback.cu:[[#@LINE+1]]:1: error: this directive is outside device code
#pragma regopt cut
#endif
  return x;
}

__global__ void k(int *p) { p[0] = forOlder(p[1]) + forNewer(p[2]); }
