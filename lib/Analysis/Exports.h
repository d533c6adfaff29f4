// The device functions that kernels in other files may call, under -rdc.
#ifndef REGOPT_ANALYSIS_EXPORTS_H
#define REGOPT_ANALYSIS_EXPORTS_H

#include "Analysis/Marks.h"

namespace regopt {

/// Fills Out.Exports with those that reach a mark, and withholds the marks of
/// those that the unit's Restraints name.
void describeExports(ParsedUnit &Whole, const Marks &Marked, Facts &Out);

} // namespace regopt

#endif
