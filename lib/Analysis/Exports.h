// The functions that the device link shares with other files, under -rdc.
#ifndef REGOPT_ANALYSIS_EXPORTS_H
#define REGOPT_ANALYSIS_EXPORTS_H

#include "Analysis/Marks.h"

namespace regopt {

/// It is inline or an instantiation, or is declared in such a function.
bool isInOtherFilesToo(const clang::FunctionDecl &F);
/// What these statements declare that a symbol can name.
ExportedFunction::Declared localsIn(llvm::ArrayRef<const clang::Stmt *> Nodes);

/// Fills Out.Exports with those that reach a mark, and withholds the marks of
/// those that the unit's Restraints name.
void describeExports(ParsedUnit &Whole, const Marks &Marked, Facts &Out);

} // namespace regopt

#endif
