// Twenty-four values sit idle in registers during a latency-bound loop that needs
// more warps. Parked in shared memory, they let eight blocks fit with no spill.
//
//   regopt report --compare park.cu -- -O3 -arch=sm_90
constexpr unsigned kInputs = 1u << 26, kBlock = 256;

#pragma regopt kernel threads(kBlock) blocks(8)
__global__ void park(const float *__restrict__ in, float *__restrict__ out, int n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned at = i;
  float state[24];
#pragma unroll
  for (int k = 0; k < 24; ++k) state[k] = __sinf(in[i] * (k + 1));
  for (int step = 0; step < n; ++step) {
    float sums[12] = {};
#pragma regopt begin name(gather) park(state)
#pragma unroll 1
    for (int t = 0; t < n * 2; ++t) {
      const float x = in[at % kInputs];
      at = i + 32 * unsigned(__shfl_sync(~0u, x, 0) * 1e6f) + t * 4096;
#pragma unroll
      for (int k = 0; k < 12; ++k) sums[k] = sums[k] * 0.9f + x * (k + 1);
    }
#pragma regopt end
#pragma unroll
    for (int k = 0; k < 24; ++k) state[k] = state[k] * 0.5f + sums[k % 12] * 0.001f * state[(k + 1) % 24];
  }
  float r = 0;
#pragma unroll
  for (int k = 0; k < 24; ++k) r += state[k];
  out[i] = r;
}
