// The statements of a block as a reader counts them, and the jumps among them.
#ifndef REGOPT_ANALYSIS_BLOCKS_H
#define REGOPT_ANALYSIS_BLOCKS_H

#include "Analysis/ParsedUnit.h"

namespace regopt {

struct BlockEntry {
  /// Without its labels.
  const clang::Stmt *Statement;
  /// From just after the entry before, so that pragmas and inactive text belong
  /// to the statement that follows them.
  TokenIndex First, Last;
  bool Labelled;
};

/// Empty statements with no label are left out.
std::vector<BlockEntry> entriesOf(const clang::CompoundStmt &Block,
                                  const Recording &Tokens);

/// False when control surely cannot reach the end of S.
bool fallsThrough(const clang::Stmt *S);

/// Under its `#pragma unroll` and other attributes.
const clang::Stmt *withoutHints(const clang::Stmt *S);

/// The statement that follows a directive and the others next to it, or null.
const clang::Stmt *statementAfter(const clang::Stmt &Directive,
                                  const Body &Code, const Recording &Tokens);

struct Jump {
  const clang::Stmt *Statement;
  /// For a `case` label, From is its `switch`. For `break` and `continue`, To
  /// is the start of the loop or `switch`, and for `return` it is 0.
  TokenIndex From, To;
};

class Jumps {
public:
  explicit Jumps(const FunctionModel &Model);

  llvm::ArrayRef<Jump> from(TokenIndex First, TokenIndex Last) const;
  /// A goto or `switch` from outside First..Last to a label inside, or null.
  const Jump *into(TokenIndex First, TokenIndex Last) const;
  bool hasLabels() const { return HasLabels; }

private:
  std::vector<Jump> ByOrigin, ToLabels;
  bool HasLabels = false;
};

} // namespace regopt

#endif
