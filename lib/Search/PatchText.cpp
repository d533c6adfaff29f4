#include "Search/PatchText.h"

#include "Directive/Grammar.h"
#include "Search/Ordering.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regopt::search {

/// For a cut, or the `begin` of a region.
static Directive directiveFor(const Pragma &P) {
  Directive D{.Kind = P.Kind == Pragma::Cut ? DirectiveKind::Cut
                                            : DirectiveKind::Begin,
              .Edge = P.Edge};
  if (!P.Values.empty()) {
    D.Holds = Directive::NamedValues;
    D.Values = {{P.Values}};
  }
  for (const std::string &Name : P.Names)
    D.Parked.push_back({Name});
  return D;
}

static Directive withCount(DirectiveKind Kind, Quantity What, unsigned Count) {
  Directive D{Kind};
  if (Count)
    D.Numbers[What] = {utostr(Count)};
  return D;
}

namespace {

struct Insertion {
  SourcePos Where;
  /// The order of those at one place: `kernel` comes first in a lambda, and
  /// `place` must touch its declaration.
  enum {
    Inline,
    Kernel,
    End,
    Cut,
    Begin,
    Place,
    Unroll,
    Launch,
    Argument
  } Rank;
  Directive What;
  std::vector<Pragma> Owners;
  /// An argument's value, and the length of the text that it replaces.
  unsigned Blocks = 0, Length = 0;
};

} // namespace

/// One line for the variables of a declaration that get the same home.
static std::vector<Insertion> placeLines(const Candidate &Plan) {
  std::map<std::pair<SourcePos, Placement>, std::vector<Pragma>> Groups;
  for (const Pragma &Each : Plan.placements())
    Groups[{Each.Where, Each.Home}].push_back(Each);
  std::vector<Insertion> Lines;
  for (const std::vector<Pragma> &Group : make_second_range(Groups)) {
    Directive D{.Kind = DirectiveKind::Place, .Place = Group[0].Home};
    if (Group.size() < Group[0].Declarators)
      for (const Pragma &Each : Group)
        D.Only.push_back({Each.Names[0]});
    Lines.push_back({Group[0].Where, Insertion::Place, D, Group});
  }
  return Lines;
}

static std::string conditionOf(const Insertion &New,
                               ArrayRef<FunctionOutline> Functions) {
  const FunctionOutline *Home = nullptr;
  for (const FunctionOutline &Each : Functions) {
    if (New.Rank == Insertion::Kernel)
      return Each.When.value_or("");
    if (New.Rank == Insertion::Inline && Each.Begin == New.Where)
      return Each.When.value_or("");
    // A statement may start with a lambda, and stands outside it.
    if (Each.Begin < New.Where && !(Each.End < New.Where) &&
        (!Home || Home->Begin < Each.Begin))
      Home = &Each;
  }
  return Home ? Home->When.value_or("") : "";
}

