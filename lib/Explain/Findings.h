// Why a kernel uses what it uses, and the directive to try for each reason.
#ifndef REGOPT_EXPLAIN_FINDINGS_H
#define REGOPT_EXPLAIN_FINDINGS_H

#include "Binary/PtxasLog.h"
#include "Model/Directive.h"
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
  /// Null for a kernel that the parse did not find.
  const KernelSummary *Summary = nullptr;
  /// Null without nvdisasm.
  const KernelProfile *Profile = nullptr;
  /// The kernel and the functions that it reaches.
  std::vector<const FunctionOutline *> Outlines;
  /// The one of them that takes the kernel's budget: its lambda or functor, or
  /// else itself. Null for a kernel that the parse did not find.
  const FunctionOutline *Head = nullptr;

  /// A place, with its file's name only when that is not the kernel's.
  std::string place(const SourceLine &Where) const;
  /// Where a `kernel` directive goes: "on the kernel", "first in the lambda".
  std::string onKernel() const;
  /// Ends F with D, limited to this instantiation of In, or with the reason why
  /// no directive can stand there. In is null where the function is not known.
  void propose(Finding &F, Directive D, const FunctionOutline *In) const;
  /// Ends F with the `kernel` directive D and its `threads(N)`, and says so
  /// when N is a guess.
  void adviseWithBlock(Finding &F, Directive D) const;
  /// Ends F with a budget, which names no block size that is a guess: a larger
  /// launch would fail.
  void adviseBudget(Finding &F, unsigned Registers) const;
  /// Where a cap on the kernel alone could fail the device link, ends F with
  /// one for its callees instead, and returns true.
  bool adviseOnCallees(Finding &F, unsigned Registers) const;
};

/// The gravest first.
std::vector<Finding> explainKernel(const Evidence &Facts);

/// Adds a finding for each variable in local memory and for stack that none of
/// them explains. Returns those variables.
std::set<const OutlineVariable *>
explainLocalMemory(const Evidence &Facts, std::vector<Finding> &Findings);

/// Adds the findings on spills and on the peak.
void explainPressure(const Evidence &Facts,
                     const std::set<const OutlineVariable *> &InMemory,
                     std::vector<Finding> &Findings);

} // namespace regopt

#endif
