// A kernel with no launch bounds takes as many registers as its code asks for,
// and each step up lowers the largest block that it can be launched with.
#ifndef REGOPT_BUILD_REGISTERGROWTH_H
#define REGOPT_BUILD_REGISTERGROWTH_H

#include "Binary/KernelNames.h"
#include "Model/Rewrite.h"
#include "Toolchain/Job.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace regopt {

/// The kernels whose directives take the registers that a launch may need.
class Growth {
public:
  /// Change says in words what the directives do to the kernel.
  void add(const AddedCap &Cap, const KernelName &Name, std::string Change);
  void add(const Growth &Other);

  std::vector<AddedCap> caps() const;
  /// Capped is the rewrite with those caps. Gives Diags a warning for each that
  /// it has, and an error for each that it could not write.
  void judge(const RewriteResult &Capped);

  Diagnostics Diags;

private:
  struct Case {
    AddedCap Cap;
    KernelName Name;
    std::string Change;
  };
  std::vector<Case> Cases;
};

/// Compiles the unit without its directives. Called at most once, and only when
/// the figures leave a doubt.
using PlainProvider =
    llvm::function_ref<llvm::Expected<std::vector<KernelResources>>()>;

/// Whether the check could object to the kernel, whatever its figures.
bool mayOutgrowLaunch(const KernelSummary &K);

/// Made is for one GPU, from the PTX of Pass.
Growth findGrowth(llvm::ArrayRef<KernelSummary> Kernels,
                  llvm::ArrayRef<KernelResources> Made, Arch Pass,
                  PlainProvider CompilePlain);

/// The same for a rewrite of Jobs, on all their targets. Unless there is an
/// error, Rewritten then has the caps. It compiles for the
/// figures that are not in Log, which is what a compile of Rewritten printed.
Growth capGrowth(llvm::ArrayRef<Job> Jobs, RewriteResult &Rewritten,
                 const RewriteOptions &Options, llvm::StringRef Log = "",
                 unsigned Threads = 1);

} // namespace regopt

#endif
