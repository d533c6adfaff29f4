// Judges candidates on one launch of the user's program, which it starts when
// it is first needed.
#ifndef REGOPT_TUNE_LAUNCHJUDGE_H
#define REGOPT_TUNE_LAUNCHJUDGE_H

#include "Replay/ProgramRig.h"

namespace regopt::tune {

/// What the judges of one kernel's launches have in common.
struct JudgingRules {
  const Gpu *Card = nullptr;
  search::Binary Original;
  double Tolerance = 0;
  /// See Measurer.
  bool IsVouchedFor = false;
  std::function<double()> SecondsLeft;
  /// See DerivedLaunches.
  bool SizeMatters = false;
};

class LaunchJudge : public search::Judge {
public:
  /// Rules must outlive it, and be filled in before it judges.
  LaunchJudge(replay::ProgramPool &Pool, replay::ProgramSpec Spec,
              replay::ProgramRig::ProbeMaker MakeProbe, JudgingRules &Rules)
      : Replay(Pool, std::move(Spec), std::move(MakeProbe)), Rules(Rules) {}

  /// Runs the program up to the launch, unless that is done.
  llvm::Expected<replay::StoppedLaunch> start();
  replay::ProgramRig &rig() { return Replay; }

  llvm::Error judge(llvm::ArrayRef<search::Trial *> Trials,
                    search::Care Effort) override;
  /// Where results were not compared as usual.
  void addWarnings(llvm::StringRef Label, Diagnostics &Warnings) const;

private:
  replay::ProgramRig Replay;
  JudgingRules &Rules;
  std::optional<replay::StoppedLaunch> Launch;
  std::optional<search::DerivedLaunches> Derived;
  std::optional<search::Measurer> Referee;
};

} // namespace regopt::tune

#endif
