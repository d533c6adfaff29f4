// Each thread sorts samples into eight bins of its own. The tutorial finds out
// why that is slow.
#include <cstdio>
#include <vector>

__device__ unsigned next(unsigned &state) {
  state = state * 1664525u + 1013904223u;
  return state >> 16;
}

__global__ void __launch_bounds__(256) histogram(float *out, int samples) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned state = i * 2654435761u;
  float bins[8] = {};
  for (int t = 0; t < samples; ++t)
    bins[next(state) % 8] += 0.25f;
  float r = 0;
  for (int k = 0; k < 8; ++k)
    r = r * 0.5f + bins[k];
  out[i] = r;
}

int main() {
  constexpr unsigned threads = 1 << 21;
  float *out = nullptr, ms = 0;
  cudaMalloc(&out, threads * sizeof(float));
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  // The first launch warms up, and the second is timed.
  for (int launch = 0; launch < 2; ++launch) {
    cudaEventRecord(start);
    histogram<<<threads / 256, 256>>>(out, 256);
    cudaEventRecord(stop);
  }
  std::vector<unsigned> words(threads);
  cudaMemcpy(words.data(), out, threads * sizeof(float), cudaMemcpyDefault);
  cudaEventElapsedTime(&ms, start, stop);
  if (cudaError_t error = cudaGetLastError()) {
    std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
    return 1;
  }
  unsigned sum = 0;
  for (unsigned word : words)
    sum = sum * 31 + word;
  std::printf("%.3f ms, checksum %08x\n", ms, sum);
}
