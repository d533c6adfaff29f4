// The text that has to be copied where `when` holds in some instantiations of a
// function and not in others.
#ifndef REGOPT_ANALYSIS_CONDITIONALS_H
#define REGOPT_ANALYSIS_CONDITIONALS_H

#include "Analysis/ParsedUnit.h"

namespace regopt {

struct ConditionalMark {
  const clang::Stmt *Statement;
  SourcePos Where;
  Number When;
};
using ConditionalMarks = std::vector<ConditionalMark>;

/// The function's body, or the rest of a block after the last local constant
/// that a condition names.
ConditionalText describeConditional(const FunctionModel &Model,
                                    const ConditionalMarks &Marks);

} // namespace regopt

#endif
