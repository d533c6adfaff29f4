// The instantiations and the targets that a directive leaves out keep their
// machine code.
// REQUIRES: cuobjdump
// DEFINE: %{code} = cuobjdump -sass -fun
// RUN: nvcc -w -arch=sm_90 -cubin %s -o %t.plain && regopt nvcc -arch=sm_90 -cubin %s -o %t.new 2>&1 | count 0
// RUN: diff <(%{code} _Z4stepILi1EEvPfi %t.plain) <(%{code} _Z4stepILi1EEvPfi %t.new)
// RUN: not diff <(%{code} _Z4stepILi2EEvPfi %t.plain) <(%{code} _Z4stepILi2EEvPfi %t.new) > /dev/null
// RUN: nvcc -w -arch=sm_80 -cubin %s -o %t.plain && regopt nvcc -arch=sm_80 -cubin %s -o %t.new
// RUN: diff <(cuobjdump -sass %t.plain) <(cuobjdump -sass %t.new)
// RUN: regopt nvcc -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90 -c %s -o %t.o 2>&1 | count 0
#pragma regopt kernel specialize(steps = 6) arch(sm_90) when(N == 2)
template <int N> __global__ void step(float *p, int steps) {
  __shared__ float tile[64];
  tile[threadIdx.x] = p[threadIdx.x];
  __syncthreads();
#pragma regopt unroll(2) arch(sm_90) when(N == 2)
  for (int k = 0; k < steps; ++k) p[k * 64 + threadIdx.x] += tile[k] * N;
}
template __global__ void step<1>(float *, int);
template __global__ void step<2>(float *, int);

struct Table { int entries[64]; };
__device__ __noinline__ int pick(const Table &t, int k) { return t.entries[k]; }
#pragma regopt kernel grid_constant(t) arch(sm_90)
__global__ void look(Table t, int *out) { *out = pick(t, threadIdx.x); }

// Only the condition decides where the copy for `when` starts: `mode` is inside
// the region that `inline(never)` makes of the body.
#pragma regopt inline(never) arch(sm_90)
template <class T> __device__ unsigned mix(unsigned hash) {
  const unsigned mode = hash % 3;
#pragma regopt begin specialize(mode = 1) arch(sm_90) when(sizeof(T) >= 4)
  hash += mode * 5;
#pragma regopt end
  return hash;
}
__global__ void both(unsigned *p) { *p = mix<char>(p[1]) + mix<int>(p[2]); }
