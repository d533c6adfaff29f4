// One compiler command with the directives in force: rewrite, compile, check
// the budgets.
#ifndef REGOPT_TOOL_LAUNCHER_H
#define REGOPT_TOOL_LAUNCHER_H

#include "Toolchain/Database.h"

namespace regopt {

/// These return the compiler's status, or ExitFailure for a fault of regopt's
/// finding. A run that fails leaves none of its outputs. Thread-safe.
int launchNvcc(const NvccCommand &Command, llvm::raw_ostream &Out,
               llvm::raw_ostream &Err);
int launchEntry(const DatabaseEntry &Entry, llvm::raw_ostream &Out,
                llvm::raw_ostream &Err);

} // namespace regopt

#endif
