// The constant expressions in directives and attributes.
#ifndef REGOPT_ANALYSIS_NUMBERS_H
#define REGOPT_ANALYSIS_NUMBERS_H

#include "Model/Facts.h"
#include "clang/AST/Expr.h"

namespace regopt {

/// Fills in what E says about Written, which has its text and place. A value
/// that is no constant integer, or that no GPU allows, is an error.
Number evaluate(Number Written, Quantity What, const clang::Expr &E,
                const clang::ASTContext &Context, Diagnostics &Diags);
/// The same for `when`, whose value is 0 or 1.
Number evaluateCondition(Number Written, const clang::Expr &E,
                         const clang::ASTContext &Context, Diagnostics &Diags);

/// Whether it names something that a function's body declares.
bool namesLocal(const clang::Expr &E);

/// The expressions of a directive that is parsed as a statement.
llvm::SmallVector<const clang::Expr *, 4> operandsOf(const clang::Stmt &S);

/// Under `when` a number is parsed as `(condition) ? (number) : 0`, since it
/// may make no sense elsewhere. This gives the number itself.
const clang::Expr *numberIn(const clang::Expr &Operand, const Directive &D);

/// With the macros in it expanded.
std::string printed(const clang::Expr &E, const clang::ASTContext &Context);

} // namespace regopt

#endif
