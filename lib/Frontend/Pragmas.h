// How the parse treats pragmas that are no directives.
#ifndef REGOPT_FRONTEND_PRAGMAS_H
#define REGOPT_FRONTEND_PRAGMAS_H

#include "Emit/Edit.h"
#include "llvm/ADT/StringRef.h"

namespace clang {
class Preprocessor;
} // namespace clang

namespace regopt {

/// Makes PP read `#define M #pragma text` as `#define M _Pragma("text")`. nvcc
/// preprocesses before it parses, and CUTLASS unrolls its loops that way.
void acceptPragmaMacros(clang::Preprocessor &PP);

/// Makes PP discard the pragmas that could only fail the parse: those about
/// diagnostics, and in nvcc's dialect all that do not bear on the code's
/// meaning.
void discardPragmas(clang::Preprocessor &PP, Dialect Language);

/// In `PPCallbacks::PragmaDirective`, the pragma's words on its first line.
llvm::StringRef restOfPragma(const clang::Preprocessor &PP);

} // namespace regopt

#endif
