// State that pieces of inline PTX hand to each other behind the compiler's
// back: the carry flag, registers that an asynchronous instruction is still
// using, and registers that a piece declares for others.
#ifndef REGOPT_ANALYSIS_INLINEPTX_H
#define REGOPT_ANALYSIS_INLINEPTX_H

#include "Analysis/PtxFlow.h"

namespace regopt {

class InlinePtx {
public:
  explicit InlinePtx(const CallGraph &Calls);

  /// Whether a piece that runs later, in any function, may read the carry flag
  /// as it is before S. With no S, as it is when the function returns.
  bool needsCarry(const Body &In, const clang::Stmt *S) {
    return Carry.before(In, S);
  }
  /// The same, where a path to that piece is known.
  bool surelyNeedsCarry(const Body &In, const clang::Stmt *S) {
    return SureCarry.before(In, S);
  }
  /// Whether a piece has set a carry before S that no other has used up.
  bool leavesCarry(const Body &In, const clang::Stmt &S) {
    return Unused.before(In, &S);
  }
  /// Some piece that needs another's carry is not `volatile`, so the compiler
  /// may move it.
  bool isCarryLoose() const { return LooseCarry; }

  /// Whether `wgmma` or `tcgen05` may be using registers before S.
  bool isInFlight(const Body &In, const clang::Stmt &S) {
    return Flight.before(In, &S);
  }
  /// Whether a kernel that runs Code has such instructions at all.
  bool mayHaveFlights(const Body &Code) const {
    return WithFlights.contains(&Code);
  }

  /// The pieces that open or close a scope, or that declare or use a register
  /// beyond their own text, and the calls that lead to one.
  std::vector<const clang::Stmt *> scopePiecesIn(const Body &Code) const;
  /// Whether one of Code's callers has such a piece apart from Code.
  bool sharesScopeWithCallers(const Body &Code) const;

private:
  const CallGraph &Calls;
  PtxFlow Carry, SureCarry, Unused, Flight;
  bool LooseCarry = false;
  CallGraph::Set WithFlights, WithScopes;
  llvm::DenseSet<const clang::Stmt *> ScopePieces;
};

} // namespace regopt

#endif
