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
    Argument,
    Text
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
  for (const auto &[What, Value] : Style.toState(Plan))
    Kernel.Numbers[What] = {utostr(Value)};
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
    case Pragma::Text:
      All.push_back({P.Where, Insertion::Text, {}, {P}});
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

std::map<Quantity, unsigned> PatchStyle::toState(const Candidate &Plan) const {
  std::map<Quantity, unsigned> All;
  if (Threads && Plan.needsBlockSize())
    All[Quantity::Threads] = Threads;
  if (DynamicSharedBytes && Plan.takesSharedMemory())
    All[Quantity::DynamicShared] = *DynamicSharedBytes;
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

/// Old is the whole file, and earlier edits have dealt with Done bytes of it.
static TextEdits::value_type editFor(const Insertion &New, StringRef Old,
                                     size_t Done) {
  if (New.Rank == Insertion::Text)
    return {{New.Where}, New.Owners[0].Values};
  if (const std::string &When = New.What.When.Text;
      New.Rank == Insertion::Argument)
    return When.empty() ? std::pair(SourceSpan{New.Where, New.Length},
                                    utostr(New.Blocks))
                        : std::pair(SourceSpan{New.Where},
                                    When + " ? " + utostr(New.Blocks) + " : ");

  // The directive takes a line of its own; what followed keeps its indent.
  const StringRef Head = Old.take_front(New.Where.Offset),
                  Before = Head.rtrim(" \t");
  const std::string Newline = Old.detectEOL().str(),
                    Line =
                        "#pragma regopt " + printDirective(New.What) + Newline;
  auto From = [&](size_t Offset) {
    return SourcePos{New.Where.File, unsigned(Offset)};
  };
  if (Before.empty() || Before.ends_with("\n") || Before == "\xEF\xBB\xBF")
    return {{From(Before.size())}, Line};
  const StringRef Indent =
      Head.substr(Head.rfind('\n') + 1).take_while([](char C) {
        return C == ' ' || C == '\t';
      });
  // After another directive at the same place, the line has its indent already.
  if (Done == Head.size())
    return {{New.Where}, Line + Indent.str()};
  return {{From(Before.size()), unsigned(Head.size() - Before.size())},
          Newline + Line + Indent.str()};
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
    const StringRef Old = Sources.at(File);
    std::string &Text = Result.Files[File];
    auto [Span, Added] = editFor(New, Old, Copied[File]);
    Text += Old.slice(Copied[File], Span.Begin.Offset);
    Copied[File] = Span.endOffset();
    Text += Added;
    const unsigned Line = count(Text, '\n') + (New.Rank >= Insertion::Argument);
    for (const Pragma &Owner : New.Owners)
      Result.Lines.insert({{File, Line}, Owner});
    Result.Edits.emplace_back(Span, Added);
  }
  for (auto &[File, Text] : Result.Files)
    Text += Sources.at(File).substr(Copied[File]);
  return Result;
}

} // namespace regopt::search
