// The warps ask for 64,512 registers, so a cap below 168 would hang the kernel.
// DEFINE: %{build} = regopt nvcc -cubin -arch=sm_90a -Xptxas -v %s -o %t.cubin
// RUN: not %{build} -DREGION 2>&1 | FileCheck %s --check-prefix=STARVED -DCAP='maxregs(80)'
// RUN: not regopt rewrite %s -- -arch=sm_90a '-DCLAUSES=blocks(2)' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=STARVED -DCAP='blocks(2)'
// STARVED: error: [[CAP]] could starve 'setmaxnreg' in 'split' and hang it:
// STARVED-SAME: 256 threads at 240 registers and 128 at 24 ask for 64512, which takes
// STARVED-SAME: 168 for each of 384 threads; the cap gives 80 each, 30720 in all
// STARVED: note: the request is here

// RUN: %{build} '-DCLAUSES=maxregs(168)' 2>&1 | FileCheck %s --check-prefix=FED
// FED: Used 168 registers

// No cap is offered.
// RUN: regopt explain %s -- -arch=sm_90a '-DCLAUSES=blocks(1)' \
// RUN:   | FileCheck %s --check-prefix=ADVICE --implicit-check-not='kernel threads' --implicit-check-not=--maxregs
// ADVICE: It uses setmaxnreg: each thread starts with 168 registers

// A count that is not known allows no cap. Older GPUs have no such instruction.
// RUN: not regopt rewrite %s -- -arch=sm_90a '-DCLAUSES=maxregs(168)' -DCOUNT='"0x" "f0 + 0"' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: error: {{.*}} the registers that it asks for are not known
// RUN: regopt rewrite %s -- -arch=sm_80 '-DCLAUSES=blocks(2)' | FileCheck %s --check-prefix=OLDER
// OLDER:      {{^}}#if {{.*}}(__CUDA_ARCH__ == 900 ||
// OLDER-NEXT: #warning "no directive of this file takes effect on this GPU

#define PRAGMA(text) _Pragma(#text)
#define KERNEL(clauses) PRAGMA(regopt kernel clauses)
#ifndef COUNT
#define COUNT "%0"
#endif

template <int Count> __device__ void takeRegisters() {
#if __CUDA_ARCH__ >= 900
  asm volatile("setmaxnreg.inc.sync.aligned.u32 " COUNT ";" : : "n"(Count));
#endif
}

__device__ float produce(const float *In, int Count) {
  float Sum = 0;
#ifdef REGION
#pragma regopt begin maxregs(80)
#endif
  for (int I = 0; I < Count; ++I)
    Sum += In[I * 128 + threadIdx.x];
#ifdef REGION
#pragma regopt end
#endif
  return Sum;
}

#ifdef CLAUSES
KERNEL(CLAUSES)
#endif
__global__ void __launch_bounds__(384) split(float *Data, int Count) {
  if (threadIdx.x < 128) {
#if __CUDA_ARCH__ >= 900
    asm volatile("setmaxnreg.dec.sync.aligned.u32 24;");
#endif
    Data[threadIdx.x] = produce(Data, Count);
    return;
  }
  takeRegisters<240>();
  float Values[100];
#pragma unroll
  for (int K = 0; K < 100; ++K)
    Values[K] = Data[K * 384 + threadIdx.x];
  for (int I = 0; I < Count; ++I)
#pragma unroll
    for (int K = 0; K < 100; ++K)
      Values[K] = Values[K] * Values[(K + 1) % 100] + 1;
#pragma unroll
  for (int K = 0; K < 100; ++K)
    Data[K * 384 + threadIdx.x] = Values[K];
}
