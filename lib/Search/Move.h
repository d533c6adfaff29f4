// One kind of change that the search can make. To add one, write a file that
// makes it, declare that function here, and list it in Moves.cpp.
#ifndef REGOPT_SEARCH_MOVE_H
#define REGOPT_SEARCH_MOVE_H

#include "Search/BudgetSteps.h"
#include "Search/Cuts.h"

namespace regopt::search {

/// The likeliest first. It may repeat what another list has.
using Candidates = std::vector<Candidate>;

/// The first of each list, then the second of each, and so on.
Candidates interleaved(llvm::ArrayRef<Candidates> Lists);

/// What all moves know. It outlives them.
struct MoveContext {
  const Subject &Kernel;
  const Binary Original;
  const BudgetSteps Budgets{Kernel, Original};
  const CutFinder Cuts{Kernel.Functions};
  const std::vector<CutPlan> CutPlans = Cuts.cutPlans();
};

struct Seeds {
  /// A list for each idea. All lists take turns.
  std::vector<Candidates> Ideas;
  /// Tried after those of all moves.
  Candidates Later;
};

class Move {
public:
  explicit Move(const MoveContext &In) : In(In) {}
  virtual ~Move() = default;

  /// Where to start.
  virtual Seeds seeds() const { return {}; }
  /// Small changes to Parent, which is one of the Best results.
  virtual Candidates neighbours(const Trial &Parent,
                                llvm::ArrayRef<const Trial *> Best) const = 0;
  /// Its share of the tries, until measurements say otherwise.
  virtual double promise() const { return 1; }
  /// Whether the estimate can tell what it gains, so that `suggest` may use it.
  virtual bool isEstimated() const { return true; }

protected:
  const MoveContext &In;
};

using MoveMaker = std::unique_ptr<Move>(const MoveContext &);
MoveMaker makeBlockMove, makeBudgetMove, makeCutMove, makeGridConstantMove,
    makeInlineMove, makeMixtureMove, makeSpecializeMove, makeStorageMove,
    makeUnrollMove;

/// A candidate with constants, changed so that the launches that gave them take
/// its general path.
Candidate withOtherValues(const Candidate &Plan);

} // namespace regopt::search

#endif
