// A kernel with no launch bounds takes as many registers as its code asks for,
// and each step up lowers the largest block that it can be launched with.
#ifndef REGOPT_BUILD_REGISTERGROWTH_H
#define REGOPT_BUILD_REGISTERGROWTH_H

#include "Binary/PtxasLog.h"
#include "Model/Rewrite.h"
#include "Toolchain/Job.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace regopt {

struct Growth {
  /// An error for a launch that the file shows, and a warning for each cap.
  Diagnostics Diags;
  /// For the kernels with launches that it does not show.
  std::vector<AddedCap> Caps;

  void add(const Growth &Other);
  bool needsRewrite() const { return !Caps.empty() && !Diags.hasErrors(); }
};

/// Compiles the unit without its directives. Called at most once, and only when
/// the figures leave a doubt.
using PlainProvider =
    llvm::function_ref<llvm::Expected<std::vector<KernelResources>>()>;

/// Whether the check could object to the kernel, whatever its figures.
bool mayOutgrowLaunch(const KernelSummary &K);

/// Finds the kernels whose directives take the registers that a launch needs.
/// Made is for one GPU, from the PTX of Pass.
Growth findGrowth(llvm::ArrayRef<KernelSummary> Kernels,
                  llvm::ArrayRef<KernelResources> Made, Arch Pass,
                  PlainProvider CompilePlain);

/// The same for a rewrite of Jobs, on all their targets. Where caps are needed
/// it gives them to Jobs, and replaces Rewritten. It compiles for the figures
/// that are not in Log, which is what a compile of Rewritten printed.
Growth capGrowth(llvm::MutableArrayRef<Job> Jobs, RewriteResult &Rewritten,
                 const RewriteOptions &Options, llvm::StringRef Log = "",
                 unsigned Threads = 1);

} // namespace regopt

#endif
