// Kernels: their directives and attributes, and the regions that they reach.
#ifndef REGOPT_ANALYSIS_KERNELS_H
#define REGOPT_ANALYSIS_KERNELS_H

#include "Analysis/Marks.h"

namespace regopt {

/// Fills Out.Kernels and Out.KernelSites.
void describeKernels(ParsedUnit &Whole, const Marks &Marked, Facts &Out);

/// Qualified, with template arguments.
std::string displayName(const clang::NamedDecl &D);
/// Empty for a template itself.
std::string mangledName(const clang::FunctionDecl &F);
/// The definition as it is written: a template's for its instantiations.
const clang::FunctionDecl &writtenDefinition(const clang::FunctionDecl &F);

/// The first token of its definition, attributes and template heads included.
TokenIndex startOfDeclaration(const clang::FunctionDecl &F,
                              const Recording &Tokens);

} // namespace regopt

#endif
