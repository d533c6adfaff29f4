// Runs Clang over one pass and returns the facts.
#ifndef REGOPT_FRONTEND_PARSE_H
#define REGOPT_FRONTEND_PARSE_H

#include "Emit/Edit.h"
#include "Model/Rewrite.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

namespace clang {
class CompilerInvocation;
class Preprocessor;
} // namespace clang

namespace regopt {

/// Prepare may adjust the preprocessor before it starts.
Facts parse(std::shared_ptr<clang::CompilerInvocation> Invocation,
            llvm::StringRef Directory, Dialect Language,
            const RewriteOptions &Options,
            llvm::function_ref<void(clang::Preprocessor &)> Prepare);

/// Parses a pass of Clang's own CUDA compile.
Facts parseAsClang(const clang::CompilerInvocation &Invocation,
                   const RewriteOptions &Options);

/// Parses a pass as nvcc reads it.
Facts parseAsNvcc(const Unit &Source, const Pass &Which,
                  const RewriteOptions &Options);

} // namespace regopt

#endif
