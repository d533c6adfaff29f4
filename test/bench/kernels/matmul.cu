// Register-tiled matrix product: 128 x 128 results a block and 8 x 8 a thread,
// with the next slices of both operands fetched while this pair is multiplied.
// bench-kernel: multiply
#include "harness.cuh"

constexpr int BlockTile = 128, Slice = 8, ThreadTile = 8, Threads = 256;
constexpr int Size = 4096, Depth = 512;

__device__ float4 load4(const float *From) {
  return *reinterpret_cast<const float4 *>(From);
}
__device__ void store4(float *To, float4 Value) {
  *reinterpret_cast<float4 *>(To) = Value;
}

/// C = A * B, all by rows. A has K columns, B and C have N.
__global__ void __launch_bounds__(Threads)
    multiply(const float *__restrict__ A, const float *__restrict__ B,
             float *__restrict__ C, int N, int K) {
  __shared__ __align__(16) float SliceA[Slice][BlockTile];
  __shared__ __align__(16) float SliceB[Slice][BlockTile];
  const int RowA = threadIdx.x / 2, ColumnA = threadIdx.x % 2 * 4;
  const int RowB = threadIdx.x / 32, ColumnB = threadIdx.x % 32 * 4;
  A += (blockIdx.y * BlockTile + RowA) * K + ColumnA;
  B += RowB * N + blockIdx.x * BlockTile + ColumnB;

  // A thread's tile is four 4 x 4 quarters, which avoids bank conflicts.
  constexpr int Half = BlockTile / 2;
  const int Row = threadIdx.x / 16 * 4, Column = threadIdx.x % 16 * 4;
  float Sum[ThreadTile][ThreadTile] = {};
  float4 NextA = load4(A), NextB = load4(B);

  for (int First = 0; First < K; First += Slice) {
    SliceA[ColumnA][RowA] = NextA.x;
    SliceA[ColumnA + 1][RowA] = NextA.y;
    SliceA[ColumnA + 2][RowA] = NextA.z;
    SliceA[ColumnA + 3][RowA] = NextA.w;
    store4(&SliceB[RowB][ColumnB], NextB);
    __syncthreads();
    if (First + Slice < K) {
      NextA = load4(A + First + Slice);
      NextB = load4(B + (First + Slice) * N);
    }

#pragma unroll
    for (int Inner = 0; Inner < Slice; ++Inner) {
      float Left[ThreadTile], Right[ThreadTile];
#pragma unroll
      for (int I = 0; I < ThreadTile; ++I) {
        Left[I] = SliceA[Inner][Row + I / 4 * Half + I % 4];
        Right[I] = SliceB[Inner][Column + I / 4 * Half + I % 4];
      }
#pragma unroll
      for (int I = 0; I < ThreadTile; ++I)
#pragma unroll
        for (int J = 0; J < ThreadTile; ++J)
          Sum[I][J] += Left[I] * Right[J];
    }
    __syncthreads();
  }

  C += (blockIdx.y * BlockTile + Row) * N + blockIdx.x * BlockTile + Column;
#pragma unroll
  for (int I = 0; I < ThreadTile; ++I) {
    float *To = C + (I / 4 * Half + I % 4) * N;
    store4(To, {Sum[I][0], Sum[I][1], Sum[I][2], Sum[I][3]});
    store4(To + Half, {Sum[I][4], Sum[I][5], Sum[I][6], Sum[I][7]});
  }
}

int main() {
  float *A = randoms(Size * Depth, -1.f, 1.f);
  float *B = randoms(Depth * Size, -1.f, 1.f);
  float *C = zeros<float>(Size * Size);
  const dim3 Grid(Size / BlockTile, Size / BlockTile);
  return measure(C, Size * Size,
                 [&] { multiply<<<Grid, Threads>>>(A, B, C, Size, Depth); });
}
