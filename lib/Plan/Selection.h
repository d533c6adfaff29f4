// Writes a constant expression in a kernel template's parameters that holds for
// one instantiation, and not for others. Emit/Prelude/Choice.cuh has its terms.
#ifndef REGOPT_PLAN_SELECTION_H
#define REGOPT_PLAN_SELECTION_H

#include "Model/Plan.h"
#include "llvm/ADT/ArrayRef.h"

namespace regopt {

/// The tests that must all pass, or none when no test can exclude one of
/// Others. What they need is added to Bounds.
std::optional<std::vector<std::string>>
testsFor(const KernelFacts &Own, llvm::ArrayRef<const KernelFacts *> Others,
         BoundsPlan &Bounds);

} // namespace regopt

#endif
