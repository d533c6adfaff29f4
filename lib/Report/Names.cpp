#include "Report/Names.h"

#include "Binary/KernelFilter.h"
#include "Binary/NameText.h"
#include "Report/Terminal.h"
#include "Report/Wording.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regopt {
namespace {

/// A list of arguments without its brackets, cut after each '<' and ", ".
using Pieces = std::vector<StringRef>;

Pieces piecesOf(StringRef List) {
  Pieces All;
  for (List = List.drop_front().drop_back(List.size() > 1); !List.empty();) {
    const size_t Last = std::min(List.find_first_of("<,"), List.size() - 1);
    All.push_back(List.take_front(List.find_first_not_of(' ', Last + 1)));
    List = List.drop_front(All.back().size());
  }
  return All;
}

std::string withOnly(const std::set<size_t> &Kept, StringRef List) {
  std::vector<StringRef> Shown;
  for (auto [Index, Piece] : enumerate(piecesOf(List)))
    if (Kept.count(Index))
      Shown.push_back(Piece.rtrim("<>, "));
    else if (Shown.empty() || Shown.back() != Ellipsis)
      Shown.push_back(Ellipsis);
  return List.front() + join(Shown, ", ") + List.back();
}

/// The pieces that set List apart from the others of its Family, for a reader
/// and for `--kernel`. Where they exceed Room, the first of them, and IsCut.
std::string distinguishingParts(StringRef List,
                                const std::map<StringRef, Pieces> &Family,
                                size_t Room, bool &IsCut) {
  const Pieces &Own = Family.at(List);
  std::set<size_t> Telling;
  for (const Pieces &Other : make_second_range(Family))
    if (auto Differs = std::ranges::mismatch(Own, Other).in1;
        Differs != Own.end())
      Telling.insert(Differs - Own.begin());
  // An ellipsis does not say how many pieces it stands for.
  std::set<size_t> Enough = Telling;
  std::string Text = withOnly(Enough, List);
  size_t Next = 0;
  for (StringRef Other : make_first_range(Family))
    while (Other != List && Next < Own.size() && abbreviates(Text, Other)) {
      Enough.insert(Next++);
      Text = withOnly(Enough, List);
    }
  if (widthOf(Text) <= Room || Family.size() == 1)
    return Text;
  IsCut = true;
  while (widthOf(Text = withOnly(Telling, List)) > Room && !Telling.empty())
    Telling.erase(*Telling.rbegin());
  return Text;
}

} // namespace

std::vector<std::string> shortenNames(ArrayRef<std::string> Names,
                                      size_t Width) {
  std::vector<std::string> Bare;
  for (const std::string &Name : Names)
    Bare.push_back(withoutScopes(printable(Name)));
  // By the name without its lists, and the index of a list.
  std::map<std::pair<std::string, size_t>, std::map<StringRef, Pieces>>
      Families;
  for (const std::string &Name : Bare)
    for (auto [Index, Part] : enumerate(splitAtLists(Name)))
      if (Index % 2)
        Families[{withoutLists(Name), Index}][Part] = piecesOf(Part);

  std::vector<std::string> Result;
  for (auto [Name, Unscoped] : zip(Names, Bare)) {
    std::string &Text = Result.emplace_back(printable(Name));
    if (widthOf(Text) > Width)
      Text = Unscoped;
    if (widthOf(Text) <= Width)
      continue;
    const std::string Stem = withoutLists(Unscoped), Sum = checksumOf(Name);
    size_t Room = Width - std::min(Width, widthOf(Stem) + Sum.size());
    bool IsCut = false;
    Text.clear();
    for (auto [Index, Part] : enumerate(splitAtLists(Unscoped))) {
      if (Index % 2 == 0) {
        Text += Part;
        continue;
      }
      const std::string List =
          distinguishingParts(Part, Families[{Stem, Index}], Room, IsCut);
      Room -= std::min(Room, widthOf(List));
      Text += List;
    }
    if (IsCut)
      Text += Sum;
    constexpr size_t WidestName = 80;
    Text = cutMiddle(Text, std::max(Width, WidestName));
  }
  return Result;
}

std::string noSuchKernel(StringRef Filter, std::vector<std::string> Labels,
                         StringRef Noun) {
  constexpr size_t MostNames = 5;
  std::set<std::pair<unsigned, std::string>> ByDistance;
  for (const std::string &Label : Labels)
    ByDistance.emplace(Filter.edit_distance(withoutScopes(withoutLists(Label))),
                       Label);
  Labels.clear();
  append_range(Labels, make_second_range(ByDistance));
  std::string Message = ("no " + Noun + " matches '" + Filter + "'").str();
  if (!Labels.empty())
    Message += "; the nearest:";
  Labels = shortenNames(Labels, TerminalColumns - 4);
  for (const std::string &Label : ArrayRef(Labels).take_front(MostNames))
    Message += "\n  " + shellWord(Label);
  return Message;
}

} // namespace regopt
