// Tunes one kernel on its launches, from the source to the verdict.
#ifndef REGOPT_TUNE_KERNELTUNER_H
#define REGOPT_TUNE_KERNELTUNER_H

#include "Search/Journal.h"
#include "Search/Patch.h"
#include "Tune/Assignments.h"
#include "Tune/LaunchJudge.h"
#include "Tune/Recognizer.h"
#include "Tune/Schedule.h"

namespace regopt::tune {

/// What is the same for all kernels.
struct TuneOptions {
  const search::Request &Asked;
  const Deadline &Time;
  Progress &Shown;
  std::string Cupti;
  /// 0 where no profile has shown it.
  Arch Card = 0;
  /// The symbols of all kernels that the inputs launch.
  Words Launched;
  /// The executables and libraries that they load.
  std::set<std::string> Binaries;
  double Tolerance = 0;
  bool WithSuggest = false;
  /// As the options spell them.
  Words RivalFlags, RivalCubins;
  /// Empty for no proof.
  std::string BuildCommand;
  /// What that took before the search.
  double BuildSeconds = 0;
  bool InPlace = false;
};

class KernelTuner {
public:
  using Reporter = std::function<void(unsigned Tried, double Speed)>;

  /// Task has a file. It and Options must outlive this.
  KernelTuner(const Assignment &Task, const TuneOptions &Options);

  /// The programs that it starts have ended when it returns.
  llvm::Error run(replay::ProgramPool &Pool, Schedule::Seat &Seat,
                  const Reporter &OnProgress);
  const Diagnostics &warnings() const { return Warnings; }

  /// The rest is for after a run that succeeded.
  search::Finding finding() const { return {*Kernel, *Candidates, Result}; }
  search::CandidateCompiler &compiler() { return *Candidates; }
  llvm::ArrayRef<search::WeightedLaunch> launches() const { return Launches; }
  const replay::StoppedLaunch &firstLaunch() const { return First; }
  bool isVouchedFor() const { return Wanted.vouches(); }
  const search::Journal &journal() const { return *Measured; }

private:
  LaunchJudge &addJudge(replay::ProgramPool &Pool,
                        const search::WeightedLaunch &Launch);
  llvm::Error prepare(replay::ProgramPool &Pool);
  llvm::Error refuseSharedText() const;
  llvm::Error refuseUntimedCopy() const;
  llvm::Error describe(llvm::ArrayRef<Geometry> Seen);
  llvm::Error makeResultsVisible(replay::ProgramPool &Pool);
  llvm::Expected<std::vector<search::Rival>> gatherRivals();
  double raceSeconds();
  std::string conditions() const;
  llvm::Error search(Schedule::Seat &Seat, const Reporter &OnProgress);

  const Assignment &Task;
  const TuneOptions &Options;
  /// For what a search cannot do without.
  const Deadline Latest;
  Diagnostics Warnings;
  Recognizer Wanted;
  std::optional<search::Subject> Kernel;
  std::optional<search::CandidateCompiler> Candidates;
  search::Trial Original;
  std::vector<search::WeightedLaunch> Launches;
  replay::StoppedLaunch First;
  JudgingRules Rules;
  /// One for each of Launches.
  std::deque<LaunchJudge> Judges;
  std::optional<search::WeightedJudge> Weighted;
  std::optional<search::Journal> Measured;
  search::Verdict Result;
};

} // namespace regopt::tune

#endif
