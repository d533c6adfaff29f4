// The limits of each GPU, and the arithmetic between blocks and registers.
#ifndef REGOPT_TARGET_GPU_H
#define REGOPT_TARGET_GPU_H

#include "Model/Unit.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace regopt {

constexpr unsigned WarpSize = 32;
constexpr unsigned MaxThreadsPerBlock = 1024;
constexpr unsigned MaxRegistersPerThread = 255;
/// ptxas raises a lower cap to this.
constexpr unsigned MinRegisterCap = 24;
constexpr unsigned RegistersPerSm = 65536;
constexpr unsigned MaxStaticSharedBytes = 48 * 1024;

struct Gpu {
  Arch Target;
  unsigned MaxThreadsPerSm;
  unsigned MaxBlocksPerSm;
  unsigned SharedBytesPerSm;
  /// What the driver keeps for itself in each block.
  unsigned ReservedSharedBytes;
  unsigned RegistersPerBlock = RegistersPerSm;
};

/// In ascending order.
llvm::ArrayRef<Gpu> knownGpus();
/// Null for a target that is not in the table.
const Gpu *findGpu(Arch Target);

/// Reads "sm_90", "sm_90a", "sm_100f" or "compute_90".
std::optional<Arch> parseArch(llvm::StringRef Name);
std::string archName(Arch Target);
/// The GPUs after Target that run code built for its family, as in "sm_100f".
std::vector<Arch> laterInFamily(Arch Target);

/// The cap that `__launch_bounds__(Threads, Blocks)` puts on each thread.
unsigned registersForBlocks(Arch Target, unsigned Threads, unsigned Blocks);
/// The same where one block may have all of an SM's registers, as it may from
/// sm_70 on. No GPU allows more.
unsigned registersForBlocks(unsigned Threads, unsigned Blocks);
/// The most blocks that an SM holds, leaving registers and memory aside. ptxas
/// ignores launch bounds that ask for more.
unsigned maxResidentBlocks(const Gpu &G, unsigned Threads);
/// The most that each of Gpus holds; no limit when there is none.
unsigned maxResidentBlocks(llvm::ArrayRef<Gpu> Gpus, unsigned Threads);
/// The fewest blocks whose launch bounds hold a thread to Registers, or none
/// when the SM cannot hold that many.
std::optional<unsigned> blocksForRegisters(const Gpu &G, unsigned Threads,
                                           unsigned Registers);
/// The fewest blocks that fill Percent of the SM's warps. May exceed
/// maxResidentBlocks.
unsigned blocksForOccupancy(const Gpu &G, unsigned Threads, unsigned Percent);

} // namespace regopt

#endif
