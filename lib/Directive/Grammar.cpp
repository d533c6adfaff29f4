#include "Directive/Grammar.h"

#include "Target/Gpu.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace regopt {
namespace {

// Each list is in the order of its enum.
constexpr StringRef Kinds[] = {"begin", "end", "cut", "kernel", "place"};
constexpr StringRef Quantities[] = {"threads", "blocks", "occupancy",
                                    "maxregs"};
constexpr StringRef Boundaries[] = {"barrier", "split", "light", "call"};
constexpr StringRef Spills[] = {"local", "shared", "none"};
constexpr StringRef Placements[] = {"registers", "shared", "local"};

std::vector<StringRef> clausesOf(DirectiveKind Kind) {
  switch (Kind) {
  case DirectiveKind::Begin:
    return {"name", "boundary", "values", "maxregs", "park", "arch", "when"};
  case DirectiveKind::End:
    return {"name", "arch", "when"};
  case DirectiveKind::Cut:
    return {"name", "boundary", "values", "arch", "when"};
  case DirectiveKind::Kernel:
    return {"threads", "blocks", "occupancy", "maxregs",
            "spill",   "arch",   "when"};
  case DirectiveKind::Place:
    break;
  }
  return {"only", "arch", "when"};
}

bool isNameByte(char C) { return isAlnum(C) || C == '_' || !isASCII(C); }

std::string quotedList(ArrayRef<StringRef> Choices) {
  std::string List;
  for (auto [Index, Choice] : enumerate(Choices)) {
    if (Index)
      List += Index + 1 == Choices.size() ? " or " : ", ";
    List += "'" + Choice.str() + "'";
  }
  return List;
}

StringRef nearest(StringRef Typed, ArrayRef<StringRef> Choices) {
  StringRef Best;
  unsigned Limit = Typed.size() > 3 ? 2 : 1;
  unsigned BestDistance = Limit + 1;
  for (StringRef Choice : Choices) {
    unsigned Distance = Typed.edit_distance_insensitive(Choice, true, Limit);
    if (Typed.size() > 2 &&
        (Choice.starts_with(Typed) || Typed.starts_with(Choice)))
      Distance = std::min(Distance, Limit);
    if (Distance < BestDistance) {
      Best = Choice;
      BestDistance = Distance;
    }
  }
  return Best;
}

/// Each step returns false once it has set Error.
class Parser {
public:
  explicit Parser(StringRef Text) : Text(Text), Rest(Text) {}

  std::variant<Directive, GrammarError> run() {
    if (parseKind() && parseClauses())
      return Result;
    return Error;
  }

private:
  Word wordAt(StringRef Piece) const {
    return {Piece.str(), unsigned(Piece.data() - Text.data())};
  }

  bool fail(StringRef At, const Twine &Message, StringRef Suggestion = "") {
    Error = {wordAt(At), Message.str(), Suggestion.str()};
    return false;
  }

  StringRef takeName() {
    Rest = Rest.ltrim();
    StringRef Name = Rest.take_while(isNameByte);
    Rest = Rest.drop_front(Name.size());
    return Name;
  }

  bool unknown(StringRef Typed, StringRef What, ArrayRef<StringRef> Choices) {
    if (Typed.empty())
      return fail(Typed, "expected a " + What + ": " + quotedList(Choices));
    StringRef Meant = nearest(Typed, Choices);
    return fail(Typed,
                "unknown " + What + " '" + Typed + "'; " +
                    (Meant.empty() ? "expected " + quotedList(Choices)
                                   : "did you mean '" + Meant.str() + "'?"),
                Meant);
  }

  template <class Enum>
  bool choose(StringRef Typed, StringRef What, ArrayRef<StringRef> Choices,
              Enum &Choice) {
    const StringRef *Found = find(Choices, Typed);
    if (Found == Choices.end())
      return unknown(Typed, What, Choices);
    Choice = Enum(Found - Choices.begin());
    return true;
  }

  bool takeArgument(StringRef Clause, StringRef &Argument) {
    Rest = Rest.ltrim();
    if (!Rest.starts_with("("))
      return fail(Rest.take_front(0), "expected '(' after '" + Clause + "'");
    unsigned Depth = 0;
    for (size_t I = 0; I < Rest.size(); ++I) {
      Depth += Rest[I] == '(';
      if (Rest[I] != ')' || --Depth)
        continue;
      Argument = Rest.slice(1, I).trim();
      Rest = Rest.drop_front(I + 1);
      return !Argument.empty() ||
             fail(Clause, "'" + Clause + "' needs an argument");
    }
    return fail(Rest.take_front(1), "expected ')' to close '" + Clause + "('");
  }

  bool parseKind() {
    StringRef Name = takeName(), Argument;
    if (!choose(Name, "regopt directive", Kinds, Result.Kind))
      return false;
    return Result.Kind != DirectiveKind::Place ||
           (takeArgument(Name, Argument) &&
            choose(Argument, "placement", Placements, Result.Place));
  }

  bool parseClauses() {
    StringSet<> Seen;
    while (!(Rest = Rest.ltrim(" \t,")).empty()) {
      StringRef Clause = takeName(), Argument;
      if (!is_contained(clausesOf(Result.Kind), Clause))
        return rejectClause(Clause);
      if (!Seen.insert(Clause).second)
        return fail(Clause, "'" + Clause + "' is given twice");
      if (!takeArgument(Clause, Argument) || !parseClause(Clause, Argument))
        return false;
    }
    if (Result.Edge == Boundary::Call && Seen.contains("values"))
      return fail(Rest, "'values' chooses what a barrier holds; a call passes "
                        "all that its statements use");
    if (Result.Kind == DirectiveKind::Kernel && Result.Numbers.empty() &&
        !Result.SpillTo)
      return fail(
          Rest, "'kernel' needs one of " +
                    quotedList(ArrayRef(clausesOf(Result.Kind)).drop_back(2)));
    return true;
  }

