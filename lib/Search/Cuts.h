// Where boundaries could pay, as the outlines of the source tell it.
#ifndef REGOPT_SEARCH_CUTS_H
#define REGOPT_SEARCH_CUTS_H

#include "Search/Candidate.h"

namespace regopt::search {

/// Boundaries that are tried together.
using CutPlan = std::vector<Pragma>;

/// What a cut is made of. Holding fewer values keeps more of the reuse.
struct CutStyle {
  Boundary Edge = Boundary::Barrier;
  /// As in Pragma. Integers alone are mostly enough, since they are the indices
  /// of the loads that must stay apart.
  std::string Values = "integers";
};

CutPlan styled(CutPlan Plan, const CutStyle &Style);

inline bool takesBoundary(const OutlineGap *Gap) {
  return Gap->WhyNoBoundary.empty();
}

/// The statements of one block, with the work between its gaps.
struct Block {
  const FunctionOutline *Function = nullptr;
  std::vector<const OutlineGap *> Gaps;
  /// The work that lies before each gap.
  std::vector<unsigned> WorkBefore;
  unsigned Work = 0;
  bool IsLoopBody = false;
};

/// It points into the outlines.
class CutFinder {
public:
  explicit CutFinder(llvm::ArrayRef<FunctionOutline> Functions);

  llvm::ArrayRef<Block> blocks() const { return Blocks; }
  /// Plans of barrier cuts, the likeliest first, and no two alike.
  std::vector<CutPlan> cutPlans() const;
  std::vector<CutPlan> callPlans() const;
  /// The plan of even cuts with the shortest stretches, which may be empty.
  CutPlan finestCuts() const;
  /// A cut at the head of each loop that has most of the work.
  CutPlan mainLoopCuts() const;

  /// Cuts that halve the longest stretches that Plan leaves, longest first.
  CutPlan refinements(const CutPlan &Plan) const;
  /// The few integers that cross the most of Plan's cuts and are used most.
  std::vector<std::string> indices(const CutPlan &Plan) const;
  /// The cut moved to the gap before its own, and to the one after.
  CutPlan shifts(const Pragma &Cut) const;

private:
  CutPlan evenCuts(unsigned Segments) const;
  SourcePos beforeProducts(const OutlineGap &Gap) const;
  CutPlan heavyCuts() const;
  std::vector<std::vector<const Block *>> loopGroups() const;
  std::vector<CutPlan> entryPlans() const;

  std::vector<Block> Blocks;
};

} // namespace regopt::search

#endif
