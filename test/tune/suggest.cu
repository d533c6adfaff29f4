// Each patch is applied and then built, to see what nvcc makes of it.
// RUN: rm -rf %t && mkdir %t && cd %t && cp %s k.cu
// RUN: export REGOPT_CACHE_DIR=%t/cache

// A cap alone spills; a boundary between the turns of the loop does not.
// RUN: nvcc -w -arch=sm_90 -cubin -maxrregcount=32 -Xptxas -v k.cu 2>&1 \
// RUN:   | FileCheck %s --check-prefix=CAP
// CAP: {{[1-9][0-9]+}} bytes spill stores
// RUN: regopt suggest k.cu --kernel phases --maxregs 32 -- -arch=sm_90 \
// RUN:   2> table | patch -p1
// RUN: FileCheck %s --check-prefix=TABLE < table
// TABLE: original 1.00x
// TABLE: best cap
// TABLE: suggested
// TABLE: This ranking is an estimate
// RUN: test $(grep -c '^#pragma regopt' k.cu) -le 3
// RUN: regopt nvcc -arch=sm_90 -cubin -Xptxas -v k.cu 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FIXED
// FIXED: 0 bytes stack frame, 0 bytes spill stores
// FIXED: Used {{(2[0-9]|3[0-2])}} registers

// RUN: regopt suggest k.cu --kernel phases -- -arch=sm_90 2>&1 \
// RUN:   | FileCheck %s --check-prefix=DONE
// DONE: It has no spills and no local memory, so nothing changes.
// DONE-NOT: pragma

// With no budget it takes an array out of local memory. In a build for several
// GPUs, the patch is for one.
// DEFINE: %{flags} = -DLOOKUP -gencode arch=compute_80,code=sm_80 \
// DEFINE:   -gencode arch=compute_90,code=sm_90
// RUN: cp %s k.cu
// RUN: regopt suggest k.cu --kernel 'lookup<8>' --arch sm_80 -i -- %{flags}
// RUN: grep -x '#pragma regopt place(registers) arch(sm_80) when(Size == 8)' k.cu
// RUN: not regopt suggest k.cu --kernel lookup -- %{flags} 2>&1 \
// RUN:   | FileCheck %s --check-prefix=CHOOSE
// CHOOSE: error: 'lookup' names several kernels
// CHOOSE-DAG: --kernel 'tables::lookup<8>'
// CHOOSE-DAG: --kernel 'tables::lookup<12>'

#ifndef LOOKUP
__global__ void phases(const float *__restrict__ In, float *Out) {
  const unsigned At = blockIdx.x * blockDim.x + threadIdx.x;
  double Sum = 0.1;
#pragma unroll
  for (int Phase = 0; Phase < 6; ++Phase) {
    double Values[12];
#pragma unroll
    for (int K = 0; K < 12; ++K)
      Values[K] = In[At + Phase % 3 * 100000 + K * 4096];
    const double Seed = Sum;
#pragma unroll
    for (int K = 0; K < 12; ++K)
      Sum = Sum * Seed + Values[K] * Values[(K * 7 + 3) % 12];
  }
  Out[At] = Sum;
}
#else
namespace tables {
#pragma regopt kernel maxregs(32)
template <int Size> __global__ void lookup(float *Data) {
  float Table[Size] = {};
  Table[int(Data[0]) % Size] += 1;
  Data[threadIdx.x] = Table[threadIdx.x % Size];
}
template __global__ void lookup<8>(float *);
template __global__ void lookup<12>(float *);
} // namespace tables
#endif
