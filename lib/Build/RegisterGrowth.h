// A kernel with no budget takes as many registers as its code asks for. Each
// step up lowers the largest block that it can be launched with, and the
// largest grid of a cooperative launch. This finds such steps in the figures of
// two builds, and takes them back.
#ifndef REGOPT_BUILD_REGISTERGROWTH_H
#define REGOPT_BUILD_REGISTERGROWTH_H

#include "Binary/Image.h"
#include "Build/LaunchNeeds.h"
#include "Model/Rewrite.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace regopt {

/// Where directives take the registers that a launch may need.
class Growth {
public:
  /// Compiles without directives. Called at most once, and only when the
  /// figures leave a doubt.
  template <class Figures>
  using Plain = llvm::function_ref<llvm::Expected<Figures>()>;

  /// Made is for one GPU, from the PTX of Pass.
  void findInKernels(llvm::ArrayRef<KernelSummary> Kernels,
                     llvm::ArrayRef<KernelResources> Made, Arch Pass,
                     Plain<std::vector<KernelResources>> CompilePlain);
  /// Made is for one GPU, and not linked. With IsLto it only stands in for the
  /// code that the link will make.
  void findInExports(llvm::ArrayRef<ExportedFunction> Exports,
                     const Cubin &Made, bool IsLto, Plain<Cubin> CompilePlain);
  void add(const Growth &Other);
  /// For a compile that the check needs, and that failed.
  void warnUnchecked(const SourcePos &Where, llvm::StringRef Name,
                     llvm::Error Why);

  /// Rewrites again under the restraints. Given a Growth, it also searches the
  /// result into that.
  using Attempt =
      llvm::function_ref<const RewriteResult &(const Restraints &, Growth *)>;
  /// Restrains all that was found, and says so in Diags. Returns whether the
  /// last attempt is to replace the first rewrite.
  bool settle(Attempt Again);

  /// What settle imposed.
  Restraints Held;
  Diagnostics Diags;

private:
  struct GrownKernel {
    AddedCap Cap;
    KernelName Name;
    Loss Lost;
  };

  void restrain(const KernelSummary &K, const KernelName &Name, Arch Pass,
                Loss Lost);
  void addCaps(Attempt Again);
  void judgeCap(const GrownKernel &Kernel, const RewriteResult &Capped);

  std::vector<GrownKernel> Kernels;
};

} // namespace regopt

#endif
