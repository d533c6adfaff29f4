#include "Search/Evictions.h"

#include "Search/Ordering.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regopt::search {
namespace {

/// Variables that are used alike, as the x, y and z of the same points are.
/// Moving one of them alone seldom makes enough room to show a gain.
struct Family {
  std::vector<const OutlineVariable *> Members;
  /// The work during which they hold registers, for each line that uses them.
  double Idleness = 0;

  unsigned bytes() const { return Members.size() * Members[0]->Bytes; }
  bool admits(const OutlineVariable &Other) const {
    const OutlineVariable &First = *Members[0];
    const bool AreTogether = Other.Declaration == First.Declaration ||
                             (Other.Where.File == First.Where.File &&
                              any_of(Other.UseLines, [&](unsigned Line) {
                                return is_contained(First.UseLines, Line);
                              }));
    return AreTogether && Other.Bytes == First.Bytes &&
           Other.UseLines.size() == First.UseLines.size();
  }
};

} // namespace

static double idlenessOf(const OutlineVariable &Variable,
                         ArrayRef<Block> Blocks) {
  unsigned Longest = 0;
  for (const Block &Home : Blocks) {
    unsigned Work = 0;
    for (size_t I = 0; I + 1 < Home.Gaps.size(); ++I)
      if (const SourcePos &At = Home.Gaps[I]->Where;
          At.File == Variable.Where.File &&
          At.Line >= *Variable.UseLines.begin() &&
          At.Line <= *Variable.UseLines.rbegin())
        Work += Home.WorkBefore[I + 1] - Home.WorkBefore[I];
    Longest = std::max(Longest, Work);
  }
  return double(Longest) / Variable.UseLines.size();
}

/// Those that would free the most come first.
static std::vector<Family> familiesOf(ArrayRef<const OutlineVariable *> Movable,
                                      ArrayRef<Block> Blocks, unsigned Room) {
  constexpr unsigned FewestBytes = 24;
  constexpr double LeastShare = 0.1;
  std::vector<Family> Families;
  for (const OutlineVariable *Each : Movable) {
    if (Each->RuntimeIndex || Each->UseLines.empty() ||
        !Each->mayBePlaced(Placement::Shared))
      continue;
    auto Own = find_if(Families, [&](const Family &Known) {
      return Known.admits(*Each) && Known.bytes() + Each->Bytes <= Room;
    });
    if (Own != Families.end())
      Own->Members.push_back(Each);
    else if (Each->Bytes <= Room)
      Families.push_back({{Each}, idlenessOf(*Each, Blocks)});
  }
  double Idlest = 0;
  for (const Family &Each : Families)
    Idlest = std::max(Idlest, Each.Idleness);
  erase_if(Families, [&](const Family &Each) {
    return Each.bytes() < FewestBytes || Each.Idleness < Idlest * LeastShare;
  });
  sortByFalling(Families,
                [](auto &Each) { return Each.Idleness * Each.bytes(); });
  return Families;
}

std::vector<std::vector<Pragma>>
findEvictions(ArrayRef<const OutlineVariable *> Movable, ArrayRef<Block> Blocks,
              unsigned Room) {
  constexpr unsigned MostFamilies = 5;
  const std::vector<Family> Families = familiesOf(Movable, Blocks, Room);
  // Each family alone, and with all before it while the room lasts.
  std::vector<std::vector<Pragma>> Sets;
  std::vector<Pragma> Together;
  for (const Family &Each : ArrayRef(Families).take_front(MostFamilies)) {
    std::vector<Pragma> Alone;
    for (const OutlineVariable *Member : Each.Members)
      Alone.push_back(Pragma::place(*Member, Placement::Shared));
    Sets.push_back(Alone);
    if (Each.bytes() > Room)
      continue;
    Room -= Each.bytes();
    append_range(Together, Alone);
    if (Together != Alone)
      Sets.push_back(Together);
  }
  return Sets;
}

} // namespace regopt::search
