#include "Report/Names.h"

#include "Binary/Symbols.h"
#include "Report/Terminal.h"
#include "Report/Wording.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regopt {
namespace {

/// A name, cut after each '<' and ", ".
using Pieces = std::vector<StringRef>;

Pieces piecesOf(StringRef Name) {
  Pieces All;
  while (!Name.empty()) {
    const size_t Last = std::min(Name.find_first_of("<,"), Name.size() - 1);
    All.push_back(Name.take_front(Name.find_first_not_of(' ', Last + 1)));
    Name = Name.drop_front(All.back().size());
  }
  return All;
}

std::string asArgument(StringRef Piece) {
  return Piece.rtrim("<>, ").str() + ", ";
}

/// The template's name, then the pieces that set Own apart from its Family.
std::string distinguishingParts(const Pieces &Own,
                                const std::set<Pieces> &Family) {
  std::set<size_t> Telling;
  for (const Pieces &Other : Family)
    if (auto Differs = std::ranges::mismatch(Own, Other).in1;
        Differs != Own.end())
      Telling.insert(Differs - Own.begin());
  std::string Text = Own.front().str();
  size_t Next = 1;
  for (size_t Index : Telling) {
    if (Index > Next)
      Text += "..., ";
    Text += asArgument(Own[Index]);
    Next = Index + 1;
  }
  if (Next < Own.size())
    return Text + "...>";
  return StringRef(Text).rtrim(", ").str() + ">";
}

} // namespace

std::vector<std::string> shortenNames(ArrayRef<std::string> Names,
                                      size_t Width) {
  std::vector<std::string> Bare;
  for (const std::string &Name : Names)
    Bare.push_back(withoutScopes(printable(Name)));
  std::map<StringRef, std::set<Pieces>> Families;
  for (const std::string &Name : Bare)
    if (const Pieces Own = piecesOf(Name); !Own.empty())
      Families[Own.front()].insert(Own);

  std::vector<std::string> Result;
  for (auto [Name, Unscoped] : zip(Names, Bare)) {
    std::string Text = printable(Name);
    if (widthOf(Text) > Width)
      Text = Unscoped;
    if (widthOf(Text) > Width && StringRef(Text).contains('<')) {
      const Pieces Own = piecesOf(Unscoped);
      Text = distinguishingParts(Own, Families[Own.front()]);
    }
    Result.push_back(cutMiddle(Text, Width));
  }
  return Result;
}

} // namespace regopt
