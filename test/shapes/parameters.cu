// `grid_constant` takes a parameter's copy off the stack.
// RUN: nvcc -w -arch=sm_90 -ptx %s -o - | grep -c '__local_depot.\[' | grep -x 4
// RUN: regopt nvcc -arch=sm_90 -ptx -Werror all-warnings %s -o - | not grep local_depot
// RUN: regopt nvcc -arch=sm_90 -c -Werror all-warnings %s -o %t.o
// RUN: regopt nvcc -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90 -c -Werror all-warnings %s -o %t.o
// RUN: regopt rewrite %s -o %t.cu -- -arch=sm_90 && nvcc -arch=sm_90 -ptx %t.cu -o - | not grep local_depot
// RUN: %clang_cuda -fplugin=%plugin --offload-arch=sm_90 --cuda-device-only -Werror -S %s -o - | not grep local_depot
struct Table { const float *rows[32]; int lengths[32]; };
struct Selection { Table table; int row; };
__device__ __noinline__ float pick(const Table &t, int k, int i) { return t.rows[k][i % t.lengths[k]]; }

__global__ void declared(Table, int, float *);
#pragma regopt kernel grid_constant(t)
__global__ void declared(Table t, int k, float *out) {
  out[0] = t.lengths[3];
  // No boundary may write to it.
#pragma regopt cut
  out[threadIdx.x] = pick(t, k, threadIdx.x);
}

#pragma regopt kernel threads(128) grid_constant(a, b) arch(sm_90)
template <class T> __global__ void two(const T a, float *out, T b) { *out = pick(a, 1, threadIdx.x) + pick(b, 2, threadIdx.x); }

#define PARAMETERS Table t, float *out
#pragma regopt kernel grid_constant(t)
__global__ void in_macro(PARAMETERS) { *out = pick(t, 1, threadIdx.x); }

#pragma regopt kernel grid_constant(s) specialize(s.row = 3)
__global__ void specialized(Selection s, float *out) { *out = pick(s.table, s.row, threadIdx.x); }

void run(Table t, float *out) { two<<<1, 128>>>(t, out, t); }
