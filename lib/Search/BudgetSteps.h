// The caps that are worth trying: one for each step of occupancy.
#ifndef REGOPT_SEARCH_BUDGETSTEPS_H
#define REGOPT_SEARCH_BUDGETSTEPS_H

#include "Search/Subject.h"
#include "Search/Trial.h"

namespace regopt::search {

class BudgetSteps {
public:
  struct Step {
    Budget Limit;
    unsigned Registers;
  };

  /// Kernel must outlive it.
  BudgetSteps(const Subject &Kernel, const Binary &Original);

  /// The least that every answer has: the user's `--maxregs`, or nothing.
  Budget base() const { return Base; }
  /// The original has more registers than that allows.
  bool isTight() const {
    return Base.MaxRegs && Base.MaxRegs < OriginalRegisters;
  }
  /// From the most registers to the fewest, within the user's budget.
  llvm::ArrayRef<Step> steps() const { return Steps; }
  /// A cap alone for each step, the nearest to the original first.
  std::vector<Candidate> caps() const;
  /// The registers that the budget allows a thread.
  unsigned registersUnder(const Budget &Limit) const;
  bool canSpillToShared() const;
  /// The Nth step that has fewer registers than these, from 1. Where there are
  /// not that many, the last; where there is none, the base.
  Budget below(unsigned Registers, unsigned Nth) const;
  /// The budget alone: the base, or under no tight one that many steps below
  /// the original.
  Candidate start(unsigned Down = 0) const {
    return Candidate().with(isTight() ? Base : below(OriginalRegisters, Down));
  }

private:
  const Subject &Kernel;
  unsigned OriginalRegisters;
  bool HasDynamicShared;
  Budget Base;
  std::vector<Step> Steps;
};

} // namespace regopt::search

#endif
