// The facts that a region needs beyond its two boundaries.
#ifndef REGOPT_ANALYSIS_REGIONS_H
#define REGOPT_ANALYSIS_REGIONS_H

#include "Analysis/Blocks.h"
#include "Analysis/Crossings.h"
#include "Analysis/InlinePtx.h"

namespace regopt {

/// The analyses of one function that all its directives share.
struct MarkContext {
  const FunctionModel &Model;
  const Jumps &Flow;
  const Liveness &Live;
  const Crossings &Held;
  const InlinePtx &Ptx;
};

struct RegionRange {
  const clang::Stmt *BeginMark, *EndMark;
  /// The tokens between the two marks.
  TokenIndex First, Last;
  /// The region's own statements.
  std::vector<BlockEntry> Statements;
  /// The closing brace of its block.
  TokenIndex BlockEnd;
  /// No statement follows it in its block.
  bool EndsBlock;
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

} // namespace regopt

#endif
