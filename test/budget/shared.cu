// RUN: regopt nvcc -cubin -arch=sm_86 -DOWN=1000 -Werror all-warnings %s -o %t.cubin
// RUN: regopt report %s -- -arch=sm_86 -DOWN=1000 2>&1 | FileCheck %s
// CHECK: shared.cu:[[#@LINE+14]]:{{.*}} warning: shared memory lowers the occupancy of 'placed' on sm_86 from 6 to 2 blocks per SM (100% to 33%)
// CHECK: note: a block takes 4000 bytes of its own + 32768 from 'place(shared)' and 'park' + 1024 for the driver = 37792, of the SM's 102400
// CHECK: note: 'bins' takes 128 bytes x 256 threads = 32768

// RUN: not regopt nvcc -cubin -arch=sm_86 -DOWN=5000 %s -o %t.cubin 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OVER
// OVER: error: 'placed' needs 52768 bytes of static shared memory (20000 of its own + 32768 from 'place(shared)' and 'park'), 3616 more than the 49152

// Too much by itself is refused before any compile, unless the target allows it.
// RUN: not regopt rewrite %s -- -arch=sm_90 -DOWN=1 -DLARGE 2>&1 | FileCheck %s --check-prefix=HUGE
// RUN: regopt nvcc -cubin -arch=sm_90a -DOWN=1 -DLARGE %s -o %t.cubin
// HUGE: error: this needs 64 bytes of shared memory for each of the 1024 threads of 'huge', and a block may have 49152

#pragma regopt kernel threads(256)
__global__ void placed(int *p, int n) {
  __shared__ int own[OWN];
  own[threadIdx.x] = n;
  __syncthreads();
#pragma regopt place(shared)
  int bins[32] = {};
  for (int i = 0; i < n; ++i)
    bins[p[i]] += own[i];
  *p = bins[n];
}

#ifdef LARGE
__global__ void __launch_bounds__(1024) huge(int *p) {
#pragma regopt place(shared)
  int bins[16] = {};
  bins[*p] = 1;
  *p = bins[3];
}
#endif
