// Finds every use of a placed variable, in its function and in the lambdas that
// capture it.
#ifndef REGOPT_ANALYSIS_PLACEDUSES_H
#define REGOPT_ANALYSIS_PLACEDUSES_H

#include "Analysis/ParsedUnit.h"

namespace regopt {

/// A mention of the variable with the subscripts written after it.
struct Access {
  const FunctionModel *In;
  const Use *Of;
  /// The outermost subscript, or else the mention.
  const clang::Expr *Element;
  llvm::SmallVector<const clang::Expr *, 2> Indices;

  const clang::Expr *fullExpression() const {
    return In->Code.fullExpression(Element);
  }
  /// The bare name is all that a `return` gives, in the variable's own
  /// function.
  bool isReturned() const;
  /// It gives its declared type to a `decltype(auto)`.
  bool deducesType() const {
    return In->Code.deducesDeclaredType(*Of->Mention);
  }
  /// The range-for that runs over Element, or null.
  const clang::Stmt *rangeFor() const;
};

struct PlacedUses {
  /// Of the innermost element of a built-in array or a `std::array`.
  clang::QualType ElementType;
  unsigned Rank = 0;
  std::vector<Access> Accesses;
  /// Uses that need the variable as it is declared, and not its placed copy: in
  /// types, in constant expressions and under `sizeof`.
  std::set<TokenIndex> OfDeclared;
  /// Where lambdas capture it by copy.
  std::vector<TokenIndex> Copies;
  /// Where code that is not compiled now names it.
  std::vector<TokenIndex> Uncompiled;
};

/// Leaves OfDeclared and Uncompiled incomplete, and so need not read the whole
/// function.
PlacedUses findAccesses(const FunctionModel &Model, const Local &Variable);
PlacedUses findPlacedUses(const FunctionModel &Model, const Local &Variable);

} // namespace regopt

#endif
