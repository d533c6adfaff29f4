// Puts the rewritten text into a compile that is about to begin.
#ifndef REGOPT_PLUGIN_SUBSTITUTION_H
#define REGOPT_PLUGIN_SUBSTITUTION_H

#include "Model/Diagnostic.h"

namespace clang {
class CompilerInstance;
} // namespace clang

namespace regopt {

/// Rewrites the compile's files for its pass and reports what is wrong with the
/// directives. Call it before the main file is entered. Returns the errors of a
/// parse that failed: Clang is about to find those itself, so they are worth
/// showing only if it does not.
Diagnostics substituteRewrittenFiles(clang::CompilerInstance &Compiler);

/// In a device pass, writes the main file as rewritten for nvcc and the pass's
/// target. `%a` in Pattern stands for that target.
void writeSourceForNvcc(clang::CompilerInstance &Compiler, std::string Pattern);

/// Through Clang's engine, so that its flags for diagnostics hold.
void report(clang::CompilerInstance &Compiler, const Diagnostics &Diags);

} // namespace regopt

#endif
