// A set of directives to add to the source.
#ifndef REGOPT_SEARCH_CANDIDATE_H
#define REGOPT_SEARCH_CANDIDATE_H

#include "Model/Directive.h"
#include "Model/Rewrite.h"
#include "llvm/ADT/ArrayRef.h"

namespace regopt::search {

/// A directive, or a part of one that can go by itself. The budget is none.
struct Pragma {
  enum KindType {
    Place,
    Region,
    Cut,
    Unroll,
    Inline,
    /// One value of the kernel's `specialize`.
    Constant,
    GridConstant,
    /// It stands for a directive on each of PatchStyle::Launches.
    Launch,
    /// No directive: Values is plain CUDA to insert.
    Text
  } Kind = Cut;
  /// It goes before this byte, and a region's `end` before End.
  SourcePos Where, End;
  Boundary Edge = Boundary::Barrier;
  Placement Home = Placement::Registers;
  /// The variable or the function that it is about, or those that a region
  /// parks.
  std::vector<std::string> Names;
  /// The argument of a cut's `values` clause, which is empty for all values; or
  /// the value of a constant.
  std::string Values;
  /// How many variables the declaration under a `place` has.
  unsigned Declarators = 1;
  /// The threads of a block, or the copies of a loop's body: 0 for all.
  unsigned Count = 0;
  Inlining How = Inlining::Always;

  static Pragma place(const OutlineVariable &Variable, Placement Home);
  static Pragma gridConstant(const FunctionOutline &Kernel,
                             const std::string &Parameter);

  bool isPark() const { return Kind == Region && !Names.empty(); }
  bool isBoundary() const {
    return Kind == Cut || (Kind == Region && !isPark());
  }
  bool operator==(const Pragma &) const = default;
};

/// The `kernel` directive. At most one of the numbers is set.
struct Budget {
  unsigned Blocks = 0;
  unsigned MaxRegs = 0;
  bool SpillShared = false;

  Directive directive() const;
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

  std::vector<Pragma> ofKind(Pragma::KindType Kind) const;
  std::vector<Pragma> boundaries() const;
  std::vector<Pragma> placements() const { return ofKind(Pragma::Place); }
  std::vector<Pragma> parks() const;
  /// How much there is for a reader to take in. 0 for the original.
  unsigned size() const;
  /// Whether it has no meaning without `threads(N)`.
  bool needsBlockSize() const;
  /// By `park`, `place(shared)` or `spill(shared)`.
  bool takesSharedMemory() const;
  /// It only edits the text, and adds no directive.
  bool isPlainCuda() const { return size() == ofKind(Pragma::Text).size(); }
  /// For a table: "blocks(4), 3 light cuts, bins in shared".
  std::string describe() const;

  bool operator==(const Candidate &) const = default;

private:
  std::vector<Pragma> Pragmas;
};

} // namespace regopt::search

#endif
