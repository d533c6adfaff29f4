// What the profiles of all inputs say together: which kernels take the time,
// and which of their launches stand for the rest.
#ifndef REGOPT_TUNE_HOTKERNELS_H
#define REGOPT_TUNE_HOTKERNELS_H

#include "Profile/Profile.h"
#include "Search/WeightedJudge.h"

namespace regopt::tune {

struct HotKernel {
  std::string Symbol;
  unsigned Registers = 0;
  /// Of the GPU time, as a mean over the inputs.
  double Share = 0;
  /// Some of each input that runs it, the heaviest first.
  std::vector<search::WeightedLaunch> Launches;
  /// Of all its launches; that of the heaviest first.
  std::vector<Geometry> Sizes;
  /// Over all inputs.
  SteadyArguments Arguments;
};

/// Every kernel that was launched, the largest share first.
std::vector<HotKernel> rankKernels(llvm::ArrayRef<profile::Profile> Inputs);

/// What a search could gain, to compare kernels by. Few registers and no local
/// memory leave a directive little to do.
double promiseOf(double Share, unsigned Registers, bool UsesLocalMemory);

} // namespace regopt::tune

#endif
