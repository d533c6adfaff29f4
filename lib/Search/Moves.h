// What the search may try: where to start, and where to go from a result.
#ifndef REGOPT_SEARCH_MOVES_H
#define REGOPT_SEARCH_MOVES_H

#include "Search/Storage.h"

namespace regopt::search {

/// Every list has its likeliest entries first, and may repeat another's.
class Moves {
public:
  /// Kernel must outlive it.
  Moves(const Subject &Kernel, const Binary &Original);

  /// The least that every answer has: the user's `--maxregs`, or nothing.
  Budget base() const { return Base; }
  /// A cap alone for each step of occupancy within the user's budget, the
  /// nearest to the original first.
  std::vector<Candidate> caps() const;
  /// The registers that the budget allows a thread.
  unsigned registersUnder(const Budget &Limit) const;
  bool canSpillToShared() const;

  /// One or two candidates for each idea.
  std::vector<Candidate> seeds() const;
  /// Small changes to Parent, and its mixtures with the other good results.
  std::vector<Candidate> neighbours(const Trial &Parent,
                                    llvm::ArrayRef<const Trial *> Others) const;

private:
  struct Step {
    Budget Limit;
    unsigned Registers;
  };

  /// The Nth step that has fewer registers than these, from 1. Where there are
  /// not that many, the last; where there is none, the base.
  Budget below(unsigned Registers, unsigned Nth) const;
  std::vector<Candidate> otherBudgets(const Trial &Parent) const;
  std::vector<Candidate> otherCuts(const Candidate &Parent) const;
  std::vector<Candidate> restyledCuts(const Candidate &Parent) const;
  std::vector<Candidate> adjustedCuts(const Candidate &Parent) const;
  std::vector<Candidate> otherStorage(const Trial &Parent) const;

  const Subject &Kernel;
  unsigned OriginalRegisters;
  Budget Base;
  /// From the most registers to the fewest.
  std::vector<Step> Steps;
  CutFinder Cuts;
  std::vector<CutPlan> CutPlans;
  StorageMoves Storage;
};

} // namespace regopt::search

#endif
