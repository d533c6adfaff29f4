// nvcc takes a `__restrict__` pointer and one that was made from it for
// unrelated as soon as it loses track of how the second was made: through a
// boundary, a call's result or shared memory. This finds the variables to which
// none of that may happen.
#ifndef REGOPT_ANALYSIS_RESTRICTS_H
#define REGOPT_ANALYSIS_RESTRICTS_H

#include "Analysis/ParsedUnit.h"

namespace regopt {

/// Whether L may lead into memory that is written through a `__restrict__`
/// pointer, in its function or in a caller. Being the only way there is no
/// help: L's values before and after a boundary are two pointers to nvcc.
bool isEntangled(const FunctionModel &In, const Local &L);
/// Whether L is a reference or a pointer to something that may be such a
/// variable.
bool refersToEntangled(const FunctionModel &In, const Local &L);
/// The same for `this`.
bool isThisEntangled(const FunctionModel &In);

constexpr llvm::StringLiteral EntangledReason =
    "nvcc would forget that it comes from a '__restrict__' pointer";

} // namespace regopt

#endif
