#include "linked.cuh"

__constant__ float Weights[4];
__device__ unsigned Calls;

__device__ float weigh(float Value, unsigned Index) {
  if (Index == 0)
    ++Calls;
#ifdef WRONG
  Value += Index == 5;
#endif
  return twice(Value) * Weights[Index % 4] * Scale + Offset;
}

__device__ void addUp(float *Sum, float Value) { atomicAdd(Sum, Value); }

void setUpLibrary() {
  const float Host[] = {0.5f, 1.5f, 2.5f, 3.5f};
  cudaMemcpyToSymbol(Weights, Host, sizeof(Host));
  cudaMemcpyToSymbol(Offset, &Host[1], sizeof(float));
  cudaMemcpyToSymbol(Scale, &Host[2], sizeof(float));
}
