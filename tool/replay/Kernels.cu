// The replay's own device code.
#include "Difference.h"
#include "Replay/Forgiving.h"

using namespace regopt::replay;

/// Each warp takes whole pages.
extern "C" __global__ void compare(const char *Expected, const char *Actual,
                                   size_t Bytes, Difference *Result) {
  const unsigned Lane = threadIdx.x % 32;
  const size_t Warp = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  const size_t Warps = gridDim.x * blockDim.x / 32;
  const bool Aligned = (size_t(Expected) | size_t(Actual)) % 4 == 0;

  Difference Own;
  for (size_t At = Warp * PageBytes; At < Bytes; At += Warps * PageBytes) {
    const char *Want = Expected + At, *Got = Actual + At;
    const unsigned Size = min(size_t(PageBytes), Bytes - At);
    const unsigned Words = Aligned ? Size / 4 : 0;
    unsigned Differing = 0;
    for (unsigned I = Lane; I < Words; I += 32)
      Differing += __popc(__vcmpne4(reinterpret_cast<const int *>(Want)[I],
                                    reinterpret_cast<const int *>(Got)[I])) /
                   8;
    for (unsigned I = Words * 4 + Lane; I < Size; I += 32)
      Differing += Want[I] != Got[I];
    if (!__any_sync(~0U, Differing))
      continue;
    for (unsigned Step = 16; Step; Step /= 2)
      Differing += __shfl_xor_sync(~0U, Differing, Step);
    Own.Bytes += Differing;
    Own.Begin = min(Own.Begin, static_cast<unsigned long long>(At));
    Own.End = At + Size;
  }

  if (Lane != 0 || !Own.Bytes)
    return;
  atomicAdd(&Result->Bytes, Own.Bytes);
  atomicMin(&Result->Begin, Own.Begin);
  atomicMax(&Result->End, Own.End);
}

template <typename Action> __device__ void forEach(size_t Count, Action Visit) {
  for (size_t I = blockIdx.x * blockDim.x + threadIdx.x; I < Count;
       I += gridDim.x * blockDim.x)
    Visit(I);
}

extern "C" __global__ void forgiveNumbers(Window In, const double *Allowed,
                                          double *Worst) {
  forEach(In.Words, [&](size_t Word) {
    const double Error = forgiveNumber(In, Word, Allowed);
    double *Known = &Worst[In.Marks[Word] >> ContentBits];
    // Doubles that are not negative are ordered as their bits are.
    if (Error > 0 && Error > __ldcg(Known))
      atomicMax(reinterpret_cast<long long *>(Known),
                __double_as_longlong(Error));
  });
}

extern "C" __global__ void tallyQueue(const Cell *Cells, size_t Count,
                                      Tally *Sum) {
  Tally Own;
  forEach(Count, [&](size_t I) { tallyItem(Cells, Count, I, Own); });
  if (!Own.Moved)
    return;
  atomicAdd(&Sum->Imbalance, Own.Imbalance);
  atomicAdd(&Sum->Moved, Own.Moved);
}

extern "C" __global__ void forgiveQueue(const Cell *Cells, size_t Count) {
  forEach(Count, [&](size_t I) { forgiveCell(Cells[I]); });
}

extern "C" __global__ void copy(char *To, const char *From, size_t Bytes) {
  const size_t Whole = (size_t(To) | size_t(From)) % 16 ? 0 : Bytes / 16;
  forEach(Whole, [&](size_t I) {
    reinterpret_cast<int4 *>(To)[I] =
        __ldcs(reinterpret_cast<const int4 *>(From) + I);
  });
  forEach(Bytes - 16 * Whole,
          [&](size_t I) { To[16 * Whole + I] = From[16 * Whole + I]; });
}

/// Does what a memset node does.
extern "C" __global__ void fill(char *To, size_t Pitch, unsigned Value,
                                unsigned ValueBytes, size_t Width,
                                size_t Height) {
  const size_t Row = Width * ValueBytes;
  forEach(Row * Height, [&](size_t I) {
    To[I / Row * Pitch + I % Row] = Value >> I % ValueBytes * 8;
  });
}

__device__ int Sink;

extern "C" __global__ void touch(const int4 *From, size_t Count) {
  int Sum = 0;
  forEach(Count, [&](size_t I) { Sum += __ldcg(From + I).x; });
  // The compiler keeps only loads that may matter.
  if (Sum == 1)
    Sink = Sum;
}

/// Keeps the GPU waiting until the host has queued what is to be timed, so that
/// the time holds none of the host's. The driver may wait for the GPU in turn,
/// so there is a limit.
extern "C" __global__ void linger(const volatile unsigned *Queued,
                                  unsigned Turn) {
  constexpr long long MostCycles = 20'000'000;
  if (threadIdx.x == 0)
    for (long long Start = clock64();
         *Queued != Turn && clock64() - Start < MostCycles;) {
    }
}

extern "C" __global__ void nothing() {}
