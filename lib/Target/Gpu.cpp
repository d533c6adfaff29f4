#include "Target/Gpu.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace regopt {

constexpr unsigned KiB = 1024;

ArrayRef<Gpu> knownGpus() {
  static constexpr Gpu Table[] = {
      {50, 2048, 32, 64 * KiB, 0},
      {52, 2048, 32, 96 * KiB, 0},
      {53, 2048, 32, 64 * KiB, 0, RegistersPerSm / 2},
      {60, 2048, 32, 64 * KiB, 0},
      {61, 2048, 32, 96 * KiB, 0},
      {62, 2048, 32, 64 * KiB, 0, RegistersPerSm / 2},
      {70, 2048, 32, 96 * KiB, 0},
      {72, 2048, 32, 96 * KiB, 0},
      {75, 1024, 16, 64 * KiB, 0},
      {80, 2048, 32, 164 * KiB, KiB},
      {86, 1536, 16, 100 * KiB, KiB},
      {87, 1536, 16, 164 * KiB, KiB},
      {88, 1536, 16, 100 * KiB, KiB},
      {89, 1536, 24, 100 * KiB, KiB},
      {90, 2048, 32, 228 * KiB, KiB},
      {100, 2048, 32, 228 * KiB, KiB},
      {101, 1536, 24, 228 * KiB, KiB},
      {103, 2048, 32, 228 * KiB, KiB},
      {110, 1536, 24, 228 * KiB, KiB},
      {120, 1536, 24, 100 * KiB, KiB},
      {121, 1536, 24, 100 * KiB, KiB}};
  return Table;
}

const Gpu *findGpu(Arch Target) {
  ArrayRef<Gpu> All = knownGpus();
  const Gpu *Found =
      find_if(All, [&](const Gpu &G) { return G.Target == Target; });
  return Found == All.end() ? nullptr : Found;
}

std::optional<Arch> parseArch(StringRef Name) {
  Arch Target = 0;
  if (!(Name.consume_front("sm_") || Name.consume_front("compute_")) ||
      Name.consumeInteger(10, Target) || !Target ||
      !(Name.empty() || Name == "a" || Name == "f"))
    return std::nullopt;
  return Target;
}

std::string archName(Arch Target) { return "sm_" + std::to_string(Target); }

std::vector<Arch> laterInFamily(Arch Target) {
  // CUDA 12's name for sm_110, which is a family by itself.
  constexpr Arch Apart = 101;
  std::vector<Arch> Later;
  for (const Gpu &G : knownGpus())
    if (G.Target > Target && G.Target / 10 == Target / 10 && Target != Apart &&
        G.Target != Apart)
      Later.push_back(G.Target);
  return Later;
}

static unsigned warpsIn(unsigned Threads) {
  return divideCeil(Threads, WarpSize);
}

unsigned registersForBlocks(unsigned Threads, unsigned Blocks) {
  // Each quarter of the SM has its own register file and hands out eight
  // registers a thread at a time.
  constexpr unsigned Quarters = 4, Granule = 8;
  unsigned Warps = alignTo(warpsIn(Threads) * Blocks, Quarters);
  return std::min<unsigned>(
      alignDown(RegistersPerSm / (Warps * WarpSize), Granule),
      MaxRegistersPerThread);
}

unsigned registersForBlocks(Arch Target, unsigned Threads, unsigned Blocks) {
  if (const Gpu *G = findGpu(Target))
    Blocks = std::max(Blocks, RegistersPerSm / G->RegistersPerBlock);
  return registersForBlocks(Threads, Blocks);
}

unsigned maxResidentBlocks(const Gpu &G, unsigned Threads) {
  return std::min(G.MaxBlocksPerSm,
                  G.MaxThreadsPerSm / WarpSize / warpsIn(Threads));
}

unsigned maxResidentBlocks(ArrayRef<Gpu> Gpus, unsigned Threads) {
  unsigned Most = std::numeric_limits<unsigned>::max();
  for (const Gpu &G : Gpus)
    Most = std::min(Most, maxResidentBlocks(G, Threads));
  return Most;
}

std::optional<unsigned> blocksForRegisters(const Gpu &G, unsigned Threads,
                                           unsigned Registers) {
  for (unsigned Blocks = 1; Blocks <= maxResidentBlocks(G, Threads); ++Blocks)
    if (registersForBlocks(G.Target, Threads, Blocks) <= Registers)
      return Blocks;
  return std::nullopt;
}

unsigned blocksForOccupancy(const Gpu &G, unsigned Threads, unsigned Percent) {
  return divideCeil(G.MaxThreadsPerSm / WarpSize * Percent,
                    100 * warpsIn(Threads));
}

} // namespace regopt
