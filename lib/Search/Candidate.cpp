#include "Search/Candidate.h"

#include "Directive/Grammar.h"
#include "Search/Ordering.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regopt::search {

Pragma Pragma::place(const OutlineVariable &Variable, Placement Home) {
  return {.Kind = Place,
          .Where = Variable.Declaration,
          .Home = Home,
          .Names = {Variable.Name},
          .Declarators = Variable.Declarators};
}

Candidate Candidate::with(ArrayRef<Pragma> More) const {
  Candidate Result = *this;
  for (const Pragma &New : More) {
    erase_if(Result.Pragmas, [&](const Pragma &Old) {
      return Old.Kind == New.Kind && Old.Where == New.Where &&
             (New.Kind != Pragma::Place || Old.Names == New.Names);
    });
    Result.Pragmas.push_back(New);
  }
  sort(Result.Pragmas, [](const Pragma &A, const Pragma &B) {
    return std::tie(A.Where, A.Kind, A.Names) <
           std::tie(B.Where, B.Kind, B.Names);
  });
  return Result;
}

Candidate Candidate::with(const Budget &Other) const {
  Candidate Result = *this;
  Result.Limit = Other;
  return Result;
}

Candidate Candidate::without(ArrayRef<Pragma> Unwanted) const {
  Candidate Result = *this;
  erase_if(Result.Pragmas,
           [&](const Pragma &Each) { return is_contained(Unwanted, Each); });
  return Result;
}

template <typename Test>
static std::vector<Pragma> select(ArrayRef<Pragma> All, Test Wanted) {
  std::vector<Pragma> Result;
  copy_if(All, std::back_inserter(Result), Wanted);
  return Result;
}

std::vector<Pragma> Candidate::boundaries() const {
  return select(Pragmas, [](const Pragma &P) { return P.isBoundary(); });
}

std::vector<Pragma> Candidate::placements() const {
  return select(Pragmas,
                [](const Pragma &P) { return P.Kind == Pragma::Place; });
}

std::vector<Pragma> Candidate::parks() const {
  return select(Pragmas, [](const Pragma &P) { return P.isPark(); });
}

unsigned Candidate::size() const {
  return Pragmas.size() + Limit.isCap() + Limit.SpillShared;
}

bool Candidate::needsBlockSize() const {
  return Limit.Blocks || Limit.SpillShared ||
         any_of(Pragmas, [](const Pragma &P) {
           return P.isPark() ||
                  (P.Kind == Pragma::Place && P.Home == Placement::Shared);
         });
}

static Directive directiveFor(const Budget &Limit) {
  Directive D{.Kind = DirectiveKind::Kernel};
  if (Limit.Blocks)
    D.Numbers[Quantity::Blocks] = {utostr(Limit.Blocks)};
  if (Limit.MaxRegs)
    D.Numbers[Quantity::MaxRegs] = {utostr(Limit.MaxRegs)};
  if (Limit.SpillShared)
    D.SpillTo = Spill::Shared;
  return D;
}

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

std::string Candidate::describe() const {
  std::vector<std::string> Parts;
  if (Limit != Budget())
    Parts.push_back(
        StringRef(printDirective(directiveFor(Limit))).split(' ').second.str());
  std::map<std::pair<Boundary, std::string>, unsigned> Counts;
  for (const Pragma &Each : boundaries())
    ++Counts[{Each.Edge, Each.Values}];
  for (const auto &[Style, Count] : Counts) {
    const auto &[Edge, Values] = Style;
    Parts.push_back(std::to_string(Count) + " " + keywordOf(Edge).str() +
                    (Edge == Boundary::Call ? " region" : " cut") +
                    (Count > 1 ? "s" : "") +
                    (Values.empty() ? "" : " on " + Values));
  }
  for (Placement Home :
       {Placement::Registers, Placement::Shared, Placement::Local}) {
    std::vector<Pragma> Placed =
        select(placements(), [&](const Pragma &P) { return P.Home == Home; });
    if (!Placed.empty())
      Parts.push_back((Placed.size() == 1
                           ? join(Placed.front().Names, ", ")
                           : std::to_string(Placed.size()) + " variables") +
                      " in " + keywordOf(Home).str());
  }
  for (const Pragma &Park : parks())
    Parts.push_back("park(" + join(Park.Names, ", ") + ")");
  return Parts.empty() ? "as written" : join(Parts, ", ");
}

namespace {

struct Insertion {
  SourcePos Where;
  /// The order of those at one place: `kernel` comes first in a lambda, and
  /// `place` must touch its declaration.
  enum { Kernel, End, Cut, Begin, Place, Argument } Rank;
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
  Directive Kernel = directiveFor(Limit);
  if (Style.Threads && Plan.needsBlockSize())
    Kernel.Numbers[Quantity::Threads] = {utostr(Style.Threads)};
  if (!Kernel.Numbers.empty() || Kernel.SpillTo)
    All.push_back({Style.Kernel, Insertion::Kernel, Kernel});

  for (const Pragma &P : Plan.pragmas())
    if (P.Kind == Pragma::Cut) {
      All.push_back({P.Where, Insertion::Cut, directiveFor(P), {P}});
    } else if (P.Kind == Pragma::Region) {
      All.push_back({P.Where, Insertion::Begin, directiveFor(P), {P}});
      All.push_back({P.End, Insertion::End, {DirectiveKind::End}, {P}});
    }
  for (Insertion &Each : All) {
    if (Each.Rank == Insertion::End)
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
