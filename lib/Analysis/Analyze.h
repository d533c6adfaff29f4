// From a parsed translation unit to facts.
#ifndef REGOPT_ANALYSIS_ANALYZE_H
#define REGOPT_ANALYSIS_ANALYZE_H

#include "Analysis/Recording.h"
#include "Model/Rewrite.h"

namespace clang {
class ASTContext;
class FunctionDecl;
} // namespace clang

namespace regopt {

/// Instantiated are the function definitions that Sema made from templates.
Facts analyze(clang::ASTContext &Context, const Recording &Tokens,
              llvm::ArrayRef<const clang::FunctionDecl *> Instantiated,
              const RewriteOptions &Options);

} // namespace regopt

#endif
