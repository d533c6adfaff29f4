#include "Rewrite/OriginalLines.h"

#include "Frontend/RawText.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regopt {

static std::vector<Landmark> lineDirectives(StringRef Text) {
  std::vector<Landmark> All = findLandmarks(Text);
  erase_if(All, [](const Landmark &L) { return L.Kind != Landmark::Line; });
  return All;
}

/// Added lines end in a `#line`, which continues the numbering of the user's
/// last one.
OriginalLines::OriginalLines(StringRef Original, StringRef Expanded)
    : Expanded(Expanded) {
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

} // namespace regopt
