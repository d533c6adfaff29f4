#include "Target/Occupancy.h"

#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <cstdlib>
#include <cuda_occupancy.h>

using namespace llvm;

namespace regopt {

StringRef limitName(Limit Resource) {
  switch (Resource) {
  case Limit::Warps:
    return "warps";
  case Limit::Blocks:
    return "blocks";
  case Limit::Registers:
    return "registers";
  case Limit::SharedMemory:
    return "shared_memory";
  case Limit::Barriers:
    return "barriers";
  }
  llvm_unreachable("all limits are named");
}

unsigned maxSharedBytesPerBlock(const Gpu &G) {
  constexpr Arch FirstWithOptIn = 70;
  return G.Target < FirstWithOptIn ? MaxStaticSharedBytes
                                   : G.SharedBytesPerSm - G.ReservedSharedBytes;
}

static cudaOccDeviceProp describe(const Gpu &G) {
  cudaOccDeviceProp Device;
  Device.computeMajor = G.Target / 10;
  Device.computeMinor = G.Target % 10;
  Device.maxThreadsPerBlock = MaxThreadsPerBlock;
  Device.maxThreadsPerMultiprocessor = G.MaxThreadsPerSm;
  Device.regsPerBlock = G.RegistersPerBlock;
  Device.regsPerMultiprocessor = RegistersPerSm;
  Device.warpSize = WarpSize;
  Device.sharedMemPerBlock = MaxStaticSharedBytes;
  Device.sharedMemPerMultiprocessor = G.SharedBytesPerSm;
  Device.numSms = 1;
  Device.sharedMemPerBlockOptin = maxSharedBytesPerBlock(G);
  Device.reservedSharedMemPerBlock = G.ReservedSharedBytes;
  return Device;
}

std::optional<Occupancy> computeOccupancy(const Gpu &G, const Launch &L) {
  // NVIDIA's header computes in `int`, so anything past a limit is brought down
  // to just past it.
  unsigned Threads = std::min(L.Threads, MaxThreadsPerBlock + 1);
  unsigned Shared = std::min(L.SharedBytes, G.SharedBytesPerSm + 1);
  cudaOccDeviceProp Device = describe(G);
  cudaOccFuncAttributes Kernel;
  Kernel.maxThreadsPerBlock = MaxThreadsPerBlock;
  Kernel.numRegs = std::min(L.Registers, 2 * MaxRegistersPerThread);
  Kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  Kernel.maxDynamicSharedSizeBytes = maxSharedBytesPerBlock(G);
  Kernel.numBlockBarriers = L.Barriers;
  cudaOccDeviceState State;
  cudaOccResult Answer;
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&Answer, &Device, &Kernel, &State,
                                              Threads,
                                              Shared) != CUDA_OCC_SUCCESS)
    return std::nullopt;

  Occupancy Result;
  Result.Blocks = Answer.activeBlocksPerMultiprocessor;
  Result.Warps = Result.Blocks * ((Threads + WarpSize - 1) / WarpSize);
  Result.MaxWarps = G.MaxThreadsPerSm / WarpSize;
  constexpr std::pair<unsigned, Limit> Factors[] = {
      {OCC_LIMIT_WARPS, Limit::Warps},
      {OCC_LIMIT_BLOCKS, Limit::Blocks},
      {OCC_LIMIT_REGISTERS, Limit::Registers},
      {OCC_LIMIT_SHARED_MEMORY, Limit::SharedMemory},
      {OCC_LIMIT_BARRIERS, Limit::Barriers}};
  for (auto [Bit, Resource] : Factors)
    if (Answer.limitingFactors & Bit)
      Result.Limits.push_back(Resource);
  if (Result.Limits.empty())
    return std::nullopt;
  return Result;
}

static unsigned blocksOf(const Gpu &G, const Launch &L) {
  std::optional<Occupancy> Result = computeOccupancy(G, L);
  return Result ? Result->Blocks : 0;
}

/// The largest value of Field, up to the one it has, at which Blocks fit.
static unsigned mostThatFits(const Gpu &G, Launch L, unsigned Launch::*Field,
                             unsigned Blocks) {
  unsigned Low = 0, High = L.*Field;
  while (Low < High) {
    L.*Field = High - (High - Low) / 2;
    if (blocksOf(G, L) >= Blocks)
      Low = L.*Field;
    else
      High = L.*Field - 1;
  }
  return Low;
}

std::optional<OccupancyStep> nextOccupancyStep(const Gpu &G, const Launch &L) {
  unsigned Wanted = blocksOf(G, L) + 1;
  if (blocksOf(G, {0, L.Threads, 0, L.Barriers}) < Wanted)
    return std::nullopt;
  Launch Next = L;
  Next.Registers = mostThatFits(G, {L.Registers, L.Threads, 0, L.Barriers},
                                &Launch::Registers, Wanted);
  Next.SharedBytes = mostThatFits(G, {0, L.Threads, L.SharedBytes, L.Barriers},
                                  &Launch::SharedBytes, Wanted);
  return OccupancyStep{Next.Registers, Next.SharedBytes,
                       *computeOccupancy(G, Next)};
}

unsigned largestBlock(const Gpu &G, Launch L) {
  L.Threads = MaxThreadsPerBlock;
  while (L.Threads && !blocksOf(G, L))
    L.Threads -= WarpSize;
  return L.Threads;
}

unsigned blockWithLessRoom(const Gpu &G, const Launch &Before,
                           const Launch &After, unsigned DynamicBytes) {
  for (unsigned Block = alignTo(After.Threads, WarpSize); Block;
       Block -= WarpSize)
    for (unsigned Bytes : {0U, DynamicBytes}) {
      auto BlocksOf = [&](const Launch &L) {
        return blocksOf(
            G, {L.Registers, Block, L.SharedBytes + Bytes, L.Barriers});
      };
      if (BlocksOf(After) < BlocksOf(Before))
        return Block;
    }
  return 0;
}

unsigned bestBlock(const Gpu &G, Launch L) {
  auto Distance = [](int Threads) { return std::abs(Threads - 256); };
  unsigned Best = 0, BestResident = 0;
  for (L.Threads = WarpSize; L.Threads <= MaxThreadsPerBlock;
       L.Threads += WarpSize) {
    unsigned Resident = blocksOf(G, L) * L.Threads;
    if (Resident > BestResident || (Resident && Resident == BestResident &&
                                    Distance(L.Threads) < Distance(Best))) {
      Best = L.Threads;
      BestResident = Resident;
    }
  }
  return Best;
}

} // namespace regopt