  bool rejectClause(StringRef Clause) {
    for (auto [Index, Owner] : enumerate(Kinds))
      if (is_contained(clausesOf(DirectiveKind(Index)), Clause))
        return fail(Clause, "'" + Clause + "' is a clause of '" + Owner +
                                "', not of '" + Kinds[int(Result.Kind)] + "'");
    return unknown(Clause, "clause", clausesOf(Result.Kind));
  }

  bool parseClause(StringRef Clause, StringRef Argument) {
    if (const StringRef *Found = find(Quantities, Clause);
        Found != std::end(Quantities)) {
      Result.Numbers[Quantity(Found - Quantities)] = wordAt(Argument);
      return true;
    }
    if (Clause == "when") {
      Result.When = wordAt(Argument);
      return true;
    }
    if (Clause == "name") {
      Result.Name = Argument.str();
      return all_of(Argument, isNameByte) ||
             fail(Argument, "a name is made of letters, digits and '_'");
    }
    if (Clause == "spill")
      return choose(Argument, "spill target", Spills, Result.SpillTo.emplace());
    if (Clause == "boundary")
      return choose(Argument, "boundary", Boundaries, Result.Edge) &&
             (Result.Kind != DirectiveKind::Cut ||
              Result.Edge != Boundary::Call ||
              fail(Argument, "a cut has no statements to make a call of; use "
                             "'begin boundary(call)' and 'end'"));
    SmallVector<StringRef> Items;
    Argument.split(Items, ',');
    return all_of(Items, [&](StringRef Item) {
      Item = Item.trim();
      if (Clause == "arch")
        return addTarget(Item);
      if (Clause == "only")
        return addName(Item, Result.Only);
      bool IsKeyword = Clause == "park" ? Item == "auto"
                                        : Item == "integers" || Item == "none";
      if (IsKeyword && Items.size() > 1)
        return fail(Item, "'" + Item + "' stands alone in '" + Clause + "'");
      if (Clause == "park")
        return (Result.ParkAuto = IsKeyword) || addName(Item, Result.Parked);
      Result.Holds = Item == "integers" ? Directive::IntegerValues
                                        : Directive::NamedValues;
      return IsKeyword || addName(Item, Result.Values);
    });
  }

  bool addTarget(StringRef Item) {
    std::optional<Arch> Target = parseArch(Item);
    if (!Target || !findGpu(*Target)) {
      std::string Meant = "sm_" + Item.drop_until(isDigit).str();
      if (std::optional<Arch> Near = parseArch(Meant); Near && findGpu(*Near))
        return fail(Item,
                    "unknown target '" + Item + "'; did you mean '" + Meant +
                        "'?",
                    Meant);
      return fail(Item, "unknown target '" + Item +
                            "'; expected one such as 'sm_80' or 'sm_90'");
    }
    if (!is_contained(Result.Targets, *Target))
      Result.Targets.insert(lower_bound(Result.Targets, *Target), *Target);
    return true;
  }

  bool addName(StringRef Item, std::vector<Word> &Names) {
    if (Item.empty() || !all_of(Item, isNameByte))
      return fail(Item, "expected the name of a variable");
    if (any_of(Names, [&](const Word &W) { return W.Text == Item; }))
      return fail(Item, "'" + Item + "' is named twice");
    Names.push_back(wordAt(Item));
    return true;
  }

  StringRef Text, Rest;
  Directive Result;
  GrammarError Error;
};

} // namespace

std::variant<Directive, GrammarError> parseDirective(StringRef Text) {
  return Parser(Text).run();
}

StringRef keywordOf(Boundary Edge) { return Boundaries[size_t(Edge)]; }
StringRef keywordOf(Placement Home) { return Placements[size_t(Home)]; }

std::string printDirective(const Directive &D) {
  std::string Text = Kinds[size_t(D.Kind)].str();
  auto Add = [&](StringRef Clause, StringRef Argument) {
    if (!Argument.empty())
      Text += (" " + Clause + "(" + Argument + ")").str();
  };
  auto List = [](ArrayRef<Word> Names) {
    return join(map_range(Names, [](const Word &W) { return W.Text; }), ", ");
  };
  if (D.Kind == DirectiveKind::Place)
    Text += ("(" + keywordOf(D.Place) + ")").str();
  Add("name", D.Name);
  if (D.Edge != Boundary::Barrier)
    Add("boundary", keywordOf(D.Edge));
  if (D.Holds != Directive::AllValues)
    Add("values", D.Holds == Directive::IntegerValues ? "integers"
                  : D.Values.empty()                  ? "none"
                                                      : List(D.Values));
  for (const auto &[What, Number] : D.Numbers)
    Add(Quantities[size_t(What)], Number.Text);
  if (D.SpillTo)
    Add("spill", Spills[size_t(*D.SpillTo)]);
  Add("park", D.ParkAuto ? "auto" : List(D.Parked));
  Add("only", List(D.Only));
  Add("arch", join(map_range(D.Targets, archName), ", "));
  Add("when", D.When.Text);
  return Text;
}

} // namespace regopt
