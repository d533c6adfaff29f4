// What every command calls a kernel.
#ifndef REGOPT_BINARY_KERNELNAMES_H
#define REGOPT_BINARY_KERNELNAMES_H

#include "Binary/PtxasLog.h"
#include "Model/Kernel.h"
#include "llvm/ADT/ArrayRef.h"

namespace regopt {

struct KernelName {
  /// The `__global__` function: "ns::step<float>".
  std::string Name;
  std::string Symbol;
  /// What to show. It is Name, unless the kernel is there to run a lambda or a
  /// functor: "Solver::advance::lambda#2", "Heavy", or "Force[TagHalf]"
  /// where several kernels run that one.
  std::string Label;
  /// The functor's type, or the function that holds the lambda. Empty for a
  /// kernel that goes by its own name.
  std::string Owner;
  /// The place to show: that lambda or functor, or else Definition. Both are
  /// invalid without a source.
  SourcePos Where, Definition;
  /// The closing brace of the function at Where.
  SourcePos End;
  /// Other spellings of Name and Label, which other commands may print.
  std::vector<std::string> Aliases;

  bool hasBody() const { return !Owner.empty(); }
};

/// One name for each of Kernels, which have to be all those of their file: a
/// label depends on the siblings.
std::vector<KernelName> nameKernels(llvm::ArrayRef<KernelSummary> Kernels);

/// One name for each of Compiled. A kernel that Source does not have gets the
/// best name that its symbol gives.
std::vector<KernelName> nameKernels(llvm::ArrayRef<KernelResources> Compiled,
                                    llvm::ArrayRef<KernelSummary> Source);

/// The label of a kernel of which nothing else is known.
std::string labelOf(llvm::StringRef Symbol);

/// All that may stand between the square brackets of the kernel's label.
std::vector<std::string> tagsOf(llvm::StringRef Symbol);

} // namespace regopt

#endif
