// All that is known of the kernel before the search starts.
#ifndef REGOPT_SEARCH_SUBJECT_H
#define REGOPT_SEARCH_SUBJECT_H

#include "Model/Rewrite.h"
#include "Search/Candidate.h"
#include "Target/Gpu.h"

namespace regopt::search {

struct Subject {
  KernelSummary Kernel;
  /// The kernel first, then the functions that it reaches.
  std::vector<FunctionOutline> Functions;
  /// The number of blocks in its `__launch_bounds__`, where that can be edited.
  SourceSpan MinBlocksText;
  const Gpu *Card = nullptr;
  CodegenOptions Codegen;
  /// The size of the launch's blocks, where known.
  std::optional<unsigned> Threads;
  /// None when the kernel has dynamic shared memory of an unknown size.
  std::optional<unsigned> DynamicSharedBytes = 0;
  /// The user's `--maxregs`.
  std::optional<unsigned> MaxRegisters;

  bool isLaunchKnown() const { return Threads && DynamicSharedBytes; }
  /// Whether the budget takes an edit of the kernel's `__launch_bounds__`.
  bool isLoosenedBy(const Budget &Limit) const {
    return Limit.Blocks && MinBlocksText.isValid();
  }
  /// The block size that launch bounds are worked out for.
  std::optional<unsigned> largestBlock() const {
    return Kernel.Threads ? Kernel.Threads : Threads;
  }
};

} // namespace regopt::search

#endif
