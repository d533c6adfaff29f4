// Compiles jobs for the figures that RegisterGrowth.h compares.
#ifndef REGOPT_BUILD_GROWTHTRIAL_H
#define REGOPT_BUILD_GROWTHTRIAL_H

#include "Build/Builder.h"
#include "Build/RegisterGrowth.h"

namespace regopt {

/// Searches those of Exports that are for the target's pass. Directed gives J's
/// machine code with its directives, and Plain has J without them.
void findGrowthOfExports(llvm::ArrayRef<ExportedFunction> Exports, const Job &J,
                         const CodeTarget &Target,
                         llvm::function_ref<llvm::Expected<Build>()> Directed,
                         Builder &Plain, Growth &Found);

/// Checks a rewrite of Jobs on all their targets. Unless there is an error,
/// Rewritten is then restrained. Log is what a compile of Rewritten printed as
/// it succeeded, if there was one; it mostly spares a trial.
Growth restrainGrowth(llvm::ArrayRef<Job> Jobs, RewriteResult &Rewritten,
                      const RewriteOptions &Options, llvm::StringRef Log = "",
                      unsigned Threads = 1);

} // namespace regopt

#endif
