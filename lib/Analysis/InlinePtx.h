// State that pieces of inline PTX hand to each other behind the compiler's
// back, and that does not survive a call: the carry flag and their own
// registers.
#ifndef REGOPT_ANALYSIS_INLINEPTX_H
#define REGOPT_ANALYSIS_INLINEPTX_H

#include "Analysis/ParsedUnit.h"

namespace regopt {

class InlinePtx {
public:
  explicit InlinePtx(const FunctionModel &Model);

  /// The next piece from At on, if it needs a carry that was set before At.
  std::optional<TokenIndex> needsCarry(TokenIndex At) const;
  /// A piece that shares state across either end of First..Last.
  std::optional<TokenIndex> spanning(TokenIndex First, TokenIndex Last) const;

private:
  enum class Carry { Untouched, Set, Needed };
  Carry firstCarryIn(const clang::Stmt *S);
  Carry carryOf(const clang::Stmt &S);

  Bodies &All;
  llvm::DenseMap<const Body *, Carry> OfCallee;
  std::map<TokenIndex, Carry> Carries;
  std::vector<TokenIndex> Pieces;
  /// Some piece declares a register or opens a scope for the others.
  bool SharesScope = false;
};

} // namespace regopt

#endif
