// Tunes several kernels at once, and makes one patch of their winners.
#ifndef REGOPT_TUNE_TUNING_H
#define REGOPT_TUNE_TUNING_H

#include "Tune/KernelTuner.h"
#include "Tune/Rebuild.h"

namespace regopt::tune {

struct KernelOutcome {
  const Assignment &Task;
  /// Null for one with no source, and for one that got no time.
  std::unique_ptr<KernelTuner> Tuner;
  /// Why it has no verdict, or empty.
  std::string WhyNot;
  /// Why its winner is not in the patch after all, or empty.
  std::string WhyDropped;
  /// See PatchPart.
  bool MustMatch = false;

  bool hasVerdict() const { return WhyNot.empty(); }
  bool isInPatch() const {
    return hasVerdict() && WhyDropped.empty() &&
           Tuner->finding().Result.changesSource();
  }
};

class Tuning {
public:
  /// All three must outlive it. Inputs is empty when there is no profile.
  Tuning(llvm::ArrayRef<Assignment> Tasks,
         llvm::ArrayRef<profile::Profile> Inputs, const TuneOptions &Options);

  /// A kernel that fails does not stop the others. After Ctrl-C there is no
  /// proof.
  llvm::Error run();

  llvm::ArrayRef<KernelOutcome> kernels() const { return Kernels; }
  llvm::ArrayRef<profile::Profile> inputs() const { return Inputs; }
  search::Patch patch() const;
  const std::optional<Proof> &proof() const { return Proven; }
  /// The error that ended the proof, or empty.
  const std::string &whyUnproven() const { return WhyUnproven; }
  /// By Ctrl-C, or by the time limit.
  bool wasCutShort() const;
  bool wasInterrupted() const { return WasInterrupted; }

private:
  std::vector<KernelOutcome *> parts();
  void search();
  void dropConflicts();
  llvm::Error prove();

  const llvm::ArrayRef<profile::Profile> Inputs;
  const TuneOptions &Options;
  std::vector<KernelOutcome> Kernels;
  std::optional<Proof> Proven;
  std::string WhyUnproven;
  bool WasInterrupted = false, RanOutOfTime = false;
};

} // namespace regopt::tune

#endif
