// Which variables hold a value that is still to be read, by backward data flow
// over Clang's control-flow graph. It errs only towards "live". Reads through a
// pointer or reference count where that alias is made.
#ifndef REGOPT_ANALYSIS_LIVENESS_H
#define REGOPT_ANALYSIS_LIVENESS_H

#include "Analysis/ParsedUnit.h"
#include "llvm/ADT/SparseBitVector.h"

namespace regopt {

class Liveness {
public:
  /// By Local::Id.
  using Set = llvm::SparseBitVector<>;

  /// Only the statements in Wanted can be asked about.
  Liveness(const FunctionModel &Model,
           llvm::ArrayRef<const clang::Stmt *> Wanted);

  /// At the start of S. It may hold variables that are not in scope there.
  Set before(const clang::Stmt &S) const;
  /// The same, and all that is read where the graph does not reach.
  Set atMostBefore(const clang::Stmt &S) const { return before(S) | Always; }
  bool isExact(const clang::Stmt &S) const { return Known.contains(&S); }
  /// An estimate that needs no graph, for a place inside S: what is named after
  /// it, or in a loop around it.
  Set namedLater(const clang::Stmt &S, TokenIndex At) const;

private:
  bool isNamedLater(const Local &L, const clang::Stmt &S, TokenIndex At) const;

  const FunctionModel &Model;
  llvm::DenseMap<const clang::Stmt *, Set> Known;
  /// Read at a place that the graph does not have.
  Set Always;
};

} // namespace regopt

#endif
