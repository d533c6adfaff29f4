// Budgets and `arch` go by the GPU that ptxas assembles for.
// DEFINE: %{nvcc} = regopt nvcc -I%S/../report/Inputs -Xptxas -v %s -o %t.out
// DEFINE: %{used} = 2>&1 | grep -oE 'Used [0-9]+|(warning|error).*' | paste -s -d ' ' | grep -x

// sm_86 cannot hold the blocks that express this budget on sm_80.
// RUN: %{nvcc} -DCAP -fatbin -gencode arch=compute_80,code=[sm_80,sm_86] %{used} 'Used 32 Used 32'
// RUN: %{nvcc} -DSYMBOLIC -fatbin -gencode arch=compute_80,code=[sm_80,sm_86] %{used} 'Used 32 Used 32'
// RUN: %{nvcc} -DOCCUPANCY -cubin -gencode arch=compute_80,code=sm_86 %{used} 'Used 40'

// The cap is in the PTX, for a later GPU that holds fewer blocks.
// RUN: %{nvcc} -DBLOCKS -ptx -arch=sm_80 && ptxas -v -arch=sm_89 %t.out -o %t.cubin 2>&1 | grep 'Used 32 '

// RUN: %{nvcc} -DNAMED -cubin -gencode arch=compute_80,code=sm_86 %{used} 'Used 48'
// RUN: %{nvcc} -DNAMED -fatbin -gencode arch=compute_80,code=[sm_80,sm_86] \
// RUN:   %{used} 'warning: .* also applies to sm_86.* also applies to sm_80.* Used 40 Used 40'
// RUN: not %{nvcc} -DBOUND -fatbin -gencode arch=compute_80,code=[sm_80,sm_86] 2>&1 | grep 'error: .* also applies to sm_80'

// A cap above the bounds would replace them, and the launch would fail.
// RUN: %{nvcc} -DLOOSE -cubin -arch=sm_80 %{used} 'Used 64'

// Only a build for a target that the saved output cannot serve is warned.
// RUN: regopt rewrite %s -o %t.cu -- -I%S/../report/Inputs -DPLACED -arch=sm_90 2>&1 | count 0
// RUN: nvcc -I%S/../report/Inputs -DPLACED -arch=sm_90 -ptx %t.cu -o %t.ptx 2>&1 | count 0
// RUN: nvcc -I%S/../report/Inputs -DPLACED -arch=sm_80 -ptx %t.cu -o %t.ptx 2>&1 | FileCheck %s
// RUN: %{nvcc} -DPLACED -arch=sm_90 -ptx 2>&1 | not grep warning
// CHECK: warning: #warning "no directive of this file takes effect on this GPU
// RUN: regopt rewrite %s -o %t.cu -- -I%S/../report/Inputs -DOCCUPANCY -arch=sm_90
// RUN: nvcc -I%S/../report/Inputs -DOCCUPANCY -arch=sm_90 -E %t.cu -o %t.ii -Xcompiler -U__CUDA_ARCH__,-D__CUDA_ARCH__=1300 2>&1 \
// RUN:   | grep "warning: #warning \"'occupancy' and 'park(auto)' have no effect on this GPU"
#include <heavy.cuh>

#if defined(CAP)
#pragma regopt kernel threads(256) maxregs(32)
#elif defined(SYMBOLIC)
#pragma regopt kernel threads(N / 4) occupancy(100)
#elif defined(OCCUPANCY)
#pragma regopt kernel threads(256) occupancy(100)
#elif defined(BLOCKS)
#pragma regopt kernel threads(256) blocks(8)
#elif defined(NAMED)
#pragma regopt kernel maxregs(40) arch(sm_80)
#pragma regopt kernel maxregs(48) arch(sm_86)
#elif defined(BOUND)
#pragma regopt kernel threads(128) arch(sm_86)
#elif defined(LOOSE)
#pragma regopt kernel threads(N) maxregs(100)
#elif defined(PLACED)
#pragma regopt kernel threads(128) arch(sm_90)
#endif
template <int N> __global__ void k(float *p, int n) {
#ifdef PLACED
#pragma regopt place(shared)
  float own[2] = {};
  p[1] = own[n];
#endif
  *p = heavy<90>(p, n);
}
void launch() { k<1024><<<1, 128>>>(nullptr, 0); }
