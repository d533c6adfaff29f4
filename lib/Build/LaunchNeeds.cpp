#include "Build/LaunchNeeds.h"

#include "Target/Occupancy.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace regopt {

/// A cap on the kernel itself is its author's choice of a register count.
static bool hasOwnBudget(const KernelSummary &K) {
  return K.Cap && !K.Cap->FromRegion;
}

/// The largest block that the kernel has to allow, as far as it did before.
static unsigned blockToKeep(const KernelSummary &K) {
  return K.Launches.hasUnreadBlock() && !hasOwnBudget(K)
             ? K.Threads.value_or(MaxThreadsPerBlock)
             : K.Launches.InFile.Seen.Threads;
}

static bool mayOutgrowBlock(const KernelSummary &K) {
  const unsigned Block = blockToKeep(K);
  return !K.Threads && Block &&
         registersForBlocks(Block, 1) <
             (K.Cap ? K.Cap->Registers : MaxRegistersPerThread);
}

static bool mayOutgrowGrid(const KernelSummary &K) {
  return K.Launches.IsCooperative && !hasOwnBudget(K);
}

static unsigned dynamicBytesOf(const KernelSummary &K) {
  const SeenLaunches &Seen = K.Launches.InFile.Seen;
  return std::max(Seen.OptedInBytes.value_or(0), Seen.DynamicSharedBytes);
}

/// The most dynamic shared memory of a launch that may have the default limit.
static unsigned bytesWithoutOptIn(const KernelSummary &K) {
  const SeenLaunches &Seen = K.Launches.InFile.Seen;
  return std::min(dynamicBytesOf(K),
                  K.Launches.StatedSharedBytes && !Seen.OptedInBytes
                      ? ~0U
                      : Seen.BytesWithoutOptIn);
}

bool mayOutgrowLaunch(const KernelSummary &K) {
  return K.FileHasDirectives &&
         (mayOutgrowBlock(K) || mayOutgrowGrid(K) ||
          (K.AddedSharedBytes &&
           (dynamicBytesOf(K) || K.Launches.IsCooperative)));
}

void checkSharedMemory(const KernelSummary &K, const KernelName &Name,
                       const Gpu &Card, const KernelResources &Made,
                       Diagnostics &Diags) {
  // ptxas drops what is never used.
  const unsigned Added = std::min(K.AddedSharedBytes, Made.SharedBytes),
                 Own = Made.SharedBytes - Added;
  const unsigned Plain =
      std::min(bytesWithoutOptIn(K),
               MaxStaticSharedBytes - std::min(MaxStaticSharedBytes, Own));
  const bool OptsIn =
      !Plain || Plain + Made.SharedBytes <= MaxStaticSharedBytes;
  const unsigned Limit =
      OptsIn ? maxSharedBytesPerBlock(Card) : MaxStaticSharedBytes;
  // Of a range, the largest launch that works without directives counts.
  const unsigned Dynamic = std::min(dynamicBytesOf(K),
                                    !OptsIn || K.Launches.StatedSharedBytes
                                        ? Limit - std::min(Limit, Own)
                                        : ~0U),
                 Total = SaturatingAdd(Made.SharedBytes, Dynamic);
  auto Refuse = [&](const std::string &Why) -> Diagnostic & {
    return Diags.error(
        Name.Where,
        formatv("a launch of '{}' would fail on {}: its {} bytes of dynamic "
                "shared memory, {} of static and {} from 'place(shared)' and "
                "'park' {}",
                Name.Label, Made.TargetName, Dynamic, Own, Added, Why));
  };
  auto HoldsBlocks = [&](unsigned Bytes) {
    const std::optional<Occupancy> Fit = computeOccupancy(
        Card, {Made.Registers, *K.Threads, Bytes, Made.Barriers});
    return !Fit || Fit->Blocks >= *K.MinBlocks;
  };
  if (Dynamic && Total > Limit && Total - Added <= Limit)
    Refuse(formatv("exceed {}", Limit))
        .advise(
            OptsIn
                ? "keep less in shared memory"
                : "keep less in shared memory, or call 'cudaFuncSetAttribute' "
                  "before each launch, in the same function");
  else if (K.Launches.IsCooperative && K.MinBlocks && !HoldsBlocks(Total) &&
           HoldsBlocks(Total - Added))
    Refuse(formatv("leave an SM no room for {} blocks", *K.MinBlocks))
        .advise("a cooperative launch needs all its blocks to fit");
}

