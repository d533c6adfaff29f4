// Attention: a fused forward pass with a running softmax. A thread keeps one
// query and its output while the block streams keys and values through tiles.
// bench-kernel: attend
#include "harness.cuh"

constexpr int HeadSize = 32, KeyTile = 16, Threads = 128;
constexpr int Heads = 1024, Tokens = 256;

__global__ void attend(const float *__restrict__ Queries,
                       const float *__restrict__ Keys,
                       const float *__restrict__ Values,
                       float *__restrict__ Output, int Length, float Scale) {
  __shared__ __align__(16) float Key[KeyTile][HeadSize];
  __shared__ __align__(16) float Value[KeyTile][HeadSize];
  const int Head = blockIdx.y * Length * HeadSize;
  const int Row = Head + (blockIdx.x * Threads + threadIdx.x) * HeadSize;

  float Query[HeadSize], Sum[HeadSize] = {};
#pragma unroll
  for (int D = 0; D < HeadSize; ++D)
    Query[D] = Queries[Row + D] * Scale;
  float Largest = -INFINITY, Total = 0;

  for (int First = 0; First < Length; First += KeyTile) {
    __syncthreads();
    for (int I = threadIdx.x; I < KeyTile * HeadSize; I += Threads) {
      Key[I / HeadSize][I % HeadSize] = Keys[Head + First * HeadSize + I];
      Value[I / HeadSize][I % HeadSize] = Values[Head + First * HeadSize + I];
    }
    __syncthreads();

    float Score[KeyTile];
    float NewLargest = Largest;
#pragma unroll
    for (int T = 0; T < KeyTile; ++T) {
      Score[T] = 0;
#pragma unroll
      for (int D = 0; D < HeadSize; ++D)
        Score[T] += Query[D] * Key[T][D];
      NewLargest = fmaxf(NewLargest, Score[T]);
    }

    const float Rescale = __expf(Largest - NewLargest);
    Largest = NewLargest;
    Total *= Rescale;
#pragma unroll
    for (int D = 0; D < HeadSize; ++D)
      Sum[D] *= Rescale;

#pragma unroll
    for (int T = 0; T < KeyTile; ++T) {
      const float Weight = __expf(Score[T] - Largest);
      Total += Weight;
#pragma unroll
      for (int D = 0; D < HeadSize; ++D)
        Sum[D] += Weight * Value[T][D];
    }
  }

  const float Normalise = 1 / Total;
#pragma unroll
  for (int D = 0; D < HeadSize; ++D)
    Output[Row + D] = Sum[D] * Normalise;
}

int main() {
  constexpr int Count = Heads * Tokens * HeadSize;
  float *Queries = randoms(Count, -1.f, 1.f), *Keys = randoms(Count, -1.f, 1.f);
  float *Values = randoms(Count, -1.f, 1.f), *Output = zeros<float>(Count);
  const dim3 Grid(Tokens / Threads, Heads);
  return measure(Output, Count, [&] {
    attend<<<Grid, Threads>>>(Queries, Keys, Values, Output, Tokens,
                              1 / std::sqrt(float(HeadSize)));
  });
}
