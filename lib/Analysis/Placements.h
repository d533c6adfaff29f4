// The variable under a `place` directive, and its uses.
#ifndef REGOPT_ANALYSIS_PLACEMENTS_H
#define REGOPT_ANALYSIS_PLACEMENTS_H

#include "Analysis/Blocks.h"

namespace regopt {

/// Next is the statement after the directive, or null. Fills Mark.Variable and
/// returns the variable, or fills Mark.Problems.
const Local *describePlacement(const FunctionModel &Model, const Jumps &Flow,
                               const BlockEntry *Next, MarkFacts &Mark);

} // namespace regopt

#endif
