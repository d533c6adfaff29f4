// The user's program as a rig for the search. After a fault or a hang, which
// spoil its GPU context, it is started again.
#ifndef REGOPT_REPLAY_PROGRAMRIG_H
#define REGOPT_REPLAY_PROGRAMRIG_H

#include "Replay/Program.h"
#include "Search/Measurer.h"

namespace regopt::replay {

class ProgramRig : public search::Rig {
public:
  explicit ProgramRig(ProgramSpec Spec) : Spec(std::move(Spec)) {}

  /// Runs the program up to the launch. Call it first.
  llvm::Expected<StoppedLaunch> start();

  llvm::Expected<search::Run> check(const search::Binary *Code) override;
  llvm::Expected<search::Run> time(const search::Binary &Code) override;
  void reserve() override { Lock.holdAlone(); }
  void release() override { Lock.release(); }

private:
  /// The answer to `Verb ID`, with Code loaded first if need be.
  llvm::Expected<Message> request(const char *Verb, const search::Binary *Code);

  const ProgramSpec Spec;
  GpuLock Lock;
  std::optional<StoppedLaunch> First;
  std::unique_ptr<Program> Running;
  /// The ids in the running program, by file.
  std::map<std::string, std::string> Loaded;
  /// The longest that a check of the program's own kernel has taken.
  double OwnSeconds = 0;
};

} // namespace regopt::replay

#endif
