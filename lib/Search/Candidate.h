// A set of directives to add to the source, and the source with them added.
#ifndef REGOPT_SEARCH_CANDIDATE_H
#define REGOPT_SEARCH_CANDIDATE_H

#include "Model/Rewrite.h"
#include "llvm/ADT/ArrayRef.h"

namespace regopt::search {

/// A directive inside a function body.
struct Pragma {
  enum KindType { Place, Region, Cut } Kind = Cut;
  /// It goes before this byte, and a region's `end` before End.
  SourcePos Where, End;
  Boundary Edge = Boundary::Barrier;
  Placement Home = Placement::Registers;
  /// The variable that is placed, or those that a region parks.
  std::vector<std::string> Names;
  /// The argument of a cut's `values` clause. Empty for all values.
  std::string Values;
  /// How many variables the declaration under a `place` has.
  unsigned Declarators = 1;

  static Pragma place(const OutlineVariable &Variable, Placement Home);

  bool isPark() const { return Kind == Region && !Names.empty(); }
  bool isBoundary() const { return Kind != Place && !isPark(); }
  bool operator==(const Pragma &) const = default;
};

/// The `kernel` directive. At most one of the numbers is set.
struct Budget {
  unsigned Blocks = 0;
  unsigned MaxRegs = 0;
  bool SpillShared = false;

  bool isCap() const { return Blocks || MaxRegs; }
  bool operator==(const Budget &) const = default;
};

class Candidate {
public:
  Budget Limit;

  /// In source order, so that equal sets compare equal.
  llvm::ArrayRef<Pragma> pragmas() const { return Pragmas; }
  /// Each replaces a pragma of its kind at its place.
  Candidate with(llvm::ArrayRef<Pragma> More) const;
  Candidate with(const Budget &Other) const;
  Candidate without(llvm::ArrayRef<Pragma> Unwanted) const;

  std::vector<Pragma> boundaries() const;
  std::vector<Pragma> placements() const;
  std::vector<Pragma> parks() const;
  /// How much there is for a reader to take in. 0 for the original.
  unsigned size() const;
  /// Whether it has no meaning without `threads(N)`.
  bool needsBlockSize() const;
  /// For a table: "blocks(4), 3 light cuts, bins in shared".
  std::string describe() const;

  bool operator==(const Candidate &) const = default;

private:
  std::vector<Pragma> Pragmas;
};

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
};

/// The second argument of an attribute that reads `__launch_bounds__(...)`, or
/// an invalid span. Text is the whole file.
SourceSpan findMinBlocks(const SourceSpan &Attribute, llvm::StringRef Text);

struct PatchedSource {
  /// The files that change.
  FileContents Files;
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
