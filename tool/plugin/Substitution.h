// Puts the rewritten text into a compile that is about to begin.
#ifndef REGOPT_PLUGIN_SUBSTITUTION_H
#define REGOPT_PLUGIN_SUBSTITUTION_H

#include "Compile.h"

namespace regopt {

/// Rewrites the compile's files for its pass, and reports what is wrong with
/// the directives and their budgets. Call it before the main file is entered.
/// Returns the errors of a parse or a trial compile that failed: Clang is about
/// to find those itself, so they are worth showing only if it does not.
Diagnostics substituteRewrittenFiles(clang::CompilerInstance &Compiler,
                                     const Words &PtxasFlags);

} // namespace regopt

#endif
