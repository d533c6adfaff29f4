// nvcc lays out an extended lambda's captures in the order of their first use,
// once for the host and once for the device. Text that only the device sees
// could change that order, so the lambda starts by naming them all, for both.
#ifndef REGOPT_ANALYSIS_CAPTURES_H
#define REGOPT_ANALYSIS_CAPTURES_H

#include "Analysis/Recording.h"
#include "clang/AST/Decl.h"

namespace regopt {

/// Of the extended lambda that is F or holds it. Empty when there is none, or
/// it lists its captures. It is an error if naming them could change them.
CaptureOrder capturesAround(const clang::FunctionDecl &F,
                            const Recording &Tokens, Diagnostics &Diags);

} // namespace regopt

#endif
