// Holds what the directives asked for against what ptxas made.
#ifndef REGOPT_BUILD_BUDGETCHECK_H
#define REGOPT_BUILD_BUDGETCHECK_H

#include "Binary/PtxasLog.h"
#include "Model/Diagnostic.h"
#include "Model/Kernel.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace regopt {

/// Compiles the rewritten unit for one target to PTX with -lineinfo, and
/// returns the text. Called at most once for a target, and only when the log
/// leaves a doubt.
using PtxProvider = llvm::function_ref<llvm::Expected<std::string>(Arch)>;

/// Checks one unit's kernels that have directives. Call it also when nvcc
/// failed: it explains those of ptxas's errors that a directive caused.
/// WithAdvice also warns of what a directive costs, which a build does not: the
/// price may have been measured and found worth paying.
Diagnostics checkBudgets(llvm::ArrayRef<KernelSummary> Kernels,
                         const PtxasLog &Log, const CodegenOptions &Codegen,
                         PtxProvider CompileToPtx, bool WithAdvice = false);
/// The same for all that a build printed.
Diagnostics checkBudgets(llvm::ArrayRef<KernelSummary> Kernels,
                         llvm::StringRef Log, const CodegenOptions &Codegen,
                         PtxProvider CompileToPtx);

} // namespace regopt

#endif
