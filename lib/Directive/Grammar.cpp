#include "Directive/Grammar.h"

#include "Target/Gpu.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace regopt {
namespace {

// Each list is in the order of its enum.
constexpr StringRef Kinds[] = {"begin", "end",    "cut",    "kernel",
                               "place", "unroll", "inline", "launch"};
constexpr StringRef Quantities[] = {"threads", "blocks", "occupancy", "maxregs",
                                    "dynamic_shared"};
constexpr StringRef Boundaries[] = {"barrier", "split", "light", "call"};
constexpr StringRef Spills[] = {"local", "shared", "none"};
constexpr StringRef Placements[] = {"registers", "shared", "local"};
constexpr StringRef Inlinings[] = {"always", "never"};
/// Each costs a test at run time.
constexpr size_t MostConstants = 64;

std::vector<StringRef> clausesOf(DirectiveKind Kind) {
  switch (Kind) {
  case DirectiveKind::Begin:
    return {"name", "boundary",   "values", "maxregs",
            "park", "specialize", "arch",   "when"};
  case DirectiveKind::End:
    return {"name", "arch", "when"};
  case DirectiveKind::Cut:
    return {"name", "boundary", "values", "arch", "when"};
  case DirectiveKind::Kernel:
    return {"threads",    "blocks",        "occupancy",      "maxregs", "spill",
            "specialize", "grid_constant", "dynamic_shared", "arch",    "when"};
  case DirectiveKind::Place:
    return {"only", "arch", "when"};
  case DirectiveKind::Launch:
    return {"threads", "when"};
  case DirectiveKind::Unroll:
  case DirectiveKind::Inline:
  case DirectiveKind::Entry:
    break;
  }
  return {"arch", "when"};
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
    if (Result.Kind == DirectiveKind::Inline)
      return takeArgument(Name, Argument) &&
             choose(Argument, "inlining", Inlinings, Result.Inline);
    if (Result.Kind == DirectiveKind::Unroll) {
      if (!takeArgument(Name, Argument))
        return false;
      if (Argument != "full")
        Result.Numbers[Quantity::Unroll] = wordAt(Argument);
    }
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
    if (Result.Kind == DirectiveKind::Launch && Result.Numbers.empty())
      return fail(Rest, "'launch' needs 'threads'");
    if (Result.Kind == DirectiveKind::Kernel && Result.Numbers.empty() &&
        !Result.SpillTo && Result.Constants.empty() &&
        Result.GridConstants.empty())
      return fail(
          Rest, "'kernel' needs one of " +
                    quotedList(ArrayRef(clausesOf(Result.Kind)).drop_back(2)));
    return true;
  }

  bool rejectClause(StringRef Clause) {
    if (Clause == "arch")
      return fail(Clause, "'launch' takes no 'arch': the host's code is the "
                          "same for every GPU");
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
    if (Clause == "specialize")
      return addConstants(Argument);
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
      if (Clause == "grid_constant")
        return addName(Item, Result.GridConstants);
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

  /// A comma inside brackets belongs to a value.
  bool addConstants(StringRef List) {
    int Depth = 0;
    size_t Start = 0;
    for (auto [At, Byte] : enumerate(List)) {
      Depth +=
          StringRef("([{").contains(Byte) - StringRef(")]}").contains(Byte);
      if (Byte == ',' && !Depth &&
          !addConstant(List.slice(std::exchange(Start, At + 1), At).trim()))
        return false;
    }
    return addConstant(List.drop_front(Start).trim());
  }

  bool addConstant(StringRef Item) {
    const StringRef Name = Item.split('=').first.rtrim(),
                    Value = Item.split('=').second.ltrim();
    if (Value.empty() || Value.starts_with("="))
      return fail(Item, "expected 'NAME = VALUE'; a value with a comma needs "
                        "parentheses");
    StringRef Path = Name;
    Path.consume_front("this->");
    SmallVector<StringRef> Parts;
    Path.split(Parts, '.');
    if (any_of(Parts, [](StringRef Part) {
          return Part.empty() || isDigit(Part[0]) || !all_of(Part, isNameByte);
        }))
      return fail(Name, "expected a variable, or a member such as 'p.steps'");
    if (any_of(Result.Constants,
               [&](const Binding &Old) { return Old.Name.Text == Name; }))
      return fail(Name, "'" + Name + "' is named twice");
    if (Result.Constants.size() == MostConstants)
      return fail(Name, "'specialize' takes at most " + Twine(MostConstants) +
                            " values");
    Result.Constants.push_back({wordAt(Name), wordAt(Value)});
    return true;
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
  std::string Text =
      Kinds[size_t(D.Kind == DirectiveKind::Entry ? DirectiveKind::Kernel
                                                  : D.Kind)]
          .str();
  auto Add = [&](StringRef Clause, StringRef Argument) {
    if (!Argument.empty())
      Text += (" " + Clause + "(" + Argument + ")").str();
  };
  auto List = [](ArrayRef<Word> Names) {
    return join(map_range(Names, [](const Word &W) { return W.Text; }), ", ");
  };
  if (D.Kind == DirectiveKind::Place)
    Text += ("(" + keywordOf(D.Place) + ")").str();
  if (D.Kind == DirectiveKind::Inline)
    Text += ("(" + Inlinings[size_t(D.Inline)] + ")").str();
  if (D.Kind == DirectiveKind::Unroll)
    Text += "(" +
            (D.Numbers.empty() ? "full" : D.Numbers.begin()->second.Text) + ")";
  Add("name", D.Name);
  if (D.Edge != Boundary::Barrier)
    Add("boundary", keywordOf(D.Edge));
  if (D.Holds != Directive::AllValues)
    Add("values", D.Holds == Directive::IntegerValues ? "integers"
                  : D.Values.empty()                  ? "none"
                                                      : List(D.Values));
  for (const auto &[What, Number] : D.Numbers)
    if (What != Quantity::Unroll)
      Add(Quantities[size_t(What)], Number.Text);
  if (D.SpillTo)
    Add("spill", Spills[size_t(*D.SpillTo)]);
  Add("park", D.ParkAuto ? "auto" : List(D.Parked));
  Add("only", List(D.Only));
  Add("specialize", join(map_range(D.Constants,
                                   [](const Binding &Each) {
                                     return Each.Name.Text + " = " +
                                            Each.Value.Text;
                                   }),
                         ", "));
  Add("grid_constant", List(D.GridConstants));
  Add("arch", join(map_range(D.Targets, archName), ", "));
  Add("when", D.When.Text);
  return Text;
}

} // namespace regopt
