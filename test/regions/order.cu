// Where the compilers put work that needs none of the values that a boundary holds.
// REQUIRES: nvdisasm
// DEFINE: %{build} = regopt nvcc -arch=sm_90 %s
// DEFINE: %{list} = -cubin -o %t.cubin && nvdisasm -c %t.cubin

// ptxas issues the last load early, unless a barrier is in the way.
// RUN: %{build} -DEDGE=light %{list} | FileCheck %s --check-prefix=EARLY
// RUN: %{build} -DEDGE=split %{list} | FileCheck %s --check-prefix=EARLY
// RUN: %{build} -DEDGE=barrier %{list} | FileCheck %s --check-prefix=LATE
// EARLY-COUNT-3: LDG
// EARLY-NOT:     BRA
// EARLY:         STG
// LATE-COUNT-2: LDG
// LATE-NOT:     LDG
// LATE:         BRA
// LATE:         LDG

// NVVM moves the product down to its use only where a basic block ends.
// RUN: %{build} -DEDGE=light -ptx -o - | FileCheck %s --check-prefix=STAYS
// RUN: %{build} -DEDGE=split -ptx -o - | FileCheck %s --check-prefix=SINKS
// STAYS: mul.f32
// STAYS: st.global
// SINKS-NOT: mul.f32
// SINKS:     st.global
// SINKS:     mul.f32
__global__ void k(const float *__restrict__ in, float *__restrict__ out) {
  const int i = threadIdx.x;
  const float first = in[i], square = first * first;
  out[i] = first + in[i + 32];
#pragma regopt cut boundary(EDGE) values(none)
  out[i + 32] = fmaxf(square, in[i + 64]) + first;
}
