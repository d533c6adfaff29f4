// Top-k: brute-force nearest neighbours. A thread keeps one query's best
// candidates in a sorted list while the block streams points through a tile.
// bench-kernel: nearestNeighbours
#include "harness.cuh"

constexpr int K = 16, Dimensions = 16, Tile = 128;
constexpr int Queries = 1 << 18, Points = 512;

__global__ void nearestNeighbours(const float *__restrict__ Query,
                                  const float *__restrict__ Point, int Count,
                                  int *__restrict__ Neighbours) {
  __shared__ float Shared[Tile][Dimensions];
  const int Self = blockIdx.x * Tile + threadIdx.x;
  float Mine[Dimensions];
  for (int D = 0; D < Dimensions; ++D)
    Mine[D] = Query[D * Queries + Self];

  float Distances[K];
  int Indices[K];
  for (int Rank = 0; Rank < K; ++Rank) {
    Distances[Rank] = INFINITY;
    Indices[Rank] = -1;
  }

  for (int First = 0; First < Count; First += Tile) {
    __syncthreads();
    for (int I = threadIdx.x; I < Tile * Dimensions; I += Tile)
      Shared[I / Dimensions][I % Dimensions] = Point[First * Dimensions + I];
    __syncthreads();

    for (int P = 0; P < Tile; ++P) {
      float Distance = 0;
      for (int D = 0; D < Dimensions; ++D)
        Distance += (Mine[D] - Shared[P][D]) * (Mine[D] - Shared[P][D]);
      if (Distance >= Distances[K - 1])
        continue;
      int Rank = K - 1;
      for (; Rank > 0 && Distances[Rank - 1] > Distance; --Rank) {
        Distances[Rank] = Distances[Rank - 1];
        Indices[Rank] = Indices[Rank - 1];
      }
      Distances[Rank] = Distance;
      Indices[Rank] = First + P;
    }
  }
  for (int Rank = 0; Rank < K; ++Rank)
    Neighbours[Rank * Queries + Self] = Indices[Rank];
}

int main() {
  float *Query = randoms(Queries * Dimensions, 0.f, 1.f);
  float *Point = randoms(Points * Dimensions, 0.f, 1.f);
  int *Neighbours = zeros<int>(K * Queries);
  return measure(Neighbours, K * Queries, [&] {
    nearestNeighbours<<<Queries / Tile, Tile>>>(Query, Point, Points,
                                                Neighbours);
  });
}
