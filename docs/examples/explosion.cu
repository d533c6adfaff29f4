// One call of phase() needs few registers. Eight in a row need four times as
// many, because the compiler keeps the loads of each call for the later call
// that reads the same addresses. The region stops that.
//
//   regopt report --compare explosion.cu -- -O3 -arch=sm_90
//   regopt nvcc -O3 -arch=native explosion.cu -o explosion && ./explosion
#include <cstdio>
#include <cstring>
#include <vector>

__device__ __forceinline__ double phase(const float *__restrict__ in,
                                        unsigned at, int n, double seed) {
  constexpr int count = 20;
  double v[count];
#pragma unroll
  for (int k = 0; k < count; ++k)
    v[k] = in[at + k * n * 256];
  double r = 0;
#pragma unroll
  for (int k = 0; k < count; ++k)
    r = r * seed + v[k] * v[(k * 7 + 3) % count];
  return r;
}

#pragma regopt kernel threads(256)
__global__ void explosion(const float *__restrict__ in, float *__restrict__ out,
                          int n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  double r = 0.1;
#pragma unroll
  for (int p = 0; p < 8; ++p) {
#pragma regopt begin name(phase)
    r = 0.01 * phase(in, i + (p % 4) * 1000000, n, r);
#pragma regopt end
  }
  out[i] = r;
}

int main() {
  constexpr unsigned threads = 1 << 21, inputs = 1 << 23;
  std::vector<float> host(inputs);
  for (unsigned i = 0; i < inputs; ++i)
    host[i] = i % 1009 / 1009.f;

  float *in = nullptr, *out = nullptr;
  cudaMalloc(&in, inputs * sizeof(float));
  cudaMalloc(&out, threads * sizeof(float));
  cudaMemcpy(in, host.data(), inputs * sizeof(float), cudaMemcpyDefault);
  explosion<<<threads / 256, 256>>>(in, out, 8);
  cudaMemcpy(host.data(), out, threads * sizeof(float), cudaMemcpyDefault);
  if (cudaError_t error = cudaGetLastError()) {
    std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
    return 1;
  }

  unsigned checksum = 0;
  for (unsigned i = 0, word; i < threads; ++i) {
    std::memcpy(&word, &host[i], sizeof word);
    checksum = checksum * 31 + word;
  }
  std::printf("checksum %08x\n", checksum);
}
