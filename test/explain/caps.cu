// RUN: env REGOPT_NVDISASM= regopt explain %s --kernel '*' --all --threads 1024 -- -arch=sm_86 -maxrregcount=48 \
// RUN:   2> /dev/null | tr -s '\n ' ' ' | sed 's/-\{100\}/\n/g' | FileCheck %s
#include "../report/Inputs/heavy.cuh"

// CHECK-DAG: tooWide on sm_86{{.*}} A launch with 1024 threads will fail: at {{[0-9]+}} registers the largest block that works has {{[0-9]+}}.{{.*}} The cap in force is 128 registers, from __maxnreg__(128) at line [[#@LINE+1]];
__global__ void __maxnreg__(128) tooWide(float *p, int n) {
  *p = heavy<80>(p, n);
}

// CHECK-DAG: flagged on sm_86{{.*}} The cap in force is 48 registers, from -maxrregcount=48;
__global__ void flagged(float *p, int n) { *p = heavy<8>(p, n); }

// CHECK-DAG: bounded on sm_86{{.*}} The cap in force is 128 registers, from __launch_bounds__(256, 2) at line [[#@LINE+1]];{{.*}} It overrides -maxrregcount=48.
__global__ void __launch_bounds__(256, 2) bounded(float *p, int n) {
  *p = heavy<60>(p, n);
}

// CHECK-DAG: crowded on sm_86{{.*}} ptxas ignores the 2 blocks that the launch bounds ask for
__global__ void __launch_bounds__(1024, 2) crowded(float *p) { *p = 0; }

// CHECK-DAG: directed on sm_86{{.*}} The cap in force is 40 registers, from maxregs(40) at line [[#@LINE+1]];{{.*}} It overrides maxregs(32) of region 'inner' at line [[#@LINE+3]]
#pragma regopt kernel maxregs(40)
__global__ void directed(float *p, int n) {
#pragma regopt begin name(inner) maxregs(32)
  *p = heavy<8>(p, n);
#pragma regopt end
}

// CHECK-DAG: A launch with 1024 threads will fail for 'bounded': launch bounds allow fewer
