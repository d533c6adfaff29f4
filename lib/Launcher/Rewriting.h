// What a command gives a rewrite, and what it tells the user of it.
#ifndef REGOPT_LAUNCHER_REWRITING_H
#define REGOPT_LAUNCHER_REWRITING_H

#include "Model/Rewrite.h"
#include "Support/Failure.h"
#include "Toolchain/Job.h"

namespace regopt {

/// Options with ResourceDir filled in.
RewriteOptions defaultRewriteOptions();

/// Prints the diagnostics of a rewrite of Jobs. Where Clang could not parse the
/// code, prints nvcc's own errors instead if it has any. Returns ExitSuccess,
/// ExitFailure or, for those errors, nvcc's status.
int reportRewrite(const RewriteResult &Result, llvm::ArrayRef<Job> Jobs,
                  llvm::raw_ostream &OS = llvm::errs());

} // namespace regopt

#endif
