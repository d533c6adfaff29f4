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

} // namespace regopt

#endif
