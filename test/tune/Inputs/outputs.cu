// Launches the kernel that its argument names, with all data in one allocation.
// -DRIGHT changes each kernel in a way that the comparison should allow: the
// order of a queue, or the rounding of floats. -DWRONG does so in a way that it
// must not, and that a coarser comparison would miss.
#include <cstring>

#ifndef RIGHT
#define RIGHT 0
#endif
#ifndef WRONG
#define WRONG 0
#endif
#ifndef COUNT
#define COUNT (1 << 20)
#endif

constexpr unsigned Count = COUNT, Threads = 128, Bins = 1 << 14;

struct Pool {
  /// Room for 4 * Count words.
  unsigned *Data;
  /// The first Bins are zero, and the next say where each bin starts.
  unsigned *Counters;
  /// It points to Data.
  unsigned **Indirect;
};

__device__ unsigned item() {
  return (RIGHT ? gridDim.x - 1 - blockIdx.x : blockIdx.x) * Threads + threadIdx.x;
}
__device__ unsigned hashed(unsigned Item) { return Item * 2654435761u >> 7; }
template <typename Real> __device__ Real rounded(Real Value) {
  return RIGHT ? Value * Real(1.0000002) : Value;
}

// Queues.

__global__ void words(Pool P) {
  const unsigned I = item();
  P.Data[atomicAdd(P.Counters, 1)] = I % 3 + (WRONG && I == 5);
}

__global__ void bytes(Pool P) {
  const unsigned I = item();
  reinterpret_cast<char *>(P.Data)[1 + atomicAdd(P.Counters, 1)] =
      hashed(I) + (WRONG && I == 5);
}

__global__ void longs(Pool P) {
  const unsigned I = item();
  reinterpret_cast<size_t *>(P.Data)[atomicAdd(P.Counters, 1)] =
      size_t(I ^ WRONG) << 32 | I;
}

struct Hit {
  unsigned Item;
  float Distance;
  short Side;
};

__global__ void structs(Pool P) {
  const unsigned I = item();
  Hit &New = reinterpret_cast<Hit *>(P.Data)[atomicAdd(P.Counters, 1)];
  New.Item = I, New.Distance = (I ^ WRONG) * 0.5f, New.Side = I % 2;
}

__global__ void columns(Pool P) {
  const unsigned I = item(), Slot = atomicAdd(P.Counters, 1);
  P.Data[Slot] = I, P.Data[Count + Slot] = hashed(I ^ WRONG);
}

__global__ void table(Pool P) {
  const unsigned I = item(), Lane = threadIdx.x % 32, IsKept = hashed(I / 64 + I % 32) % 3;
  const unsigned Kept = __ballot_sync(~0u, IsKept), Rows = gridDim.x * Threads;
  unsigned Slot = Lane == 0 ? atomicAdd(P.Counters, __popc(Kept)) : 0;
  Slot = __shfl_sync(~0u, Slot, 0) + __popc(Kept & ((1u << Lane) - 1));
  if (IsKept)
    P.Data[Slot] = I % 64, P.Data[Rows + Slot] = 64 + (I + WRONG * 32) % 64;
}

__global__ void twoQueues(Pool P) {
  const unsigned I = item();
  if (I % 2 == WRONG)
    P.Data[atomicAdd(P.Counters, 1)] = I;
  else
    P.Data[Count / 2 + atomicAdd(P.Counters + 1, 1)] = I;
}

__global__ void bins(Pool P) {
  const unsigned I = item();
  P.Data[atomicAdd(P.Counters + Bins + I % Bins, 1)] = I ^ (WRONG && I < 2);
}

__global__ void byBlock(Pool P) {
  __shared__ unsigned Taken, Base;
  const unsigned I = item(), IsKept = hashed(I) % 3;
  Taken = 0;
  __syncthreads();
  const unsigned Rank = IsKept ? atomicAdd(&Taken, 1) : 0;
  __syncthreads();
  if (threadIdx.x == 0)
    Base = atomicAdd(P.Counters, Taken);
  __syncthreads();
  if (IsKept)
    reinterpret_cast<uint2 *>(P.Data)[Base + Rank] = {I, I + WRONG};
}

