// Types that have no plain register class, and host code beside device code.
// RUN: regopt nvcc -arch=sm_90 -Werror all-warnings -DEDGE=barrier -cubin -Xptxas -v %s -o %t.cubin 2>&1 | FileCheck %s
// RUN: regopt nvcc -arch=sm_90 -Werror all-warnings -DEDGE=call -std=c++11 -Xcompiler -Wall,-Wextra,-Wshadow,-Werror -Xptxas -v %s -o %t 2>&1 | FileCheck %s
// RUN: %t | FileCheck %s --check-prefix=HOST
// CHECK-NOT: {{warning|[1-9][0-9]* bytes stack}}
// CHECK: Used
// CHECK-NOT: {{warning|[1-9][0-9]* bytes stack}}
// HOST: 21 both
#include <cstdio>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

enum class Mode : char { Slow, Fast };
struct View { const float *data; int stride; };
struct Settings { float scale[4]; Mode mode; };

__global__ void mixed(__half2 *pairs, __nv_bfloat16 *brains, float4 *quads, View view,
                      const __grid_constant__ Settings settings) {
  const int i = threadIdx.x;
  __half2 pair = pairs[i];
  __half half = __low2half(pair);
  __nv_bfloat16 brain = brains[i];
  float4 quad = quads[i];
  bool odd = view.data[i * view.stride] > 0;
  Mode mode = odd ? Mode::Slow : settings.mode;
#pragma regopt begin boundary(EDGE)
  pair = pair * pair + __half2half2(half);
  brain = brain * brain;
  quad.x += __shfl_xor_sync(~0u, quad.y, 1) * settings.scale[1];
  const __half2 squared = pair * pair;
#pragma regopt end
  pairs[i] = odd ? pair : squared;
  brains[i] = brain;
  if (mode == Mode::Fast) quads[i] = quad;
  quads[i + 32].x = view.data[i + view.stride];
}

__global__ void fragments(const __half *in, float *out, int steps) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, __half, row_major> left;
  fragment<matrix_b, 16, 16, 16, __half, col_major> right;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0.f);
  for (int step = 0; step < steps; ++step) {
    load_matrix_sync(left, in + step * 256, 16);
#pragma regopt begin boundary(EDGE)
    load_matrix_sync(right, in + step * 512, 16);
    mma_sync(sum, left, right, sum);
#pragma regopt end
  }
  store_matrix_sync(out, sum, 16, mem_row_major);
}

__host__ __device__ const char *both(int &x) {
#pragma regopt begin boundary(EDGE)
  int tripled = x * 3;
  x = tripled;
#pragma regopt end
  return __func__;
}

int main() {
  int x = 7;
  const char *name = both(x);
  std::printf("%d %s\n", x, name);
}
