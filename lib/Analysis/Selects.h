// Decides how each use of a `place(registers)` array gets a constant index: by
// unrolling loops, or by selects.
#ifndef REGOPT_ANALYSIS_SELECTS_H
#define REGOPT_ANALYSIS_SELECTS_H

#include "Analysis/PlacedUses.h"

namespace regopt {

/// Fills the Uses and LoopsToUnroll of the last of Mark.Variables, and
/// Mark.Problems.
void chooseSelects(const FunctionModel &Model, const Local &Array,
                   const PlacedUses &Uses, MarkFacts &Mark);

} // namespace regopt

#endif
