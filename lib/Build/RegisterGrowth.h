// A kernel with no launch bounds takes as many registers as its code asks for,
// and each step up lowers the largest block that it can be launched with.
#ifndef REGOPT_BUILD_REGISTERGROWTH_H
#define REGOPT_BUILD_REGISTERGROWTH_H

#include "Binary/PtxasLog.h"
#include "Model/Diagnostic.h"
#include "Model/Kernel.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace regopt {

/// Compiles the unit without its directives for one target. Called at most once
/// for a target, and only when the figures leave a doubt.
using PlainProvider =
    llvm::function_ref<llvm::Expected<std::vector<KernelResources>>(Arch)>;

/// Whether the check could object to the kernel, whatever its figures.
bool mayOutgrowLaunch(const KernelSummary &K);

/// Finds the kernels whose directives take the registers that a launch needs.
Diagnostics checkRegisterGrowth(llvm::ArrayRef<KernelSummary> Kernels,
                                llvm::ArrayRef<KernelResources> Made,
                                PlainProvider CompilePlain);

} // namespace regopt

#endif