BlockNeed blockNeedOf(const KernelSummary &K) {
  return {mayOutgrowBlock(K) ? blockToKeep(K) : 0, K.LaterRegisters};
}

bool hasGrown(unsigned Old, unsigned Now) {
  // A thread gets its registers in steps of this size.
  constexpr unsigned Step = 8;
  return Now > Old + Step;
}

bool mayFailBlock(const Gpu &Card, unsigned Registers, BlockNeed Need) {
  // Of 164 kernels, one needed more than 1.5 times its registers on
  // sm_75 when its PTX was assembled for sm_80, sm_90, sm_100 or sm_120.
  const unsigned Later = std::min(Registers * 3 / 2, Need.LaterRegisters);
  return largestBlock(Card, {std::max(Registers, Later)}) < Need.Threads;
}

std::optional<Loss> lossOfBlock(BlockNeed Need, const Gpu &Card,
                                StringRef TargetName, unsigned Old,
                                unsigned Now) {
  const unsigned Kept = std::min(largestBlock(Card, {Old}), Need.Threads),
                 Fits = largestBlock(Card, {Now});
  std::string Why;
  if (Fits < Kept)
    Why = formatv("too many for a launch with more than {} threads", Fits);
  else if (hasGrown(Old, Now) &&
           mayFailBlock(Card, Now, {Kept, Need.LaterRegisters}))
    Why = formatv("and a later GPU that compiles the PTX may need too many for "
                  "a launch with {} threads",
                  Kept);
  else
    return std::nullopt;
  return Loss{formatv("it would use {} registers on {} in place of {}, {}", Now,
                      TargetName, Old, Why),
              "state the largest block with '#pragma regopt kernel threads(N)'",
              registersForBlocks(Kept, 1), /*IsPrecaution=*/Fits >= Kept};
}

static std::optional<Loss> lossOfGrid(const KernelSummary &K, const Gpu &Card,
                                      const KernelResources &Old,
                                      const KernelResources &Now) {
  auto BlockLostWith = [&](unsigned Registers) {
    return blockWithLessRoom(
        Card, {Old.Registers, 0, Old.SharedBytes, Old.Barriers},
        {Registers, blockToKeep(K), Now.SharedBytes, Now.Barriers},
        K.Launches.InFile.Seen.DynamicSharedBytes);
  };
  const unsigned Block = BlockLostWith(Now.Registers);
  if (!Block)
    return std::nullopt;
  unsigned Cap = Now.Registers;
  while (Cap && BlockLostWith(Cap))
    --Cap;
  return Loss{formatv("an SM of {} would hold fewer blocks of {} threads, and "
                      "a cooperative launch needs all its blocks to fit",
                      Now.TargetName, Block),
              "say how many blocks an SM has to hold with '#pragma regopt "
              "kernel threads(N) blocks(N)'",
              Cap};
}

bool mayHaveLoss(const KernelSummary &K, const Gpu &Card,
                 const KernelResources &Now) {
  return mayOutgrowGrid(K) || mayFailBlock(Card, Now.Registers, blockNeedOf(K));
}

std::optional<Loss> findLoss(const KernelSummary &K, const Gpu &Card,
                             const KernelResources &Old,
                             const KernelResources &Now) {
  if (mayOutgrowGrid(K))
    if (std::optional<Loss> Lost = lossOfGrid(K, Card, Old, Now))
      return Lost;
  return lossOfBlock(blockNeedOf(K), Card, Now.TargetName, Old.Registers,
                     Now.Registers);
}

} // namespace regopt
