// Saved output keeps its results where other macros change a type or read a value.
// RUN: regopt rewrite %s -o %t.cu -- -arch=sm_90 -DREAL=float '-DTRACE(v)='
// DEFINE: %{other} = nvcc -w -arch=sm_90 -fmad=false -I %S -DREAL=double '-DTRACE(v)=out[1]=v' -ptx -o %t.ptx
// RUN: %{other} %s && regopt-random run %t.ptx > %t.expected
// RUN: %{other} %t.cu && regopt-random run %t.ptx | diff %t.expected -
#include "Inputs/kernel.cuh"
__device__ REAL third(REAL v) {
#pragma regopt begin boundary(call)
  if (v > 0) return v / 3;
#pragma regopt end
  return 0;
}
KERNEL(k) {
  PROLOGUE;
#pragma regopt begin boundary(call)
  out[0] = __double_as_longlong(third(x)), x += 2;
#pragma regopt end
  TRACE(x);
}
