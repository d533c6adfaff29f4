// One compiler command with the directives in force: rewrite, compile, check
// the budgets.
#ifndef REGOPT_LAUNCHER_LAUNCHER_H
#define REGOPT_LAUNCHER_LAUNCHER_H

#include "Launcher/CompileCommand.h"

namespace regopt {

/// Returns the compiler's status, or ExitFailure for a fault of regopt's
/// finding. A run that fails leaves none of its outputs. Thread-safe.
int launch(llvm::Expected<CompileCommand> What, llvm::raw_ostream &Out,
           llvm::raw_ostream &Err);

/// The same for the command that this process was started with, and with its
/// standard streams. Argv is `[LAUNCHER...] COMPILER ARGS...`.
int launchCompiler(const Words &Argv);
/// Argv is as NvccCommand::parse takes it.
int launchNvcc(llvm::ArrayRef<std::string> Argv);

} // namespace regopt

#endif
