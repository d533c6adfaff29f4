// Why a kernel uses what it uses. lib/Advice tries the remedies.
#ifndef REGOPT_EXPLAIN_FINDINGS_H
#define REGOPT_EXPLAIN_FINDINGS_H

#include "Binary/PtxasLog.h"
#include "Explain/Listing.h"
#include "Model/Outline.h"
#include "Report/Report.h"

namespace regopt {

/// What the source and each stage of the compiler say about one kernel.
struct Evidence {
  const KernelReport &Kernel;
  const KernelResources &Made;
  const CodegenOptions &Codegen;
  /// Made with line information.
  const PtxModule &Ptx;
  const LibraryFiles &Library;
  /// Null for a kernel that the parse did not find.
  const KernelSummary *Summary = nullptr;
  /// Null without nvdisasm.
  const KernelProfile *Profile = nullptr;
  /// The kernel and the functions that it reaches.
  std::vector<const FunctionOutline *> Outlines;
  /// What ptxas gives it without `printf` and the like, where that is known.
  std::optional<unsigned> RegistersWithoutRuntime;

  /// A place, with its file's name only when that is not the kernel's.
  std::string place(const SourceLine &Where) const;
  /// The innermost of the lines that is no library's, or else the kernel's.
  SourceLine usersLine(const LineChain &Lines) const;
};

/// The gravest first.
std::vector<Finding> explainKernel(const Evidence &Facts);

struct StackUse {
  /// One for each variable in local memory, and for each other cause.
  std::vector<Finding> Findings;
  std::set<const OutlineVariable *> Variables;
  /// The part of the stack that is left for spills.
  unsigned SpillBytes = 0;
};

StackUse explainLocalMemory(const Evidence &Facts);
/// The findings on spills and on the peak.
std::vector<Finding> explainPressure(const Evidence &Facts,
                                     const StackUse &Stack);
std::vector<Finding> explainCalls(const Evidence &Facts);

} // namespace regopt

#endif
