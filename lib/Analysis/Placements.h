// The variables under a `place` directive, and their uses.
#ifndef REGOPT_ANALYSIS_PLACEMENTS_H
#define REGOPT_ANALYSIS_PLACEMENTS_H

#include "Analysis/Legality.h"

namespace regopt {

/// Next is the statement after the directive, or null. Fills Mark.Variables and
/// Mark.Problems, and returns the variables that can be placed.
llvm::SmallVector<const Local *, 1>
describePlacements(const FunctionModel &Model, const Legality &Legal,
                   const BlockEntry *Next, MarkFacts &Mark);

} // namespace regopt

#endif