__global__ void byWarp(Pool P) {
  const unsigned I = item(), Lane = threadIdx.x % 32, IsKept = hashed(I) % 3;
  const unsigned Kept = __ballot_sync(~0u, IsKept);
  unsigned Base = Lane == 0 ? atomicAdd(P.Counters, __popc(Kept)) : 0;
  Base = __shfl_sync(~0u, Base, 0);
  if (IsKept)
    P.Data[Base + __popc(Kept & ((1u << Lane) - 1))] = I + WRONG;
}

__global__ void ragged(Pool P) {
  const unsigned I = item(), Length = hashed(I) % 4;
  unsigned *Start = P.Data + atomicAdd(P.Counters, Length);
  for (unsigned J = 0; J < Length; ++J)
    Start[J] = 4 * I + J + (WRONG && J == 2);
}

__device__ unsigned Listed[Count], ListedCount;

__global__ void inVariable(Pool) {
  const unsigned I = item();
  Listed[atomicAdd(&ListedCount, 1)] = I + (WRONG && I == 5);
}

__global__ void besideOthers(Pool P) {
  const unsigned I = item();
  P.Data[I] = 20000000 + I + WRONG;
  P.Data[Count + atomicAdd(P.Counters, 1)] = I;
  atomicAdd(reinterpret_cast<float *>(P.Data) + 2 * Count + I % 1000,
            hashed(I) * 0.37f);
}

// Kernels that vary in other ways, or look as if they might.

__global__ void besideSums(Pool P) {
  const unsigned I = item();
  float2 *Pairs = reinterpret_cast<float2 *>(P.Data);
  Pairs[I].x = (I + 1) * (WRONG ? 1.0000002f : 1.0f);
  atomicAdd(&Pairs[I % 1000].y, hashed(I) * 0.37f);
}

__global__ void stolen(Pool P) {
  const unsigned I = atomicAdd(P.Counters, 1);
  P.Data[I] = I ^ WRONG;
}

__global__ void chained(Pool P) { P.Data[item()] = atomicExch(P.Counters, item()); }

__global__ void idle(Pool P) {
  if (P.Counters[0])
    P.Data[item()] = 1;
}

// Integers beside floats, for --tolerance.

__global__ void integers(Pool P) {
  const unsigned I = item();
  P.Data[I] = 20000000 + I + 100 * WRONG;
  reinterpret_cast<float *>(P.Data)[Count + I] = rounded(I * 0.37f);
}

__global__ void interleaved(Pool P) {
  const unsigned I = item();
  reinterpret_cast<float4 *>(*P.Indirect)[I] = {
      rounded(I * 0.37f), 0, rounded(sqrtf(I)),
      __uint_as_float(0x40000000 + I + WRONG)};
}

__global__ void tagged(Pool P) {
  const unsigned I = item();
  P.Data[I] = hashed(I) % 2 ? __float_as_uint(rounded(I * 0.37f))
                            : 0x40000000 + I + WRONG;
}

__device__ double Grown[Count];

__global__ void doubles(Pool P) {
  const unsigned I = item();
  Grown[I] = exp(rounded(I * 1.0 / Count));
  reinterpret_cast<size_t *>(P.Data)[I] = (1ull << 62) + I + WRONG;
}

__global__ void fill(Pool P) {
  for (unsigned Bin = 0; Bin < Bins; ++Bin)
    P.Counters[Bins + Bin] = Bin * (Count / Bins);
  *P.Indirect = P.Data;
}

int main(int, char **Argv) {
  constexpr size_t Bytes = 4 * (4 * size_t(Count) + 2 * Bins + 2);
  Pool P;
  cudaMalloc(&P.Data, Bytes), cudaMemset(P.Data, 0, Bytes);
  P.Counters = P.Data + 4 * Count;
  P.Indirect = reinterpret_cast<unsigned **>(P.Counters + 2 * Bins);
  fill<<<1, 1>>>(P);
#define RUN(Kernel)                                                            \
  if (!std::strcmp(Argv[1], #Kernel))                                          \
    Kernel<<<Count / Threads, Threads>>>(P);
  RUN(words) RUN(bytes) RUN(longs) RUN(structs) RUN(columns) RUN(table) RUN(twoQueues)
  RUN(bins) RUN(byBlock) RUN(byWarp) RUN(ragged) RUN(inVariable)
  RUN(besideOthers) RUN(besideSums) RUN(stolen) RUN(chained) RUN(idle)
  RUN(integers) RUN(interleaved) RUN(tagged) RUN(doubles)
  return cudaDeviceSynchronize();
}
