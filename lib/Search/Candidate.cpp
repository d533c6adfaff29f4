#include "Search/Candidate.h"

#include "Directive/Grammar.h"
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

Pragma Pragma::gridConstant(const FunctionOutline &Kernel,
                            const std::string &Parameter) {
  return {.Kind = GridConstant,
          .Where = Kernel.KernelDirectiveAt,
          .Names = {Parameter}};
}

Candidate Candidate::with(ArrayRef<Pragma> More) const {
  Candidate Result = *this;
  for (const Pragma &New : More) {
    erase_if(Result.Pragmas, [&](const Pragma &Old) {
      return Old.Kind == New.Kind && Old.Where == New.Where &&
             (New.Kind == Pragma::Region || Old.Names == New.Names);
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

std::vector<Pragma> Candidate::ofKind(Pragma::KindType Kind) const {
  return select(Pragmas, [&](const Pragma &P) { return P.Kind == Kind; });
}

std::vector<Pragma> Candidate::parks() const {
  return select(Pragmas, [](const Pragma &P) { return P.isPark(); });
}

unsigned Candidate::size() const {
  return Pragmas.size() + Limit.isCap() + Limit.SpillShared;
}

bool Candidate::needsBlockSize() const {
  return Limit.Blocks || takesSharedMemory();
}

bool Candidate::takesSharedMemory() const {
  return Limit.SpillShared || any_of(Pragmas, [](const Pragma &P) {
           return P.isPark() ||
                  (P.Kind == Pragma::Place && P.Home == Placement::Shared);
         });
}

Directive Budget::directive() const {
  Directive D{.Kind = DirectiveKind::Kernel};
  if (Blocks)
    D.Numbers[Quantity::Blocks] = {utostr(Blocks)};
  if (MaxRegs)
    D.Numbers[Quantity::MaxRegs] = {utostr(MaxRegs)};
  if (SpillShared)
    D.SpillTo = Spill::Shared;
  return D;
}

static void describeShapes(const Candidate &Plan,
                           std::vector<std::string> &Parts) {
  auto Add = [&](const std::string &Before, Pragma::KindType Kind,
                 const std::string &After, auto Spell) {
    if (const std::vector<Pragma> All = Plan.ofKind(Kind); !All.empty())
      Parts.push_back(Before + join(map_range(All, Spell), ", ") + After);
  };
  Add("specialize(", Pragma::Constant, ")",
      [](const Pragma &P) { return P.Names[0] + " = " + P.Values; });
  Add("grid_constant(", Pragma::GridConstant, ")",
      [](const Pragma &P) { return P.Names[0]; });
  Add("", Pragma::Unroll, "", [](const Pragma &P) {
    return "unroll(" + (P.Count ? utostr(P.Count) : "full") + ") on line " +
           utostr(P.Where.Line);
  });
  Add("", Pragma::Inline, "", [](const Pragma &P) {
    return P.Names[0] +
           (P.How == Inlining::Always ? " inlined" : " not inlined");
  });
  Add("in blocks of ", Pragma::Launch, "",
      [](const Pragma &P) { return utostr(P.Count); });
}

std::string Candidate::describe() const {
  std::vector<std::string> Parts;
  if (Limit != Budget())
    Parts.push_back(
        StringRef(printDirective(Limit.directive())).split(' ').second.str());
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
  describeShapes(*this, Parts);
  return Parts.empty() ? "as written" : join(Parts, ", ");
}

} // namespace regopt::search
