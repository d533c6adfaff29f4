// RUN: rm -rf %t && split-file --leading-lines %s %t && cd %t
// RUN: not regopt rewrite errors.cu -- -arch=sm_90 2>&1 | FileCheck errors.cu --implicit-check-not=error:
// RUN: not regopt rewrite numbers.cu 2>&1 | FileCheck numbers.cu --implicit-check-not=error:
// RUN: regopt nvcc -arch=sm_75 -cubin warnings.cu 2>&1 | FileCheck warnings.cu --implicit-check-not=warning:

//--- errors.cu
// CHECK: errors.cu:[[@LINE+2]]:31: error: threads(128) contradicts __launch_bounds__(256, 2)
// CHECK: errors.cu:[[@LINE+2]]:17: note: which is here
#pragma regopt kernel threads(128)
__global__ void __launch_bounds__(256, 2) contradicts() {}
// CHECK: errors.cu:[[@LINE+1]]:30: error: blocks(4) needs the size of a block
#pragma regopt kernel blocks(4)
__global__ void noThreads() {}
// CHECK: errors.cu:[[@LINE+1]]:44: error: blocks(4) is impossible on any GPU
#pragma regopt kernel threads(1024) blocks(4)
__global__ void tooMany() {}
// CHECK: errors.cu:[[@LINE+1]]:1: error: 'spill(shared)' needs the size of a block
#pragma regopt kernel spill(shared)
__global__ void spills() {}

//--- numbers.cu
// CHECK: numbers.cu:[[@LINE+1]]:31: error: threads(2048) is impossible: it must be from 1 to 1024
#pragma regopt kernel threads(2048)
__global__ void wide() {}
// CHECK: numbers.cu:[[@LINE+1]]:31: error: use of undeclared identifier 'kUnknown'
#pragma regopt kernel threads(kUnknown)
__global__ void unknown() {}

//--- warnings.cu
// CHECK: warnings.cu:[[@LINE+1]]:43: warning: blocks(8) cannot take full effect: sm_75 holds 4 blocks of 256 threads
#pragma regopt kernel threads(256) blocks(8)
__global__ void clamped() {}
__global__ void __launch_bounds__(256, 2) hasItsOwn(float *p) {
// CHECK: warnings.cu:[[@LINE+1]]:30: warning: maxregs(40) cannot take effect: 'hasItsOwn' has a budget of its own, of 128 registers
#pragma regopt begin maxregs(40)
  p[0] = 1;
#pragma regopt end
}
__device__ void unreached(float *p) {
// CHECK: warnings.cu:[[@LINE+1]]:30: warning: 'maxregs' cannot take effect: no kernel in this file reaches it
#pragma regopt begin maxregs(40)
  p[0] = 1;
#pragma regopt end
}

// REQUIRES: cuda-13.0
