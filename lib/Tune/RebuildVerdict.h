// From the runs of the original and the rebuilt program to the parts of the
// patch that do not hold.
#ifndef REGOPT_TUNE_REBUILDVERDICT_H
#define REGOPT_TUNE_REBUILDVERDICT_H

#include "Tune/Rebuild.h"

#include <set>

namespace regopt::tune {

struct Work {
  double Milliseconds = 0;
  uint64_t Launches = 0;
};

struct KernelRun : Work {
  /// Registers and static shared bytes.
  std::set<std::pair<unsigned, unsigned>> Figures;
  std::map<Geometry, Work> BySize;
};

/// By demangled signature, since some symbols change with each build.
using KernelRuns = std::map<std::string, KernelRun>;

KernelRuns kernelsOf(const profile::Profile &Run);

/// The runs of one input by one program.
struct Runs {
  std::vector<KernelRuns> Profiled;
  /// Under the profiler, and without it.
  std::vector<double> ProfiledSeconds, PlainSeconds;
};

struct InputRuns {
  std::string Command;
  /// From the profile that the search started from.
  KernelRuns Reference;
  /// Runs are stopped after that long. 0 lets them end.
  double CutSeconds = 0;
  Runs Before, After;
};

struct TunedKernel {
  std::string Signature;
  bool IsDemanded = false;
};

/// For each kernel, why its part has to go, or empty. Where only an input's
/// total is worse, the likeliest part is named, or with BlameAll all that the
/// input launches.
std::vector<std::string> judge(llvm::ArrayRef<InputRuns> Inputs,
                               llvm::ArrayRef<TunedKernel> Tuned,
                               bool BlameAll);

InputProof proofOf(const InputRuns &Input, llvm::ArrayRef<TunedKernel> Tuned);

} // namespace regopt::tune

#endif
