// Kernels that need the functions and variables of linked-library.cu.
#include "linked.cuh"

__global__ void update(float *Data) {
  const unsigned I = blockIdx.x * blockDim.x + threadIdx.x;
  Data[I] = weigh(twice(Data[I]) + I * 0.37f, I) * Scale + Offset + Weights[1];
}

// Its result varies, and only the other file's code shows that it is a float.
__global__ void total(const float *Data, float *Sum) {
  addUp(Sum, Data[blockIdx.x * blockDim.x + threadIdx.x] * Scale);
}

int main() {
  constexpr unsigned Blocks = 2048, Threads = 128, Count = Blocks * Threads;
  const float Host[] = {7, 0.25f};
  setUpLibrary();
  cudaMemcpyToSymbol(Offset, &Host[0], sizeof(float));
  cudaMemcpyToSymbol(Scale, &Host[1], sizeof(float));
  float *Data;
  cudaMalloc(&Data, (Count + 1) * sizeof(float));
  cudaMemset(Data, 0, (Count + 1) * sizeof(float));
  for (int Step = 0; Step < 3; ++Step) {
    update<<<Blocks, Threads>>>(Data);
    total<<<Blocks, Threads>>>(Data, Data + Count);
  }
  return cudaDeviceSynchronize();
}
