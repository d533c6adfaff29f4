// All that is known of the kernel before the search starts.
#ifndef REGOPT_SEARCH_SUBJECT_H
#define REGOPT_SEARCH_SUBJECT_H

#include "Model/Geometry.h"
#include "Model/Rewrite.h"
#include "Model/SteadyArguments.h"
#include "Search/PatchText.h"
#include "Search/Scope.h"
#include "Target/Gpu.h"
#include "Toolchain/Job.h"
#include "llvm/Support/Error.h"

namespace regopt::search {

class RelatedFiles;
struct ProjectInput;

/// Threads in a block, and its dynamic shared memory.
struct LaunchSize {
  std::optional<unsigned> Threads, SharedBytes;
};

struct Subject {
  /// For an estimate, when nothing tells the size of a block.
  static constexpr unsigned UsualThreads = 128;

  /// Seen has the launches that runs have shown, the one to judge for first.
  /// With any, the patch is to be measured, and no other kernel may change. It
  /// fails when the kernel lies where no directive can go, or when a launch
  /// contradicts Stated.
  static llvm::Expected<Subject> describe(const ParsedFile &File, size_t Kernel,
                                          const ProjectInput &Input,
                                          LaunchSize Stated,
                                          llvm::ArrayRef<Geometry> Seen);

  KernelSummary Kernel;
  /// The functions that a patch may edit. The first takes the `kernel`
  /// directive, and counts as the kernel even if it is a lambda or a functor's.
  std::vector<FunctionOutline> Functions;
  /// The number of blocks in its `__launch_bounds__`, where that can be edited.
  SourceSpan MinBlocksText;
  const Gpu *Card = nullptr;
  CodegenOptions Codegen;
  /// The launch that candidates are judged for, where known.
  std::optional<unsigned> Threads, DynamicSharedBytes = 0;
  /// The largest block and dynamic shared memory of all kernels that its budget
  /// governs, where known.
  std::optional<unsigned> MostThreads, MostSharedBytes;
  /// The user's `--maxregs`.
  std::optional<unsigned> MaxRegisters;
  /// The user's word that no launch is larger.
  LaunchSize Stated;
  std::shared_ptr<const RelatedFiles> Related;
  /// The compiles that a device link may join, the kernel's own among them.
  std::vector<Job> Linkable;
  /// The functions that no patch may edit, by name, with the reason.
  std::map<std::string, std::string> LeftAlone;
  /// The name of such a function, by each of its variables.
  std::map<SourcePos, std::string> OwnersLeftAlone;
  /// A run has shown a launch that the source does not have.
  bool HasHiddenLaunch = false;
  /// A run has shown that another build may get another launch.
  bool HasDerivedLaunch = false;
  /// As the profiles have them.
  SteadyArguments Arguments;
  /// What messages call the kernel.
  std::string Label;
  Scope Reach;

  /// Of a kernel of the project, by the source and by the user's word.
  FileLaunches launchesOf(const KernelSummary &Each) const;
  /// The same, where the source shows these launches.
  FileLaunches withWord(const KernelSummary &Each, FileLaunches Known) const;
  bool fitsBudget(unsigned Registers) const {
    return Registers <= MaxRegisters.value_or(MaxRegistersPerThread);
  }
  bool isLaunchKnown() const { return Threads && DynamicSharedBytes; }
  /// Whether the budget takes an edit of the kernel's `__launch_bounds__`.
  bool isLoosenedBy(const Budget &Limit) const {
    return Limit.Blocks && MinBlocksText.isValid();
  }
  /// The block size that launch bounds are worked out for. It is a guess where
  /// neither the kernel's bounds nor MostThreads give it.
  unsigned largestBlock() const {
    return Kernel.Threads.value_or(
        MostThreads.value_or(Threads.value_or(UsualThreads)));
  }
};

} // namespace regopt::search

#endif
