// The core's entry points. They print nothing, write only to the cache that
// they are given, keep no global state and may run on several threads at once.
#ifndef REGOPT_REWRITE_REWRITER_H
#define REGOPT_REWRITE_REWRITER_H

#include "Model/Rewrite.h"
#include "llvm/ADT/ArrayRef.h"

namespace clang {
class CompilerInvocation;
} // namespace clang

namespace regopt {

/// Whether any file that the unit reads in any pass may hold a directive. It
/// follows includes and does not parse; false is certain, true is not.
bool mayHaveDirectives(const Unit &Source, const RewriteOptions &Options);

/// Rewrites code written for nvcc. A header that several units share gets one
/// rewrite that is right for all of them and for each of their targets.
RewriteResult rewrite(llvm::ArrayRef<Unit> Units,
                      const RewriteOptions &Options);

/// Rewrites for one pass, host or device, of Clang's own CUDA compile.
RewriteResult rewrite(const clang::CompilerInvocation &Invocation,
                      const CodegenOptions &Codegen,
                      const RewriteOptions &Options);

} // namespace regopt

#endif
