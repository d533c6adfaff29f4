// The replay's own device code.
#include "Difference.h"
#include "Replay/PageError.h"

using namespace regopt::replay;

/// Each warp takes whole pages.
extern "C" __global__ void compare(const char *Expected, const char *Actual,
                                   size_t Bytes, int WantError,
                                   Difference *Result) {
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
    // No later page can make an infinite error worse.
    if (WantError && Lane == 0 && !isinf(Own.Error))
      Own.Error = fmax(Own.Error, pageError(Want, Got, Size));
  }

  if (Lane != 0 || !Own.Bytes)
    return;
  atomicAdd(&Result->Bytes, Own.Bytes);
  atomicMin(&Result->Begin, Own.Begin);
  atomicMax(&Result->End, Own.End);
  // Doubles that are not negative are ordered as their bits are.
  atomicMax(reinterpret_cast<long long *>(&Result->Error),
            __double_as_longlong(Own.Error));
}

/// Keeps the GPU busy while the host queues what is to be timed, so that the
/// time holds none of the host's.
extern "C" __global__ void linger(long long Cycles) {
  for (long long Start = clock64(); clock64() - Start < Cycles;) {
  }
}
