// Unified diffs, by Myers' algorithm.
#include "Support/Files.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regopt {
namespace {

constexpr size_t ContextLines = 3;

struct DiffLine {
  /// ' ', '-' or '+'.
  char Mark;
  StringRef Text;
};

/// Each keeps its line ending.
std::vector<StringRef> linesOf(StringRef Text) {
  std::vector<StringRef> Lines;
  while (!Text.empty()) {
    Lines.push_back(
        Text.take_front(std::min(Text.find('\n'), Text.size() - 1) + 1));
    Text = Text.drop_front(Lines.back().size());
  }
  return Lines;
}

/// Row D holds, for each diagonal K = X - Y that D edits can reach, the
/// furthest X on it.
class Frontiers {
public:
  int &at(int D, int K) { return Rows[D][(K + D) / 2]; }
  void addRow() { Rows.emplace_back(Rows.size() + 1); }
  bool comesByInsertion(int D, int K) {
    return K == -D || (K != D && at(D - 1, K - 1) < at(D - 1, K + 1));
  }
  /// Where the edit that leads onto the diagonal lands.
  int entry(int D, int K) {
    if (D == 0)
      return 0;
    return comesByInsertion(D, K) ? at(D - 1, K + 1) : at(D - 1, K - 1) + 1;
  }

private:
  std::vector<std::vector<int>> Rows;
};

std::vector<DiffLine> align(ArrayRef<StringRef> Old, ArrayRef<StringRef> New) {
  const int N = Old.size(), M = New.size();
  Frontiers Reach;
  int D = -1;
  for (bool Done = false; !Done;) {
    ++D;
    Reach.addRow();
    for (int K = -D; K <= D && !Done; K += 2) {
      int X = Reach.entry(D, K);
      while (X < N && X - K < M && Old[X] == New[X - K])
        ++X;
      Reach.at(D, K) = X;
      Done = X == N && X - K == M;
    }
  }

  std::vector<DiffLine> Lines;
  for (int K = N - M; D >= 0; --D) {
    const int Entry = Reach.entry(D, K);
    for (int X = Reach.at(D, K); X > Entry; --X)
      Lines.push_back({' ', Old[X - 1]});
    if (D == 0)
      break;
    if (Reach.comesByInsertion(D, K)) {
      Lines.push_back({'+', New[Entry - K - 1]});
      ++K;
    } else {
      Lines.push_back({'-', Old[Entry - 1]});
      --K;
    }
  }
  std::reverse(Lines.begin(), Lines.end());
  return Lines;
}

std::string hunkRange(size_t Before, size_t Count) {
  return formatv("{0},{1}", Count ? Before + 1 : Before, Count);
}

} // namespace

std::string unifiedDiff(StringRef Name, StringRef Old, StringRef New) {
  if (Old == New)
    return "";
  const std::vector<DiffLine> Lines = align(linesOf(Old), linesOf(New));
  std::vector<bool> Shown(Lines.size());
  for (size_t I = 0; I < Lines.size(); ++I)
    if (Lines[I].Mark != ' ')
      std::fill(Shown.begin() + (I - std::min(I, ContextLines)),
                Shown.begin() + std::min(I + ContextLines + 1, Lines.size()),
                true);

  // The tab tells patch where a name with spaces ends.
  std::string Patch = formatv("--- a/{0}{1}\n+++ b/{0}{1}\n", Name,
                              Name.contains(' ') ? "\t" : "");
  size_t OldLine = 0, NewLine = 0;
  for (size_t I = 0; I < Lines.size();) {
    const bool InHunk = Shown[I];
    const size_t OldStart = OldLine, NewStart = NewLine;
    std::string Body;
    for (; I < Lines.size() && Shown[I] == InHunk; ++I) {
      OldLine += Lines[I].Mark != '+';
      NewLine += Lines[I].Mark != '-';
      Body += Lines[I].Mark;
      Body += Lines[I].Text;
      if (Body.back() != '\n')
        Body += "\n\\ No newline at end of file\n";
    }
    if (InHunk)
      Patch += "@@ -" + hunkRange(OldStart, OldLine - OldStart) + " +" +
               hunkRange(NewStart, NewLine - NewStart) + " @@\n" + Body;
  }
  return Patch;
}

} // namespace regopt
