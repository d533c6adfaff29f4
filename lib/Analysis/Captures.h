// nvcc lays out an extended lambda's captures in the order of their first use,
// once for the host and once for the device. Text that only the device sees
// could change that order, so the lambda starts by naming them all, for both.
// The Clang plugin rewrites each pass by itself, so there the names must give
// just the layout that the lambda has without them.
#ifndef REGOPT_ANALYSIS_CAPTURES_H
#define REGOPT_ANALYSIS_CAPTURES_H

#include "Analysis/ParsedUnit.h"

namespace regopt {

/// Of the extended lambda that is F or holds it. Empty when there is none, or
/// it lists its captures.
CaptureOrder capturesAround(const clang::FunctionDecl &F,
                            const ParsedUnit &Whole);

} // namespace regopt

#endif
