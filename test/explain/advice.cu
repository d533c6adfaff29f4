// No finding ends with a directive that would break the build or a launch.
// RUN: env REGOPT_NVDISASM= regopt explain %s --all -- -arch=sm_90 \
// RUN:   | tr -s '\n ' ' ' | sed 's/-\{100\}/\n/g' > %t
// RUN: FileCheck %s < %t
#include "../report/Inputs/heavy.cuh"
#include <cstdio>

// ptxas cannot spill to shared memory in the next three.
// RUN: grep 'spill(shared)' %t | grep -o '^ *[a-z]* on sm_90' | tr -d '\n' | grep -x ' *plain on sm_90'
__global__ void __launch_bounds__(1024, 2) prints(float *p, int n) {
  printf("%f", heavy<48>(p, n));
}

__global__ void __launch_bounds__(1024, 2) dynamic(float *p, int n) {
  extern __shared__ float extra[];
  *p = heavy<48>(p, n) + extra[n];
}

// CHECK-DAG: recursive on sm_90{{.*}} Functions that the kernel calls spill{{.*}} saves its caller's registers{{.*}} Once the spills are gone
__device__ int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
__global__ void recursive(int *p) { *p = fib(*p); }

// The block size is a guess here, and `threads` would fail a larger launch.
// CHECK-DAG: plain on sm_90{{.*}} with your largest block in place of 256: #pragma regopt kernel threads(256) spill(shared){{.*}} #pragma regopt kernel maxregs(40)
__global__ void __maxnreg__(32) plain(float *p, int n) { *p = heavy<48>(p, n); }

// Each level of a recursion has its own array, which shared memory cannot hold.
// RUN: grep 'tree on sm_90' %t | not grep 'regopt place(shared)'
// CHECK-DAG: tree on sm_90{{.*}} 'seen' (1024 bytes{{.*}} 'place(shared)' cannot take it: its kernel has a recursion
__device__ int walk(const int *keys, int n) {
  int seen[256] = {};
  for (int i = 0; i < n; ++i)
    seen[keys[i]] += 1;
  return n < 2 ? seen[n] : seen[walk(keys, n / 2)];
}
__global__ void tree(int *p, int n) { *p = walk(p, n); }

// REQUIRES: cuda-13.0
