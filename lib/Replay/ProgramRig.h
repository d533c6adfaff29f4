// The user's program as a rig for the search. After a fault or a hang, which
// spoil its GPU context, it is started again.
#ifndef REGOPT_REPLAY_PROGRAMRIG_H
#define REGOPT_REPLAY_PROGRAMRIG_H

#include "Replay/ProgramPool.h"
#include "Search/Measurer.h"

namespace regopt::replay {

class ProgramRig : public search::Rig {
public:
  /// MakeProbe is called at most once, when the bits first differ.
  using ProbeMaker = std::function<llvm::Expected<search::Binary>()>;
  /// Pool must outlive it.
  ProgramRig(ProgramPool &Pool, ProgramSpec Spec, ProbeMaker MakeProbe)
      : Pool(Pool), Spec(std::move(Spec)), MakeProbe(std::move(MakeProbe)) {}
  ~ProgramRig() override { Pool.end(Running); }

  /// Runs the program up to the launch. Call it first.
  llvm::Expected<StoppedLaunch> start();

  /// How long that took.
  double startSeconds() const { return StartSeconds; }

  /// A DerivedLaunches::Asker.
  std::optional<search::ChosenLaunch> launchFor(const search::Binary &Code);

  /// Whether the probe shows that the launch stores anything at all.
  llvm::Expected<bool> storesAnything();
  /// Why the probe was needed and could not run, or empty.
  const std::string &probeFailure() const { return ProbeFailure; }

  llvm::Expected<search::Run> check(const search::Binary *Code,
                                    double Tolerance) override;
  llvm::Expected<search::Run> time(const search::Binary &Code) override;
  bool isRunning() const override { return Running != nullptr; }
  void reserve() override { Pool.reserve(); }
  void release() override { Pool.release(); }

private:
  /// Puts the id of Code, which is loaded first if need be, after the verb.
  llvm::Expected<Message> request(Message Request, const search::Binary *Code,
                                  double TimeoutSeconds);
  /// The probe's answer. When that is not `ok`, all is compared bit for bit.
  llvm::Expected<Message> survey();
  double patienceFor(const search::Binary *Code) const;

  ProgramPool &Pool;
  const ProgramSpec Spec;
  const ProbeMaker MakeProbe;
  std::optional<search::Binary> Probe;
  std::string ProbeFailure;
  std::optional<StoppedLaunch> First;
  ProgramPool::Slot Running;
  /// The ids in the running program, by file and launch.
  std::map<std::pair<std::string, Geometry>, std::string> Loaded;
  /// How long the program first took to get to the launch.
  double StartSeconds = 0;
  /// How long the first check of the program's own kernel took.
  double OwnSeconds = 0;
};

} // namespace regopt::replay

#endif
