// The `kernel` directives and the attributes that ask for a budget.
#ifndef REGOPT_ANALYSIS_KERNELHINTS_H
#define REGOPT_ANALYSIS_KERNELHINTS_H

#include "Analysis/ParsedUnit.h"

namespace regopt {

/// The `kernel` directives on any declaration of F, and those that start the
/// body of a lambda or of an `operator()`.
std::vector<const RecordedDirective *>
kernelDirectives(const clang::FunctionDecl &F, const Recording &Tokens);

/// Those directives and F's own attributes, in source order, with the values
/// that they have in this instantiation.
std::vector<KernelHint> hintsOn(const clang::FunctionDecl &F, ParsedUnit &Whole,
                                Diagnostics &Diags);

} // namespace regopt

#endif
