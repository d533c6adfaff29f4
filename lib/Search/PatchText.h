// The source with the directives of candidates added.
#ifndef REGOPT_SEARCH_PATCHTEXT_H
#define REGOPT_SEARCH_PATCHTEXT_H

#include "Search/Candidate.h"

namespace regopt::search {

struct PatchStyle {
  /// Where the `kernel` directive goes.
  SourcePos Kernel;
  /// The block size to state where one is needed; 0 if the source states it.
  unsigned Threads = 0;
  /// Marks every directive with `arch(...)`, unless 0.
  Arch Only = 0;
  /// When valid, a number of blocks replaces this text and needs no directive.
  SourceSpan MinBlocks;
  /// The functions that are edited. Each directive takes the condition of the
  /// innermost, and the `kernel` directive that of the first.
  llvm::ArrayRef<FunctionOutline> Functions;
  /// The statements that launch the kernel.
  llvm::ArrayRef<SourcePos> Launches;
  /// To state where a candidate takes shared memory, if the source hides it.
  std::optional<unsigned> DynamicSharedBytes;

  /// What the `kernel` directive has to say about launches for the plan.
  std::map<Quantity, unsigned> toState(const Candidate &Plan) const;
};

/// The second argument of an attribute that reads `__launch_bounds__(...)`, or
/// an invalid span. Text is the whole file.
SourceSpan findMinBlocks(const SourceSpan &Attribute, llvm::StringRef Text);

struct PatchedSource {
  /// The files that change.
  FileContents Files;
  /// What makes them of the sources, in order.
  TextEdits Edits;
  /// The pragmas that each new line belongs to, by file and line.
  std::multimap<std::pair<std::string, unsigned>, Pragma> Lines;
};

/// The directives for one kernel.
struct StyledPlan {
  const Candidate &Plan;
  const PatchStyle &Style;
};

/// Sources holds every file that the candidates or the styles name.
PatchedSource applyCandidates(llvm::ArrayRef<StyledPlan> Plans,
                              const FileContents &Sources);

inline PatchedSource applyCandidate(const Candidate &Plan,
                                    const PatchStyle &Style,
                                    const FileContents &Sources) {
  return applyCandidates(StyledPlan{Plan, Style}, Sources);
}

} // namespace regopt::search

#endif
