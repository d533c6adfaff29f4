// Where and how a kernel template gets bounds for some of its instantiations.
#ifndef REGOPT_ANALYSIS_KERNELHEADS_H
#define REGOPT_ANALYSIS_KERNELHEADS_H

#include "Analysis/ParsedUnit.h"

namespace regopt {

/// Anchor is the first token of the user's that calls for those bounds. A
/// template in another header is declared again before it, so that a library's
/// files need no edit. Clang ignores such a declaration, and gets the edit.
KernelHead describeHead(const clang::FunctionDecl &Written,
                        const SourcePos &AttributeAt,
                        std::optional<TokenIndex> Anchor, ParsedUnit &Whole);

/// The definition. Clang ignores its attributes in an instantiation that is
/// used before it, so there it is the template's first declaration.
const clang::FunctionDecl *
takerOfAttributes(const clang::FunctionDecl &Written);

/// A number for a place, which stays the same when its folder moves.
unsigned idOf(const SourcePos &Where);

} // namespace regopt

#endif
