// Gives the kernels of a report advice that has been compiled and found to
// help.
#ifndef REGOPT_ADVICE_ADVICE_H
#define REGOPT_ADVICE_ADVICE_H

#include "Report/Report.h"
#include "Search/KernelFile.h"

namespace regopt {

/// Chosen has indices into Found.Kernels, which have their findings. Rewrites
/// has the rewrite of each of Jobs, with outlines. Prints nothing.
void advise(Report &Found, llvm::ArrayRef<size_t> Chosen,
            llvm::ArrayRef<Job> Jobs, llvm::ArrayRef<RewriteResult> Rewrites,
            search::Request Asked);

} // namespace regopt

#endif
