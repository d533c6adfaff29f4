#include "Rewrite/OriginalLines.h"

#include "Frontend/RawText.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regopt {

namespace {

class OriginalLines {
public:
  /// Expanded must outlive it.
  OriginalLines(StringRef Original, StringRef Expanded);

  void restore(SourcePos &Where) const {
    Where.Line = lineAt(Where.Offset);
    if (Where.Line <= Starts.size())
      Where.Offset = Starts[Where.Line - 1] + Where.Column - 1;
  }

private:
  /// The physical line of the original, for a byte of the expanded text.
  unsigned lineAt(unsigned Offset) const;

  StringRef Expanded;
  /// The original's line at some offsets. No line is added between two.
  std::map<unsigned, unsigned> Known = {{0, 1}};
  /// Of the original's lines.
  std::vector<unsigned> Starts = {0};
};

} // namespace

static std::vector<Landmark> lineDirectives(StringRef Text) {
  std::vector<Landmark> All = findLandmarks(Text);
  erase_if(All, [](const Landmark &L) { return L.Kind != Landmark::Line; });
  return All;
}

/// Added lines end in a `#line`, which continues the numbering of the user's
/// last one.
OriginalLines::OriginalLines(StringRef Original, StringRef Expanded)
    : Expanded(Expanded) {
  for (auto [Offset, Byte] : enumerate(Original))
    if (Byte == '\n')
      Starts.push_back(Offset + 1);
  const std::vector<Landmark> Users = lineDirectives(Original);
  auto Next = Users.begin();
  unsigned Counted = 0, Physical = 1;
  int Shift = 0;
  for (const Landmark &Each : lineDirectives(Expanded)) {
    if (Next != Users.end()) {
      Physical += Original.slice(std::exchange(Counted, Next->Next), Next->Next)
                      .count('\n');
      if (Each.Number == Next->Number && lineAt(Each.Next) == Physical) {
        Shift = int(Physical - Each.Number);
        ++Next;
      }
    }
    Known[Each.Next] = Each.Number + Shift;
  }
}

unsigned OriginalLines::lineAt(unsigned Offset) const {
  const auto [Start, Line] = *std::prev(Known.upper_bound(Offset));
  return Line + Expanded.slice(Start, Offset).count('\n');
}

void restoreLines(RewriteResult &Result, const FileContents &Expanded,
                  vfs::FileSystem &Originals) {
  std::map<std::string, OriginalLines> Numberings;
  for (const auto &[Path, Text] : Expanded)
    if (auto Original = Originals.getBufferForFile(Path))
      Numberings.try_emplace(Path, (*Original)->getBuffer(), Text);
  auto Restore = [&](SourcePos &Where) {
    if (auto Found = Numberings.find(Where.File);
        Where.Offset && Found != Numberings.end())
      Found->second.restore(Where);
  };

  Diagnostics Restored;
  for (Diagnostic &D : Result.Diags.distinct()) {
    Restore(D.Where);
    for (Note &N : D.Notes)
      Restore(N.Where);
    // The assignment brings back the severity, the notes and the fix.
    Restored.error({}, {}) = D;
  }
  Result.Diags = Restored;
  for (ExportedFunction &Function : Result.Exports)
    Restore(Function.Where);
  for (KernelSummary &Kernel : Result.Kernels) {
    for (SourcePos *Where : {&Kernel.Where, &Kernel.End, &Kernel.SpillWhere})
      Restore(*Where);
    if (Kernel.Cap)
      Restore(Kernel.Cap->Where);
    if (Kernel.Body) {
      Restore(Kernel.Body->Where);
      Restore(Kernel.Body->End);
    }
    for (PlacedVariable &Variable : Kernel.Placed) {
      Restore(Variable.Where);
      for_each(Variable.Uses, Restore);
    }
    for (RegionSummary &Region : Kernel.Regions) {
      const bool IsNamedByLine = Region.Name == defaultName(Region.Begin);
      Restore(Region.Begin);
      Restore(Region.End);
      if (IsNamedByLine)
        Region.Name = defaultName(Region.Begin);
    }
  }
}

} // namespace regopt
