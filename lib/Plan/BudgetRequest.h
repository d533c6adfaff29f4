// What directives and attributes ask of one kernel, before any GPU's limits.
#ifndef REGOPT_PLAN_BUDGETREQUEST_H
#define REGOPT_PLAN_BUDGETREQUEST_H

#include "Plan/Planning.h"

namespace regopt {

struct Stated {
  Number N;
  /// Null for the budget of a region, and for a cap that regopt adds.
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
  /// The kernel's, with what `dynamic_shared` says of them.
  LaunchLimits Launches;
  bool HasDirective = false;
  /// Its budget is not the template's: it comes from its lambda or functor,
  /// from a directive with `when`, or from regions that others do not reach.
  bool StandsApart = false;

  bool hasNumberFromDirective() const {
    return llvm::any_of(Numbers,
                        [](auto &S) { return S.second.fromDirective(); });
  }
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

/// Merges the hints that apply, and reports those that contradict each other.
BudgetRequest requestFor(const KernelFacts &Kernel, Planning &P);
/// The clause or the attribute, for a message.
std::string spell(Quantity What, const Stated &S);

/// The attributes of a kernel. Wanted has the budget of each instantiation, and
/// the last is that of Request. Symbolic says that a number depends on the
/// template's parameters.
BoundsPlan spellBounds(const Planning &P, const BudgetRequest &Request,
                       llvm::ArrayRef<KernelSummary> Wanted, bool Symbolic);
/// Plans them in place of the kernel's own.
void addBounds(Planning &P, const BudgetRequest &Request, BoundsPlan Bounds);
/// The same for a template of which some instantiations stand apart.
void planChoices(Planning &P, llvm::ArrayRef<BudgetRequest> Requests,
                 llvm::ArrayRef<KernelSummary> Wanted, bool Symbolic);

} // namespace regopt

#endif
