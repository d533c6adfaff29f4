#ifndef REGOPT_ANALYSIS_OUTLINES_H
#define REGOPT_ANALYSIS_OUTLINES_H

#include "Analysis/ParsedUnit.h"

namespace regopt {

/// Of the kernels in recorded files and the functions there that they reach.
std::vector<FunctionOutline> outlineFunctions(ParsedUnit &Whole);

} // namespace regopt

#endif
