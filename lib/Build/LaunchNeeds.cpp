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

/// ptxas refuses `spill(shared)` in a kernel that reads dynamic shared memory,
/// but cannot know of one that is only given some.
static bool maySpillIntoLaunch(const KernelSummary &K, unsigned StaticBytes) {
  const SeenLaunches &Seen = K.Launches.InFile.Seen;
  return K.SpillTo == Spill::Shared && StaticBytes &&
         (Seen.UnreadOptIn || K.Launches.HasUnreadSharedSize ||
          StaticBytes + Seen.DynamicSharedBytes > MaxStaticSharedBytes);
}

bool mayOutgrowLaunch(const KernelSummary &K) {
  return K.FileHasDirectives &&
         (mayOutgrowBlock(K) || mayOutgrowGrid(K) ||
          maySpillIntoLaunch(K, MaxStaticSharedBytes) ||
          (K.AddedSharedBytes && (K.Launches.InFile.Seen.DynamicSharedBytes ||
                                  K.Launches.IsCooperative)));
}

void checkSharedMemory(const KernelSummary &K, const KernelName &Name,
                       const Gpu &Card, const KernelResources &Made,
                       Diagnostics &Diags) {
  if (maySpillIntoLaunch(K, Made.SharedBytes)) {
    Diags
        .error(
            K.SpillWhere,
            formatv("with 'spill(shared)', '{}' has {} bytes of static shared "
                    "memory on {}, which may leave no room for its dynamic "
                    "shared memory",
                    Name.Label, Made.SharedBytes, Made.TargetName))
        .advise("remove 'spill(shared)', or give the kernel less, and state "
                "that with 'dynamic_shared(BYTES)'");
    return;
  }
  // ptxas drops what is never used.
  const unsigned Added = std::min(K.AddedSharedBytes, Made.SharedBytes),
                 Own = Made.SharedBytes - Added;
  const SeenLaunches &Seen = K.Launches.InFile.Seen;
  auto Refuse = [&](unsigned Dynamic, const std::string &Why,
                    StringRef Remedy) {
    Diags
        .error(
            Name.Where,
            formatv(
                "a launch of '{}' would fail on {}: its {} bytes of dynamic "
                "shared memory, {} of static and {} from 'place(shared)' and "
                "'park' {}",
                Name.Label, Made.TargetName, Dynamic, Own, Added, Why))
        .advise(Remedy);
  };
  // A size that fits the limit only without the directives, or 0.
  auto CrowdedOut = [&](std::optional<unsigned> Size, unsigned Limit) {
    const unsigned Room = Limit - std::min(Limit, Own),
                   Bytes = Size.value_or(std::min(
                       K.Launches.StatedSharedBytes.value_or(0), Room));
    return Bytes <= Room && Bytes + Added > Room ? Bytes : 0;
  };
  const unsigned Most = maxSharedBytesPerBlock(Card);
  for (const auto &[Size, IsOptedIn] : Seen.Requests) {
    if (const unsigned Bytes =
            IsOptedIn ? 0 : CrowdedOut(Size, MaxStaticSharedBytes))
      return Refuse(
          Bytes, formatv("exceed {}", MaxStaticSharedBytes),
          "keep less in shared memory, or make the kernel 'static' and launch "
          "it by name, just after a 'cudaFuncSetAttribute'");
    if (const unsigned Bytes = CrowdedOut(Size, Most))
      return Refuse(Bytes, formatv("exceed {}", Most),
                    "keep less in shared memory");
  }

  auto HoldsBlocks = [&](unsigned Static) {
    const std::optional<Occupancy> Fit = computeOccupancy(
        Card, {Made.Registers, *K.Threads,
               SaturatingAdd(Static, Seen.DynamicSharedBytes), Made.Barriers});
    return !Fit || Fit->Blocks >= *K.MinBlocks;
  };
  if (K.Launches.IsCooperative && K.MinBlocks &&
      !HoldsBlocks(Made.SharedBytes) && HoldsBlocks(Own))
    Refuse(Seen.DynamicSharedBytes,
           formatv("leave an SM no room for {} blocks", *K.MinBlocks),
           "a cooperative launch needs all its blocks to fit");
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
