// What directives and attributes ask of one kernel, before any GPU's limits.
#ifndef REGOPT_PLAN_BUDGETREQUEST_H
#define REGOPT_PLAN_BUDGETREQUEST_H

#include "Plan/Planning.h"

namespace regopt {

struct Stated {
  Number N;
  /// Null for the budget of a region.
  const KernelHint *By = nullptr;

  bool fromDirective() const {
    return !By || By->Origin == KernelHint::FromDirective;
  }
};

/// All that is asked of one instantiation.
struct BudgetRequest {
  const KernelFacts *Kernel;
  std::map<Quantity, Stated> Numbers;
  const KernelHint *SpillBy = nullptr, *BlockSizeBy = nullptr;
  bool HasDirective = false;

  const Stated *find(Quantity What) const {
    auto Found = Numbers.find(What);
    return Found == Numbers.end() ? nullptr : &Found->second;
  }
  std::optional<unsigned> value(Quantity What) const {
    return find(What) ? find(What)->N.Value : std::nullopt;
  }
};

/// An expression for the larger of two; A may be empty.
inline std::string larger(const std::string &A, const std::string &B) {
  if (A.empty() || A == B)
    return B;
  return "((" + A + ") > (" + B + ") ? (" + A + ") : (" + B + "))";
}

/// Plans the attributes of a kernel. Wanted has the budget of each
/// instantiation, and the last is that of Request. Symbolic says that a number
/// depends on the template's parameters.
void planLaunchBounds(Planning &P, const BudgetRequest &Request,
                      llvm::ArrayRef<KernelSummary> Wanted, bool Symbolic);

} // namespace regopt

#endif
