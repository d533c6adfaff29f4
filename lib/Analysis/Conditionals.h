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

/// For most directives that is the function's body. It is the rest of a block
/// where a condition rests on a local name, or on an `if constexpr` around it.
std::vector<ConditionalText>
describeConditionals(const FunctionModel &Model, const ConditionalMarks &Marks);

} // namespace regopt

#endif