static std::vector<Insertion> insertionsFor(const Candidate &Plan,
                                            const PatchStyle &Style) {
  std::vector<Insertion> All = placeLines(Plan);
  Budget Limit = Plan.Limit;
  if (Limit.Blocks && Style.MinBlocks.isValid()) {
    All.push_back({Style.MinBlocks.Begin,
                   Insertion::Argument,
                   {},
                   {},
                   Limit.Blocks,
                   Style.MinBlocks.Length});
    Limit.Blocks = 0;
  }
  Directive Kernel = Limit.directive();
  if (Style.Threads && Plan.needsBlockSize())
    Kernel.Numbers[Quantity::Threads] = {utostr(Style.Threads)};
  std::vector<Pragma> Clauses;
  for (const Pragma &P : Plan.pragmas())
    switch (P.Kind) {
    case Pragma::Place:
      break;
    case Pragma::Cut:
      All.push_back({P.Where, Insertion::Cut, directiveFor(P), {P}});
      break;
    case Pragma::Region:
      All.push_back({P.Where, Insertion::Begin, directiveFor(P), {P}});
      All.push_back({P.End, Insertion::End, {DirectiveKind::End}, {P}});
      break;
    case Pragma::Unroll:
      All.push_back(
          {P.Where,
           Insertion::Unroll,
           withCount(DirectiveKind::Unroll, Quantity::Unroll, P.Count),
           {P}});
      break;
    case Pragma::Inline:
      All.push_back({P.Where,
                     Insertion::Inline,
                     {.Kind = DirectiveKind::Inline, .Inline = P.How},
                     {P}});
      break;
    case Pragma::Constant:
      Kernel.Constants.push_back({{P.Names[0]}, {P.Values}});
      Clauses.push_back(P);
      break;
    case Pragma::GridConstant:
      Kernel.GridConstants.push_back({P.Names[0]});
      Clauses.push_back(P);
      break;
    case Pragma::Launch:
      for (const SourcePos &Where : Style.Launches)
        All.push_back(
            {Where,
             Insertion::Launch,
             withCount(DirectiveKind::Launch, Quantity::Threads, P.Count),
             {P}});
    }
  if (!Kernel.Numbers.empty() || Kernel.SpillTo || !Clauses.empty())
    All.push_back({Style.Kernel, Insertion::Kernel, Kernel, Clauses});
  for (Insertion &Each : All) {
    if (Each.Rank == Insertion::End || Each.Rank == Insertion::Launch)
      continue;
    Each.What.When = {conditionOf(Each, Style.Functions)};
    if (Style.Only)
      Each.What.Targets = {Style.Only};
  }
  return All;
}

SourceSpan findMinBlocks(const SourceSpan &Attribute, StringRef Text) {
  const StringRef Whole = Text.substr(Attribute.Begin.Offset, Attribute.Length);
  if (!Whole.starts_with("__launch_bounds__"))
    return {};
  std::vector<size_t> Separators;
  int Depth = 0;
  for (auto [Index, Byte] : enumerate(Whole)) {
    if (Depth == 1 && (Byte == ',' || Byte == ')'))
      Separators.push_back(Index);
    Depth += (Byte == '(') - (Byte == ')');
  }
  // A comma may also stand between template arguments.
  if (Separators.size() < 2 || Whole.contains('<'))
    return {};
  const StringRef Argument =
      Whole.slice(Separators[0] + 1, Separators[1]).trim();
  return {{Attribute.Begin.File, unsigned(Argument.data() - Text.data())},
          unsigned(Argument.size())};
}

PatchedSource applyCandidates(ArrayRef<StyledPlan> Plans,
                              const FileContents &Sources) {
  std::vector<Insertion> All;
  for (const auto &[Plan, Style] : Plans)
    append_range(All, insertionsFor(Plan, Style));
  sortBy(All, [](const Insertion &Each) {
    return std::pair(Each.Where, Each.Rank);
  });

  PatchedSource Result;
  std::map<std::string, size_t> Copied;
  for (const Insertion &New : All) {
    const std::string &File = New.Where.File;
    const StringRef Old = Sources.at(File),
                    Head = Old.take_front(New.Where.Offset);
    std::string &Text = Result.Files[File];
    Text += Head.drop_front(std::exchange(Copied[File], Head.size()));

    if (New.Rank == Insertion::Argument) {
      if (const std::string &When = New.What.When.Text; !When.empty()) {
        Text += When + " ? " + utostr(New.Blocks) + " : ";
        continue;
      }
      Text += utostr(New.Blocks);
      Copied[File] += New.Length;
      continue;
    }

    // The directive takes a line of its own; what followed keeps its indent.
    const StringRef Newline = Old.detectEOL();
    const StringRef Indent =
        Head.substr(Head.rfind('\n') + 1).take_while([](char C) {
          return C == ' ' || C == '\t';
        });
    Text.resize(StringRef(Text).rtrim(" \t").size());
    if (!Text.empty() && Text.back() != '\n' && Text != "\xEF\xBB\xBF")
      Text += Newline;
    for (const Pragma &Owner : New.Owners)
      Result.Lines.insert({{File, count(Text, '\n') + 1}, Owner});
    Text +=
        ("#pragma regopt " + printDirective(New.What) + Newline + Indent).str();
  }
  for (auto &[File, Text] : Result.Files)
    Text += Sources.at(File).substr(Copied[File]);
  return Result;
}

} // namespace regopt::search
