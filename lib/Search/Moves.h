// What the search may try: where to start, and where to go from a result. Each
// move gets more tries as its earlier ones gain.
#ifndef REGOPT_SEARCH_MOVES_H
#define REGOPT_SEARCH_MOVES_H

#include "Search/Move.h"

#include <deque>

namespace regopt::search {

class Moves {
public:
  /// Kernel must outlive it. Unless IsMeasured, an estimate is the judge.
  Moves(const Subject &Kernel, const Binary &Original, bool IsMeasured);

  const BudgetSteps &budgets() const { return In.Budgets; }
  /// One or two candidates for each idea.
  Candidates seeds() const;

  /// Starts a round, which makes small changes to these, the best first.
  void startFrom(llvm::ArrayRef<const Trial *> Parents);
  /// The next change to one of them that IsNew accepts, from the move that is
  /// due. None when that parent has no more.
  std::optional<Candidate>
  next(size_t Parent, llvm::function_ref<bool(const Candidate &)> IsNew);
  /// Ends the round. CostOf is infinite for a candidate that was dropped.
  void learn(llvm::function_ref<double(const Candidate &)> CostOf);

private:
  struct Record {
    std::unique_ptr<Move> Kind;
    unsigned Tries = 0;
    double Reward = 0;
    /// For each parent of the round.
    std::vector<std::deque<Candidate>> Open;
    /// In this round, each with its parent's cost.
    std::vector<std::pair<Candidate, double>> Taken;

    double urgency() const;
  };

  const MoveContext In;
  std::vector<Record> All;
  std::vector<double> ParentCosts;
};

} // namespace regopt::search

#endif
