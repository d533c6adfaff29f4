#include "Tune/HotKernels.h"

#include "Binary/Symbols.h"
#include "Search/Ordering.h"
#include "llvm/ADT/STLExtras.h"

#include <cmath>

using namespace llvm;
using regopt::search::WeightedLaunch;

namespace regopt::tune {

/// How many doublings lie between them.
static double octaves(double A, double B) { return std::abs(std::log2(A / B)); }

static bool areAlike(const WeightedLaunch &A, const WeightedLaunch &B) {
  return A.Size.threads() == B.Size.threads() &&
         A.Size.SharedBytes == B.Size.SharedBytes &&
         octaves(A.Size.blocks(), B.Size.blocks()) <= 2 &&
         octaves(A.Milliseconds, B.Milliseconds) <= 2;
}

/// Each costs a run of the program, so they are few. The others add their share
/// to the one that is nearest in time.
static std::vector<WeightedLaunch>
chooseLaunches(const profile::Profile &Input,
               const profile::KernelTime &Kernel) {
  constexpr size_t Most = 3;
  constexpr double LeastOfKernel = 0.05, LeastOfInput = 0.005;
  const double Total = Input.milliseconds();
  std::vector<WeightedLaunch> Kinds;
  for (const profile::LaunchGroup &Group : Kernel.Groups) {
    const WeightedLaunch New{Input.Command, Group.Typical, Group.Size,
                             Group.Milliseconds / Total,
                             Group.Milliseconds / Group.Launches};
    const auto Like =
        find_if(Kinds, [&](const auto &Old) { return areAlike(Old, New); });
    if (Like == Kinds.end())
      Kinds.push_back(New);
    else
      Like->Share += New.Share;
  }
  search::sortByFalling(Kinds, std::mem_fn(&WeightedLaunch::Share));

  const double Least =
      std::max(LeastOfKernel * Kernel.milliseconds() / Total, LeastOfInput);
  std::vector<WeightedLaunch> Chosen;
  for (const WeightedLaunch &Kind : Kinds)
    if (Chosen.empty() || (Chosen.size() < Most && Kind.Share >= Least))
      Chosen.push_back(Kind);
    else
      std::ranges::min_element(Chosen, {}, [&](const WeightedLaunch &Each) {
        return octaves(Each.Milliseconds, Kind.Milliseconds);
      })->Share += Kind.Share;
  return Chosen;
}

std::vector<HotKernel> rankKernels(ArrayRef<profile::Profile> Inputs) {
  std::map<std::tuple<std::string, unsigned, unsigned>, HotKernel> ByBuild;
  for (const profile::Profile &Input : Inputs)
    for (const profile::KernelTime &Each : Input.Kernels) {
      if (Each.Groups.empty())
        continue;
      HotKernel &Kernel = ByBuild[{demangledSignature(Each.Symbol),
                                   Each.Registers, Each.StaticSharedBytes}];
      Kernel.Symbol = Each.Symbol;
      Kernel.Registers = Each.Registers;
      Kernel.Arguments.add(Each.Arguments);
      Kernel.Share +=
          Each.milliseconds() / Input.milliseconds() / Inputs.size();
      append_range(Kernel.Launches, chooseLaunches(Input, Each));
      for (const profile::LaunchGroup &Group : Each.Groups)
        Kernel.Sizes.push_back(Group.Size);
    }

  std::vector<HotKernel> Ranked;
  for (HotKernel &Kernel : make_second_range(ByBuild)) {
    // Between inputs that spend alike, the longer launch is timed more finely.
    search::sortByFalling(Kernel.Launches, [](const WeightedLaunch &Each) {
      return Each.Share * std::sqrt(std::sqrt(Each.Milliseconds));
    });
    Kernel.Sizes.insert(Kernel.Sizes.begin(), Kernel.Launches.front().Size);
    Ranked.push_back(std::move(Kernel));
  }
  search::sortByFalling(Ranked, std::mem_fn(&HotKernel::Share));
  return Ranked;
}

double promiseOf(double Share, unsigned Registers, bool UsesLocalMemory) {
  // Up to this many cost no occupancy.
  constexpr unsigned Free = 32;
  return Share * (UsesLocalMemory || Registers > 2 * Free ? 1
                  : Registers > Free                      ? 0.5
                                                          : 0.2);
}

} // namespace regopt::tune
