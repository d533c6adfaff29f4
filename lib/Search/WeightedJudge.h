// Judges candidates on several launches of the kernel, from several inputs.
#ifndef REGOPT_SEARCH_WEIGHTEDJUDGE_H
#define REGOPT_SEARCH_WEIGHTEDJUDGE_H

#include "Search/Trial.h"

namespace regopt::search {

/// One launch, which stands for those like it in a run of one input.
struct WeightedLaunch {
  std::string Command;
  /// Among the kernel's launches, from 1.
  uint64_t Number = 1;
  Geometry Size;
  /// What those launches take of the input's GPU time. One with none serves
  /// only to check the results of the finalists.
  double Share = 1;
  /// What one of them takes in the program, or 0.
  double Milliseconds = 0;
};

/// What a build saves of the GPU time of that input, as a share. Both trials
/// were timed on all of Launches.
Timing savingOn(llvm::StringRef Command,
                llvm::ArrayRef<WeightedLaunch> Launches, const Trial &Original,
                const Trial &Other);

/// A cost is the original's time on the first launch, times the mean ratio of
/// times by the launches' shares. So each input counts alike, however long.
class WeightedJudge : public Judge {
public:
  /// One of Judges for each of Launches, the heaviest first. MayBeSlower keeps
  /// those that slow an input, for an original that is over its budget.
  WeightedJudge(std::vector<WeightedLaunch> Launches,
                std::vector<Judge *> Judges, Trial Original, bool MayBeSlower);

  llvm::Error judge(llvm::ArrayRef<Trial *> Trials, Care Effort) override;

private:
  /// Takes from Open those that fail or stay unjudged.
  llvm::Error judgeOn(size_t Launch, std::vector<Trial *> &Open, Care Effort);
  void total(Trial &Each, Care Effort) const;

  const std::vector<WeightedLaunch> Launches;
  const std::vector<Judge *> Judges;
  /// With its times on each launch, 0 until known.
  Trial Original;
  const bool MayBeSlower;
};

} // namespace regopt::search

#endif
