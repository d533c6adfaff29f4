// RUN: regopt nvcc -arch=sm_90 -ptx %s -o %t.ptx 2>&1 | FileCheck %s --check-prefix=SAID --implicit-check-not=warning
// RUN: FileCheck %s < %t.ptx
// RUN: ptxas -arch=sm_90 -v %t.ptx -o %t.cubin 2>&1 | FileCheck %s --check-prefix=STACK
// STACK-NOT: {{[1-9][0-9]*}} bytes stack
// RUN: regopt nvcc -arch=sm_90 -rdc=true -ptx %s -o - 2>/dev/null | FileCheck %s --check-prefix=RDC

// Values travel in registers, and pointers keep their address space.
// CHECK: .func{{.*}}region_atILi[[@LINE+9]]E
// CHECK-DAG: ld.global
// CHECK-DAG: ld.shared
// RDC: .local_maxnreg 48
__global__ void scalars(const float *in, float *out) {
  __shared__ float tile[32];
  float *near = tile + threadIdx.x, sum = in[0], taps[4] = {in[1], in[2], in[3], in[4]};
  *near = sum;
  __syncthreads();
#pragma regopt begin boundary(call) maxregs(48)
  if (sum < 0) return;
  const double wide = in[threadIdx.x] * *near;
  sum += taps[0] * taps[1];
  taps[2] += taps[3];
#pragma regopt end
  *out = sum + wide + taps[2];
}

__global__ void __launch_bounds__(256) tile(float *p) {
  float sums[64];
#pragma unroll
  for (int k = 0; k < 64; ++k) sums[k] = p[k];
#pragma regopt begin boundary(call)
#pragma unroll
  for (int k = 1; k < 64; ++k) sums[k] *= sums[k - 1];
#pragma regopt end
#pragma unroll
  for (int k = 0; k < 64; ++k) p[k] = sums[k];
}

__global__ void split(int *p) {
// SAID: calls.cu:[[@LINE+1]]:1: warning: this region becomes 2 calls
#pragma regopt begin boundary(call)
  p[0] += 1;
// SAID: calls.cu:[[@LINE+1]]:3: note: this stays outside the call: 'Wide' is needed afterwards and is no run-time value
  using Wide = long long;
  p[1] += 2;
#pragma regopt end
  p[2] = Wide(p[0]) * p[1] >> 32;
}

// REQUIRES: cuda-12.9
