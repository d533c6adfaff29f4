// An array stays in registers only where each use names it. This finds the
// references that stand in the way, and the edits that take them out:
//
//   float &r = a[i];      r     ->  const int regopt_r_0 = (i);   a[regopt_r_0]
//   auto &w = c ? a : b;  w[k]  ->  const bool regopt_w = bool(c);
//                                   (regopt_w ? a[k] : b[k])
#ifndef REGOPT_ANALYSIS_DIRECTUSES_H
#define REGOPT_ANALYSIS_DIRECTUSES_H

#include "Analysis/ParsedUnit.h"

namespace regopt {

/// Each use then means the very object that it meant before. A reference that
/// cannot go is left alone.
std::vector<TextEdits> findDirectUses(const FunctionModel &Model,
                                      const Local &Array);

/// The `?:` through which a reference or a pointer may lead to the array or to
/// another, or null.
const clang::Expr *findChoiceOfArrays(const FunctionModel &Model,
                                      const Local &Array);

} // namespace regopt

#endif
