// REQUIRES: cuda-12.9
// DEFINE: %{nvcc} = regopt nvcc -I%S/../report/Inputs -Xptxas -v -fatbin %s -o %t.out
// RUN: %{nvcc} -gencode arch=compute_100f,code=sm_103 2>&1 | grep 'Used 32 '

// Code for a family is also the code of its later members, unless they have their own.
// RUN: %{nvcc} -gencode arch=compute_100f,code=sm_100f 2>&1 | FileCheck %s --check-prefix=SHARED
// SHARED: warning: this directive also applies to sm_100
// SHARED: Used 32
// RUN: %{nvcc} -gencode arch=compute_100f,code=sm_100f -gencode arch=compute_103,code=sm_103 2>&1 | grep -c 'Used 32 ' | grep -x 1
#include <heavy.cuh>

#pragma regopt kernel maxregs(32) arch(sm_103)
__global__ void k(float *p, int n) { *p = heavy<48>(p, n); }
