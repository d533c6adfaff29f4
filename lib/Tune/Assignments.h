// Finds the source of the kernels that a program spends its time in.
#ifndef REGOPT_TUNE_ASSIGNMENTS_H
#define REGOPT_TUNE_ASSIGNMENTS_H

#include "Search/KernelFile.h"
#include "Tune/HotKernels.h"

namespace regopt::tune {

inline constexpr llvm::StringLiteral NoSource = "it has no source here";

/// One kernel to tune.
struct Assignment {
  std::string Label;
  /// Without a profile it has one launch and nothing else, and the kernel is
  /// whichever of File's named ones gets there.
  HotKernel Seen;
  std::optional<search::KernelFile> File;
  /// Why it has no file, or empty.
  std::string WhyNot;
};

/// For the kernels of Ranked that are worth a search.
std::vector<Assignment> assignHotKernels(llvm::ArrayRef<HotKernel> Ranked,
                                         llvm::ArrayRef<Job> Jobs, Arch Card,
                                         const search::ProjectInput &Project);

/// For the one of File's named kernels that takes the most time, if any ran.
std::optional<Assignment> assignNamedKernel(llvm::ArrayRef<HotKernel> Ranked,
                                            const search::KernelFile &File);

} // namespace regopt::tune

#endif
