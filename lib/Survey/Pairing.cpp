#include "Survey/Pairing.h"

#include "Binary/Symbols.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <array>

using namespace llvm;

namespace regopt {
namespace {

using Entries = std::vector<const BaselineEntry *>;
/// By the entry of the build.
using Pairs = std::map<const BaselineEntry *, const BaselineEntry *>;

/// The entries of one file and target that differ in the numbers of their
/// lambdas alone, in source order. Any other kernel is a family of one.
struct Family {
  std::string File, Kernel, Target;
  Entries Members;

  /// "sm_90" for "sm_90a".
  std::string gpu() const { return StringRef(Target).rtrim("af").str(); }
  std::string name() const { return withoutParameters(Kernel); }

  /// A lambda's name holds its own parameters and those of its function.
  std::string bareName() const {
    if (!StringRef(Kernel).contains('#'))
      return name();
    std::string Bare;
    int Depth = 0;
    for (char C : Kernel) {
      Depth += C == '(';
      if (!Depth)
        Bare += C;
      Depth -= C == ')';
    }
    return Bare;
  }
};

std::vector<unsigned> lambdaNumbers(StringRef Kernel) {
  std::vector<unsigned> Numbers;
  for (StringRef After : drop_begin(split(Kernel, "'lambda"))) {
    unsigned Count = 0;
    Numbers.push_back(After.consumeInteger(10, Count) ? 0 : Count + 1);
  }
  return Numbers;
}

std::vector<Family> familiesOf(ArrayRef<const BaselineEntry *> All) {
  std::map<std::array<std::string, 3>, Entries> ByKey;
  for (const BaselineEntry *E : All)
    ByKey[{E->File, withoutLambdaNumbers(E->Kernel), E->Target}].push_back(E);
  std::vector<Family> Families;
  for (auto &[Key, Members] : ByKey) {
    sort(Members, [](const BaselineEntry *A, const BaselineEntry *B) {
      return lambdaNumbers(A->Kernel) < lambdaNumbers(B->Kernel);
    });
    Families.push_back({Key[0], Key[1], Key[2], std::move(Members)});
  }
  return Families;
}

/// For each of New, its family in Old or null.
std::vector<const Family *> pairFamilies(ArrayRef<Family> Old,
                                         ArrayRef<Family> New) {
  using Key = std::array<std::string, 3>;
  using KeyOf = Key (*)(const Family &);
  constexpr KeyOf Keys[] = {
      [](const Family &F) { return Key{F.Target, F.Kernel, F.File}; },
      [](const Family &F) { return Key{F.gpu(), F.Kernel, F.File}; },
      [](const Family &F) { return Key{F.Target, F.name(), F.File}; },
      [](const Family &F) { return Key{F.gpu(), F.name(), F.File}; },
      [](const Family &F) { return Key{F.Target, F.Kernel}; },
      [](const Family &F) { return Key{F.gpu(), F.Kernel}; },
      [](const Family &F) { return Key{F.gpu(), F.bareName(), F.File}; }};
  std::vector<const Family *> Found(New.size());
  for (KeyOf Of : Keys) {
    std::set<const Family *> Taken(Found.begin(), Found.end());
    std::map<Key, std::vector<const Family *>> Before;
    std::map<Key, std::vector<size_t>> After;
    for (const Family &F : Old)
      if (!Taken.count(&F))
        Before[Of(F)].push_back(&F);
    for (auto [Index, F] : enumerate(New))
      if (!Found[Index])
        After[Of(F)].push_back(Index);
    for (const auto &[Shared, Indices] : After)
      if (Indices.size() == 1 && Before[Shared].size() == 1)
        Found[Indices.front()] = Before[Shared].front();
  }
  return Found;
}

/// Pairs the lambdas whose text has not changed, wherever they stand.
void pairUnchanged(const Entries &Old, const Entries &New, Pairs &Result) {
  std::map<uint32_t, std::array<Entries, 2>> ByText;
  for (size_t Side : {0, 1})
    for (const BaselineEntry *E : Side ? New : Old)
      if (E->Text)
        ByText[E->Text->hash()][Side].push_back(E);
  for (const auto &[Before, After] : make_second_range(ByText))
    if (Before.size() == After.size())
      for (auto [Was, Now] : zip(Before, After))
        Result[Now] = Was;
}

/// A lambda that is still to be paired.
struct Open {
  const BaselineEntry *Entry;
  /// How many unchanged lambdas stand before it.
  size_t Gap;
};

std::vector<Open> openOf(const Entries &All,
                         const std::set<const BaselineEntry *> &Paired) {
  std::vector<Open> Rest;
  for (auto [Index, E] : enumerate(All))
    if (!Paired.count(E))
      Rest.push_back({E, Index - Rest.size()});
  return Rest;
}

/// How well Now fits Was; 0 if it cannot be the same lambda. Any pair is worth
/// more than all else, so that one which has grown does not pass for new. Then
/// the text counts, and last the figures.
double likeness(const Open &Was, const Open &Now) {
  constexpr double AnyPair = 1e6, SameText = 100, MostOfIt = 0.5;
  const BaselineEntry &A = *Was.Entry, &B = *Now.Entry;
  const double Text = A.Text && B.Text ? A.Text->shareIn(*B.Text) +
                                             (A.Text->hash() == B.Text->hash())
                                       : 0;
  if (Was.Gap != Now.Gap && Text <= MostOfIt)
    return 0;
  double Distance = 0;
  for (auto Field : {&BaselineEntry::Registers, &BaselineEntry::SpillStores,
                     &BaselineEntry::SpillLoads, &BaselineEntry::Stack})
    Distance += std::abs(double(A.*Field) - B.*Field);
  return AnyPair + SameText * Text + 1 / (1 + Distance);
}

/// Pairs the others in their order, as a diff pairs lines.
void pairInOrder(ArrayRef<Open> Old, ArrayRef<Open> New, Pairs &Result) {
  // The most that the first I of Old and the first J of New can be worth.
  std::vector Best(Old.size() + 1, std::vector<double>(New.size() + 1));
  for (size_t I = 1; I <= Old.size(); ++I)
    for (size_t J = 1; J <= New.size(); ++J)
      Best[I][J] =
          std::max({Best[I - 1][J], Best[I][J - 1],
                    Best[I - 1][J - 1] + likeness(Old[I - 1], New[J - 1])});
  for (size_t I = Old.size(), J = New.size(); I && J;)
    if (Best[I][J] == Best[I][J - 1])
      --J;
    else if (Best[I][J] == Best[I - 1][J])
      --I;
    else
      Result[New[--J].Entry] = Old[--I].Entry;
}

Pairs pairMembers(const Entries &Old, const Entries &New) {
  Pairs Result;
  pairUnchanged(Old, New, Result);
  std::set<const BaselineEntry *> Paired;
  for (auto [Now, Was] : Result)
    Paired.insert({Now, Was});
  pairInOrder(openOf(Old, Paired), openOf(New, Paired), Result);
  return Result;
}

} // namespace

Entries pairEntries(ArrayRef<const BaselineEntry *> Old,
                    ArrayRef<BaselineEntry> New) {
  const std::vector<Family> Before = familiesOf(Old),
                            After =
                                familiesOf(to_vector(make_pointer_range(New)));
  Entries Result(New.size());
  for (auto [Now, Was] : zip(After, pairFamilies(Before, After)))
    if (Was)
      for (auto [Built, Accepted] : pairMembers(Was->Members, Now.Members))
        Result[Built - New.data()] = Accepted;
  return Result;
}

} // namespace regopt
