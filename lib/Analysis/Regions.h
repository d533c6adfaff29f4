// The facts that a region needs beyond its two boundaries.
#ifndef REGOPT_ANALYSIS_REGIONS_H
#define REGOPT_ANALYSIS_REGIONS_H

#include "Analysis/Crossings.h"

namespace regopt {

/// The analyses of one function that all its directives share.
struct MarkContext {
  const FunctionModel &Model;
  const Legality &Legal;
  const Liveness &Live;
  const Crossings &Held;
};

/// It starts at its `begin`, and its tokens are those between the two marks.
struct RegionRange : Stretch {
  /// The region's own statements.
  std::vector<BlockEntry> Statements;
  /// No statement follows it in its block.
  bool EndsBlock = false;
  /// The names that `park` clauses inside it give.
  std::vector<std::pair<TokenIndex, const Local *>> ParkedInside;

  /// The statement that holds a token of the region.
  unsigned statementAt(TokenIndex At) const;
};

/// Fills Mark.Region, and Mark.Problems with what stands in the way.
void describeRegion(const MarkContext &In, const RegionRange &Range,
                    const RecordedDirective &Begin, MarkFacts &Mark);

/// Fills Facts.Names and Facts.ReturnType, for a `call` region.
void describeNames(const MarkContext &In, const RegionRange &Range,
                   RegionFacts &Facts);
MemberFacts describeMembers(const MarkContext &In, const RegionRange &Range);

} // namespace regopt

#endif
