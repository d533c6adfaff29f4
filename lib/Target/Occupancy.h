// How many blocks of a launch an SM holds, and what would let it hold more.
#ifndef REGOPT_TARGET_OCCUPANCY_H
#define REGOPT_TARGET_OCCUPANCY_H

#include "Target/Gpu.h"

#include <vector>

namespace regopt {

struct Launch {
  unsigned Registers = 0;
  /// At least 1.
  unsigned Threads = 0;
  /// Static and dynamic together, less what the driver reserves.
  unsigned SharedBytes = 0;
  unsigned Barriers = 1;
};

enum class Limit { Warps, Blocks, Registers, SharedMemory, Barriers };

/// "warps", "blocks", "registers", "shared_memory" or "barriers".
llvm::StringRef limitName(Limit Resource);

struct Occupancy {
  /// 0 when the launch fails.
  unsigned Blocks = 0;
  unsigned Warps = 0;
  unsigned MaxWarps = 0;
  /// Each resource that allows no more blocks; never empty. The SM's own slots
  /// come first, since nothing is gained by saving the others then.
  std::vector<Limit> Limits;

  double fraction() const { return static_cast<double>(Warps) / MaxWarps; }
  Limit limitedBy() const { return Limits.front(); }
};

/// NVIDIA's calculation, for a kernel that opts in to all the shared memory it
/// needs. None when the cuda_occupancy.h of the build does not know the GPU.
std::optional<Occupancy> computeOccupancy(const Gpu &G, const Launch &L);

/// The most that a thread and a block may use for more blocks to fit. What need
/// not shrink keeps its value.
struct OccupancyStep {
  unsigned Registers = 0;
  unsigned SharedBytes = 0;
  Occupancy Result;
};

/// None when fewer registers and less shared memory would gain nothing.
std::optional<OccupancyStep> nextOccupancyStep(const Gpu &G, const Launch &L);

/// The largest block that launches with L's registers and shared memory, or 0.
unsigned largestBlock(const Gpu &G, Launch L);
/// A block size, up to After's, of which an SM holds fewer with After's figures
/// than with Before's, with DynamicBytes more or without; or 0.
unsigned blockWithLessRoom(const Gpu &G, const Launch &Before,
                           const Launch &After, unsigned DynamicBytes);
/// The block size with the most resident warps, the nearest to 256 threads
/// among equals; 0 when none launches.
unsigned bestBlock(const Gpu &G, Launch L);
/// The most shared memory that one block can opt in to.
unsigned maxSharedBytesPerBlock(const Gpu &G);

} // namespace regopt

#endif
