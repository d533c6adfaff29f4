#include "Search/LaunchCheck.h"

#include "Target/Occupancy.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regopt::search {

static unsigned largestBlockOf(const KernelFigures &Build, const Gpu &Card) {
  return std::min(Build.MaxThreads.value_or(MaxThreadsPerBlock),
                  largestBlock(Card, {Build.Registers}));
}

std::optional<std::string> findBrokenLaunch(const KernelFigures &Before,
                                            const KernelFigures &After,
                                            const FileLaunches &Launches,
                                            const LaunchDemands &Demands,
                                            const Gpu &Card) {
  if (Demands.MovesRegisters && After.Registers != Before.Registers)
    return formatv("'setmaxnreg' counts on {0} registers, and it would get {1}",
                   Before.Registers, After.Registers);

  // With other registers its callees save and spill other values.
  if (Demands.HasOpenStack && (After.Registers != Before.Registers ||
                               After.StackBytes > Before.StackBytes))
    return "it may recurse, and its frames could outgrow the stack";

  const unsigned Threads =
      std::min(largestBlockOf(Before, Card), Launches.Threads.value_or(~0U));
  if (largestBlockOf(After, Card) < Threads)
    return formatv("a block {0} {1} threads, and only {2} would fit",
                   Launches.Threads ? "has" : "may have", Threads,
                   largestBlockOf(After, Card));

  if (After.SharedBytes > Before.SharedBytes && Launches.Seen.UnreadOptIn)
    return "'cudaFuncSetAttribute' may ask for all its shared memory";

  // Past this size a launch works only after the program has opted in to its
  // exact need, which more static memory changes.
  const std::optional<unsigned> &Dynamic = Launches.DynamicSharedBytes;
  if (After.SharedBytes > Before.SharedBytes &&
      (!Dynamic || After.SharedBytes + *Dynamic > MaxStaticSharedBytes))
    return formatv("{0} bytes of static shared memory leave no room for {1}",
                   After.SharedBytes,
                   Dynamic ? formatv("{0} dynamic ones", *Dynamic).str()
                           : "a dynamic part of unknown size");

  // Only the largest launch is known, so all smaller ones are tried.
  auto LaunchOf = [&](const KernelFigures &Build) {
    return Launch{Build.Registers, Threads, Build.SharedBytes, Build.Barriers};
  };
  if (Launches.Cooperative || Demands.SyncsGrid)
    if (const unsigned Block = blockWithLessRoom(
            Card, LaunchOf(Before), LaunchOf(After), Dynamic.value_or(0)))
      return formatv("its grid must be resident at once, and an SM would "
                     "hold fewer blocks of {0} threads",
                     Block);
  return std::nullopt;
}

} // namespace regopt::search
