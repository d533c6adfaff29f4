// Live registers and spills of one kernel by source line, through inlined and
// real calls.
#ifndef REGOPT_BINARY_PROFILE_H
#define REGOPT_BINARY_PROFILE_H

#include "Binary/Cubin.h"
#include "Binary/Sass.h"

namespace regopt {

/// What some instructions cost. Counts are of the code, not of a run.
struct CodeCost {
  /// The most registers that are live at any of them.
  unsigned Live = 0;
  unsigned Instructions = 0;
  /// Stores and loads that ptxas added for want of registers.
  unsigned Spills = 0;
  /// Other stores and loads of local memory.
  unsigned LocalAccesses = 0;

  void add(const CodeCost &Other);
};

struct KernelProfile {
  /// Instructions with no line stand under the empty chain.
  std::map<LineChain, CodeCost> Chains;

  /// A line counts for itself and for the code that it calls.
  std::map<SourceLine, CodeCost> byLine() const;
  /// The code on the lines between two directives and the code that it calls.
  /// None when no instruction is left there.
  std::optional<CodeCost> between(const SourcePos &Begin,
                                  const SourcePos &End) const;
  /// The first chain with the most live registers; null without line
  /// information.
  const std::pair<const LineChain, CodeCost> *peak() const;
};

/// Symbol must be in Code. Spilled says that ptxas counted spills: when the
/// cubin marks none, as an older toolkit's does, every access to local memory
/// is then taken for one.
KernelProfile profileKernel(const SassModule &Code, const Cubin &Binary,
                            llvm::StringRef Symbol, bool Spilled);

} // namespace regopt

#endif
