// Checks budgets from inside Clang. Its driver runs ptxas after the plugin has
// finished, so the plugin compiles the pass once more and asks ptxas itself.
#ifndef REGOPT_PLUGIN_TRIALCOMPILE_H
#define REGOPT_PLUGIN_TRIALCOMPILE_H

#include "Compile.h"

namespace regopt {

/// Compiles only in a device pass that leads to code, and only for what ptxas
/// does not enforce: a `spill` clause, a placement, a capped `call` region, or
/// a launch that may meet more registers. PtxasFlags follow those that the
/// driver derives. It is an error when Clang cannot compile the rewritten text.
/// Rewritten is replaced if it has to be restrained for the sake of a launch.
llvm::Expected<Diagnostics>
checkInTrialCompile(clang::CompilerInstance &Compiler, RewriteResult &Rewritten,
                    const Words &PtxasFlags);

} // namespace regopt

#endif
