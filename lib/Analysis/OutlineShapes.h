// The part of an outline that lists what `unroll`, `inline`, `specialize`,
// `grid_constant` and `launch` may do.
#ifndef REGOPT_ANALYSIS_OUTLINESHAPES_H
#define REGOPT_ANALYSIS_OUTLINESHAPES_H

#include "Analysis/Legality.h"
#include "Analysis/Work.h"

namespace regopt {

/// All but Launches and BodyObject. Out has its KernelDirectiveAt.
void addShapes(const FunctionModel &Model, const Legality &Legal,
               WorkCounter &Counter, FunctionOutline &Out);

/// FunctionOutline::Launches, for each kernel that has any.
llvm::DenseMap<const Body *, std::vector<SourcePos>>
findLaunchesToSplit(ParsedUnit &Whole);

/// FunctionOutline::BodyObject, where the parameters hold one such object.
std::optional<std::pair<unsigned, unsigned>>
findBodyObject(const clang::FunctionDecl &Kernel,
               const clang::CXXRecordDecl &Class);

} // namespace regopt

#endif
