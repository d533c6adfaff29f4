// Pieces of inline PTX hand state to each other, in any function.
// RUN: rm -rf %t && split-file --leading-lines %s %t && cd %t
// RUN: not regopt rewrite carry.cu 2>&1 | FileCheck carry.cu --implicit-check-not=error:
// RUN: regopt rewrite unordered.cu 2>&1 > /dev/null | FileCheck unordered.cu
// RUN: for edge in barrier split light call; do \
// RUN:   regopt nvcc -arch=sm_90a -DEDGE=$edge -cubin wgmma.cu -Xptxas -v 2>&1; done > log
// RUN: FileCheck wgmma.cu --implicit-check-not=C75 < log
// RUN: regopt rewrite wgmma.cu -- -arch=sm_90a -DEDGE=barrier | FileCheck %s --check-prefix=HELD
// HELD: void edge(
// HELD: REGOPT_BARRIER();
// HELD: void __launch_bounds__(128) gemm(
// HELD: REGOPT_BARRIER();
// HELD: REGOPT_BARRIER({{.*}}d{{.*}}); /* regopt cut

//--- pieces.h
#define PIECE(name, op)                                                        \
  __device__ __forceinline__ unsigned name(unsigned a, unsigned b) {           \
    asm volatile(op ".u32 %0, %0, %1;" : "+r"(a) : "r"(b));                    \
    return a;                                                                  \
  }
PIECE(first, "add.cc") PIECE(middle, "addc.cc") PIECE(last, "addc")

//--- carry.cu
#include "pieces.h"

__device__ void leavesCarry(unsigned *a) {
// CHECK-DAG: [[@LINE+1]]:1: error: a call cannot separate pieces of inline PTX
#pragma regopt begin boundary(call)
  a[0] = first(a[0], a[1]);
#pragma regopt end
}
__device__ void inBetween(unsigned *a) {
// CHECK-DAG: [[@LINE+1]]:1: error: a call cannot separate
#pragma regopt begin boundary(call)
  a[5] *= 3;
#pragma regopt end
}
__device__ unsigned returnsEarly(unsigned *a) {
// CHECK-DAG: [[@LINE+1]]:1: error: a call cannot separate
#pragma regopt begin boundary(call)
  if (a[0]) return first(a[0], a[1]);
#pragma regopt end
  return first(a[2], a[3]);
}
__device__ void whole(unsigned *a) {
#pragma regopt begin boundary(call)
  a[0] = first(a[0], a[2]), a[1] = last(a[1], a[3]);
#pragma regopt end
}
__global__ void helpers(unsigned *a) {
  whole(a);
  leavesCarry(a), inBetween(a), a[1] = last(a[1], 0);
  a[2] = returnsEarly(a), a[3] = last(a[3], 0);
  whole(a);
}
__global__ void backEdge(unsigned *a, int n) {
  a[0] = first(a[0], 1);
  for (int i = 1; i < n; ++i) {
    a[i] = middle(a[i], 0);
// CHECK-DAG: [[@LINE+1]]:1: error: a call cannot separate
#pragma regopt begin boundary(call)
    a[n + i] *= 3;
#pragma regopt end
  }
}
__device__ constexpr char opcode[] = "addc";
__global__ void pieceByPiece(unsigned *a) {
// CHECK-DAG: [[@LINE+1]]:1: error: a call cannot separate
#pragma regopt begin boundary(call)
  a[0] = first(a[0], 1);
#pragma regopt end
  asm volatile("// After add.cc.u32:\n%1.u32 %0, 0, 0;" : "=r"(a[1]) : "C"(opcode));
}
__device__ __forceinline__ void usesRegister(unsigned *a) {
// CHECK-DAG: [[@LINE+1]]:1: error: a call cannot separate
#pragma regopt begin boundary(call)
  asm volatile("mov.u32 %0, kept;" : "=r"(a[0]));
#pragma regopt end
}
__global__ void declaresRegister(unsigned *a) {
  asm volatile(".reg .u32 kept; mov.u32 kept, 7;");
  usesRegister(a);
}

//--- unordered.cu
#include "pieces.h"
struct Bit { unsigned set = last(0, 0); };
__global__ void initialiser(unsigned *a) {
// CHECK: [[@LINE+1]]:1: warning: this region cannot become a call: other code may need the carry
#pragma regopt begin boundary(call)
  a[0] = first(a[0], 1);
#pragma regopt end
  a[1] = Bit().set;
}

//--- wgmma.cu
__device__ __forceinline__ void mma(float (&d)[4], unsigned long long a, unsigned long long b) {
  asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0,%1,%2,%3}, %4, %5, 1, 1, 1, 0, 0;"
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "l"(a), "l"(b));
}
template <int Left> __device__ __forceinline__ void wait() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Left) : "memory");
}
__device__ __forceinline__ void edge(float (&d)[4], unsigned long long a, unsigned long long b) {
#pragma regopt cut
  mma(d, a, b);
}
__global__ void __launch_bounds__(128) gemm(float *out, unsigned long long a, unsigned long long b, int n) {
// CHECK-DAG: [[@LINE+1]]:1: warning: 'e' is not placed: an asynchronous instruction may be using its registers
#pragma regopt place(shared) only(e)
  float d[4] = {}, e[4] = {};
  for (int i = 0; i < n; ++i) {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
    mma(e, a + i, b), mma(d, a + i, b);
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
// CHECK-DAG: [[@LINE+2]]:1: warning: this region cannot become a call: it would move registers
// CHECK-DAG: [[@LINE+1]]:{{[0-9]+}}: warning: 'd' is not parked: an asynchronous instruction
#pragma regopt begin boundary(EDGE) park(d)
    out[4096 + i * 128 + threadIdx.x] = i;
#pragma regopt end
    wait<0>();
  }
#pragma regopt cut
  for (int k = 0; k < 4; ++k) out[k * 128 + threadIdx.x] = d[k] + e[k];
}
__global__ void __launch_bounds__(128) inHelper(float *out, unsigned long long a, unsigned long long b) {
  float d[4] = {out[0], out[1]};
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
  mma(d, a, b), edge(d, a + 2, b + 2);
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
  wait<0>();
  for (int k = 0; k < 4; ++k) out[k * 128 + threadIdx.x] = d[k];
}
