// Runs the inputs of a program, as often and for as long as the time allows.
#ifndef REGOPT_TUNE_REBUILDTURNS_H
#define REGOPT_TUNE_REBUILDTURNS_H

#include "Tune/RebuildVerdict.h"

namespace regopt::tune {

constexpr unsigned FewestTurns = 2, UsualTurns = 3, MostTurns = 9;

struct TurnPlan {
  unsigned Turns = FewestTurns;
  /// Each input also runs without the profiler, for its wall time.
  bool HasPlainRuns = false;
  double SecondsEach = 0;
};

/// Runs a shell command. Gives how it failed, with the end of its output, or
/// nothing. Ctrl-C is an error.
llvm::Expected<std::string> runCommand(const std::string &Command,
                                       double TimeoutSeconds,
                                       Progress *Shown = nullptr);

/// Its functions give how an input failed, or nothing. One that failed before
/// the patch may go on failing.
class InputRunner {
public:
  explicit InputRunner(const RebuildSpec &Spec);

  /// Cuts the longest inputs short, until the fewest turns fit.
  void fitInto(double Seconds);
  /// For the runs that follow those of start.
  TurnPlan plan(double Seconds) const;

  /// Gives each run the time to compile the program itself.
  void allowBuilds() { MayBuild = true; }

  /// Forgets all runs, and runs the rebuilt program once on each input.
  llvm::Expected<std::string> start();
  /// Runs each input where that side has fewer runs than Turns.
  llvm::Expected<std::string> catchUp(bool Original, unsigned Turns,
                                      const TurnPlan &Plan);
  void forget(bool Original);

  llvm::ArrayRef<InputRuns> inputs() const { return Inputs; }
  /// Of the runs that start made.
  llvm::ArrayRef<profile::Profile> firstProfiles() const { return First; }

private:
  double secondsOf(size_t Input) const;
  double patienceFor(size_t Input) const;
  llvm::Expected<profile::Profile> record(size_t Input);
  std::string add(size_t Input, Runs &Side, const profile::Profile &Run);

  const RebuildSpec &Spec;
  std::vector<InputRuns> Inputs;
  std::vector<profile::Profile> First;
  bool MayBuild = false;
};

} // namespace regopt::tune

#endif
