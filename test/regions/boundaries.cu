// What a boundary holds, in the text and in the PTX.
// RUN: regopt rewrite %s -o %t.cu -- -arch=sm_90
// RUN: grep -v '^ *//' %t.cu | FileCheck %s --check-prefix=TEXT
// RUN: nvcc -arch=sm_90 -Werror all-warnings -ptx %t.cu -o - | FileCheck %s --check-prefix=PTX --implicit-check-not=.local
// A second rewrite changes nothing.
// RUN: cp %t.cu %t.again.cu && regopt rewrite -i %t.again.cu -- -arch=sm_90 && cmp %t.cu %t.again.cu

struct Point { float x, y; };
// PTX-LABEL: .entry crossing
// PTX: %dynamic_smem_size
// PTX: ld.global.nc
// PTX: ld.shared
extern "C" __global__ void crossing(const float *__restrict__ in, float *__restrict__ out, float gain) {
  __shared__ float tile[64];
  const int i = threadIdx.x;
  const float *mine = in + i, *near = tile + i;
  Point point = {in[i] * gain, in[i + 1]};
  float taps[3] = {in[2 * i], in[3 * i], in[4 * i]}, dead = in[5], unset;
  tile[i] = dead;
  __syncthreads();
// TEXT: {{^}}  REGOPT_BARRIER(in, gain, i, mine, near, point, taps); /* regopt cut */ // stays
#pragma regopt cut // stays
  unset = *mine * gain + *near;
  out[i] = unset + point.x * point.y + taps[0] * taps[1] * taps[2] + in[i + 9];
}

// PTX-LABEL: .entry constants
// PTX: {{0f40C00000|1086324736}}
extern "C" __global__ void constants(float *p) {
  const int count = 3;
  float two = 2, sums[count];
#pragma unroll
  for (int k = 0; k < count; ++k) {
    int next = k + 1;
// TEXT: REGOPT_LIGHT(p, sums); /* regopt cut boundary(light) */
#pragma regopt cut boundary(light)
    sums[next - 1] = p[k];
  }
  p[9] = sums[0] + sums[1] * sums[2];
  p[10] = two * count;
}

// PTX-LABEL: .entry adjacent
// PTX-COUNT-2: %dynamic_smem_size
// PTX-NOT: %dynamic_smem_size
extern "C" __global__ void adjacent(float *p) {
  int i = threadIdx.x;
  float x = p[i];
// TEXT: REGOPT_BARRIER(i, x); /* regopt begin */
//BEGIN_REGISTER_OPTIMIZE
  x *= x;
// TEXT:      REGOPT_BARRIER(i, x); /* regopt end */
// TEXT-NEXT: {{^}}  /* regopt begin boundary(light) \
// TEXT-NEXT: name(second) */
//END_REGISTER_OPTIMIZE
#pragma regopt begin boundary(light) \
    name(second)
  x += p[i + 1];
// TEXT: REGOPT_LIGHT(i, x); /* _Pragma("regopt end") */
  _Pragma("regopt end")
// TEXT: REGOPT_LIGHT(i); /* regopt cut boundary(light) values(integers) */
  p[i] = x;
#pragma regopt cut boundary(light) values(integers)
  p[i + 2] = x;
}

// PTX-LABEL: .entry stronger
extern "C" __global__ void stronger(float *p) {
  float x = p[0];
// TEXT: REGOPT_SPLIT(p, x); /* regopt cut boundary(light) */
#pragma regopt cut boundary(light)
#pragma regopt cut boundary(split)
  x *= p[1];
// TEXT: REGOPT_BARRIER(p, x); /* regopt cut boundary(split) */
#pragma regopt cut boundary(split)
#pragma regopt cut
  p[2] = x;
}

// A pointer to a caller's array must not force the array into memory.
__device__ __forceinline__ void scale(float *values, int count, float by) {
// TEXT: REGOPT_LIGHT(by); /* regopt cut boundary(light) */
#pragma regopt cut boundary(light)
#pragma unroll
  for (int k = 0; k < count; ++k) values[k] *= by;
}
// PTX-LABEL: .entry inlined
extern "C" __global__ void inlined(float *p) {
  float values[2] = {p[0], p[1]};
  scale(values, 2, p[2]);
  p[3] = values[0] + values[1];
}

__host__ __device__ constexpr int next(int x) {
#pragma regopt cut boundary(light)
  return x + 1;
}
static_assert(next(1) == 2 && __LINE__ == 98, "");
