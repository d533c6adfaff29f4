// The values that a small integer may have when host code runs: constants,
// choices between them, and local variables that only ever get such values.
#ifndef REGOPT_ANALYSIS_POSSIBLEVALUES_H
#define REGOPT_ANALYSIS_POSSIBLEVALUES_H

#include "Analysis/UnreadCode.h"

namespace regopt {

class PossibleValues {
public:
  PossibleValues(const ParsedUnit &Whole, const UnreadCode &Unread);

  /// The values of E, or of the member of E that Members lead to. Empty when
  /// they are not known.
  std::set<unsigned> all(const clang::Expr &E,
                         llvm::ArrayRef<llvm::StringRef> Members = {});
  std::optional<unsigned> largest(const clang::Expr &E,
                                  llvm::ArrayRef<llvm::StringRef> Members = {});

private:
  using Path = std::vector<llvm::StringRef>;
  /// Missing when they are not known; empty for what is uninitialised.
  using Values = std::optional<std::set<unsigned>>;

  Values of(const clang::Expr *E, const Path &Members);
  Values ofCast(const clang::CastExpr &Cast, const Path &Members);
  Values ofArithmetic(const clang::BinaryOperator &Operation);
  Values ofConstructed(const clang::CXXConstructExpr &Construct,
                       const Path &Members);
  Values ofListed(const clang::InitListExpr &List, const Path &Members);
  Values ofVariable(const clang::VarDecl &V, const Path &Members);
  /// What one mention of a variable may store in those members of it.
  Values storedBy(const Body &In, const clang::Expr *Mention,
                  const Path &Members);
  /// Whether nothing can write through this const reference or pointer.
  bool isOnlyRead(const Body &In, const clang::Expr *View);
  bool isOnlyRead(const clang::ParmVarDecl &Parameter);

  const clang::ASTContext &Context;
  const Recording &Tokens;
  const UnreadCode &Unread;
  /// The functions that mention each local variable: its own, and lambdas.
  llvm::DenseMap<const clang::ValueDecl *, llvm::SmallVector<const Body *, 1>>
      Users;
  std::map<std::pair<const clang::VarDecl *, Path>, Values> Known;
  std::map<const clang::ParmVarDecl *, bool> OnlyRead;
};

} // namespace regopt

#endif
