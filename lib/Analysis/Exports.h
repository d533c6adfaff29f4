// The functions that the device link shares with other files, under -rdc.
#ifndef REGOPT_ANALYSIS_EXPORTS_H
#define REGOPT_ANALYSIS_EXPORTS_H

#include "Analysis/Marks.h"

namespace regopt {

/// What these statements of F declare that other files may have too.
ExportedFunction::Declared
sharedLocalsIn(const clang::FunctionDecl &F,
               llvm::ArrayRef<const clang::Stmt *> Nodes);

/// Fills Out.Exports with those that reach a mark, and withholds the marks of
/// those that the unit's Restraints name.
void describeExports(ParsedUnit &Whole, const Marks &Marked, Facts &Out);

} // namespace regopt

#endif
