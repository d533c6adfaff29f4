// What `rewrite` makes of each directive compiles under NVRTC with no header,
// and keeps its budget there.
// REQUIRES: nvrtc
// RUN: g++ %examples/nvrtc/jit.cpp -I%cuda_include -L%cuda_lib -Wl,-rpath,%cuda_lib -lnvrtc -o %t.jit
// RUN: regopt rewrite %s -o %t.cu -- -arch=sm_90
// RUN: env CUDA_CACHE_DISABLE=1 %t.jit %t.cu -arch=sm_90 --ptxas-options=-v > %t.log
// RUN: not grep -i warning %t.log
// RUN: grep -A3 "entry function 'regions'" %t.log | FileCheck %s --check-prefix=SMALL
// RUN: grep -A3 "entry function 'capped'" %t.log | grep 'Used 32 registers'
// RUN: grep -A3 "entry function 'placed'" %t.log | FileCheck %s --check-prefix=PLACED
// SMALL: 0 bytes stack frame
// SMALL: Used {{[2-5][0-9]}} registers
// PLACED: 0 bytes stack frame
// PLACED: Used {{.*}} bytes smem

// The same source as it stands takes over a hundred registers.
// RUN: %t.jit %s -arch=sm_90 --ptxas-options=-v | grep -A3 "entry function 'regions'" | grep 'Used 1.. registers'

__device__ __forceinline__ double phase(const float *__restrict__ in,
                                        unsigned at, int n, double seed) {
  double v[20], r = 0;
#pragma unroll
  for (int k = 0; k < 20; ++k)
    v[k] = in[at + k * n * 256];
#pragma unroll
  for (int k = 0; k < 20; ++k)
    r = r * seed + v[k] * v[(k * 7 + 3) % 20];
  return r;
}

extern "C" __global__ void regions(const float *__restrict__ in,
                                   float *__restrict__ out, int n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  double r = 0.1;
#pragma unroll
  for (int p = 0; p < 8; ++p) {
#pragma regopt begin
    r = 0.01 * phase(in, i + (p % 4) * 1000000, n, r);
#pragma regopt end
  }
#pragma regopt cut boundary(light)
#pragma regopt begin boundary(call)
  r = r * r + n;
#pragma regopt end
  out[i] = r;
}

#pragma regopt kernel maxregs(32)
extern "C" __global__ void capped(volatile float *p) {
  float v[60];
#pragma unroll
  for (int i = 0; i < 60; ++i)
    v[i] = p[i];
#pragma unroll
  for (int i = 0; i < 60; ++i)
    p[i] = v[59 - i];
}

#pragma regopt kernel threads(128)
extern "C" __global__ void placed(int *p, int n) {
#pragma regopt place(registers)
  int a[4] = {};
#pragma regopt place(shared)
  int b[8] = {};
  int waits = p[n];
#pragma regopt begin park(waits)
  for (int i = 0; i < n; ++i) {
    ++a[p[i] & 3];
    ++b[p[i] & 7];
  }
#pragma regopt end
  p[threadIdx.x] = a[n & 3] + b[n & 7] + waits;
}
