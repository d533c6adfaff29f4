// What the launcher has to know of a command, whichever compiler it runs.
#ifndef REGOPT_LAUNCHER_COMPILECOMMAND_H
#define REGOPT_LAUNCHER_COMPILECOMMAND_H

#include "Toolchain/Job.h"

namespace regopt {

struct CompileCommand {
  /// The command as the user gave it.
  ProcessSpec Plain;
  Words Outputs;
  /// The CUDA sources, absolute.
  Words Sources;
  std::function<llvm::Expected<std::vector<Job>>()> Plan;
  /// A cache or a wrapper stands in front. It may hand the work to a server,
  /// which outlives us and which we cannot stop.
  bool IsCached = false;
  /// It goes on to run the program, whose failure is no reason to delete it.
  bool RunsProgram = false;
  bool OnlyPreprocesses = false;
  bool StopsAtPtx = false;
  bool ShowsPtxasInfo = false;
  bool HidesWarnings = false;
  bool WarningsAreErrors = false;
};

/// Argv is `[LAUNCHER...] COMPILER ARGS...`. Thread-safe.
llvm::Expected<CompileCommand> describeCommand(const Words &Argv,
                                               const std::string &Directory);

} // namespace regopt

#endif
