// Follows bits that pieces of inline PTX set and clear, along each function's
// control flow and through calls. A bit is set where any path may leave it set.
#ifndef REGOPT_ANALYSIS_PTXFLOW_H
#define REGOPT_ANALYSIS_PTXFLOW_H

#include "Analysis/CallGraph.h"

namespace regopt {

class PtxFlow {
public:
  enum Direction { Forward, Backward };
  struct Change {
    unsigned Sets = 0, Clears = 0;

    unsigned apply(unsigned Bits) const { return (Bits & ~Clears) | Sets; }
  };
  using Rule = Change (*)(const clang::GCCAsmStmt &, const clang::ASTContext &);

  /// The order of a destructor or a recursion is not followed. There the bits
  /// are taken to be set, or with Doubt::Clear to be clear.
  enum class Doubt { Set, Clear };

  PtxFlow(const CallGraph &Calls, Direction Way, Rule ChangeBy,
          Doubt InDoubt = Doubt::Set);

  /// The bits before S, in the order of the source. With no S, those that come
  /// from the callers.
  unsigned before(const Body &In, const clang::Stmt *S);
  /// The functions that set a bit, by themselves or in a callee.
  const CallGraph::Set &setters() const { return Setters; }

private:
  struct Solution {
    /// Where the flow leaves the function, and anywhere in it.
    unsigned Leaving = 0, Anywhere = 0;
    llvm::DenseMap<const clang::Stmt *, unsigned> Before;
    /// What flows into each callee.
    llvm::DenseMap<const Body *, unsigned> Entering;
    /// The callees that may run at any point.
    CallGraph::Set Unordered;
  };

  Solution solve(const Body &Code, unsigned Given);
  Change changeBy(const clang::Stmt &S, const Body &In);
  Change changeBy(const Body &Callee);
  unsigned givenTo(const Body &Code);
  const Solution &solutionFor(const Body &Code);

  const CallGraph &Calls;
  Direction Way;
  Rule ChangeBy;
  /// The bits that any piece sets.
  unsigned AllBits = 0;
  /// Those of them that count as set where the flow is not followed.
  unsigned Doubted = 0;
  CallGraph::Set Setters, Changers, Affected;
  llvm::DenseMap<const Body *, Change> Summaries;
  llvm::DenseMap<const Body *, unsigned> Givens;
  std::map<const Body *, Solution> Solutions;
};

} // namespace regopt

#endif
