#include "Search/Cuts.h"

#include "Search/Ordering.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"

#include <cmath>
#include <set>

using namespace llvm;

namespace regopt::search {

/// A boundary costs more than it can save in a stretch with less work.
constexpr unsigned SmallestSegment = 10;
/// A patch with more is not one that people would read.
constexpr unsigned MostCuts = 48;
constexpr unsigned UsualUnrolling = 4;

CutPlan styled(CutPlan Plan, const CutStyle &Style) {
  for (Pragma &Each : Plan)
    if (Each.Kind == Pragma::Cut) {
      Each.Edge = Style.Edge;
      Each.Values = Style.Values;
    }
  return Plan;
}

/// Loads count double, since it is they that the compiler hoists. A loop is
/// taken to be unrolled a few times.
static unsigned workOf(const OutlineGap &Gap) {
  return (Gap.Operations + 2 * Gap.Loads) *
         (Gap.BeforeLoop ? UsualUnrolling : 1);
}

CutFinder::CutFinder(ArrayRef<FunctionOutline> Functions) {
  // The instantiations of a template share their text.
  std::set<SourcePos> Seen;
  for (const FunctionOutline &Function : Functions) {
    if (!Seen.insert(Function.Begin).second)
      continue;
    std::map<unsigned, size_t> Index;
    std::vector<size_t> Open;
    for (const OutlineGap &Gap : Function.Gaps) {
      auto [Entry, IsNew] = Index.try_emplace(Gap.Block, Blocks.size());
      if (IsNew) {
        unsigned Outer =
            Open.empty() ? 0 : Blocks[Open.back()].Gaps[0]->LoopDepth;
        Blocks.push_back({&Function, {}, {}, 0, Gap.LoopDepth > Outer});
        Open.push_back(Entry->second);
      }
      Block &Home = Blocks[Entry->second];
      Home.WorkBefore.push_back(Home.Work);
      Home.Work += workOf(Gap);
      Home.Gaps.push_back(&Gap);
      bool IsLast =
          none_of(ArrayRef(&Gap + 1, &Function.Gaps.back() + 1),
                  [&](auto &Next) { return Next.Block == Gap.Block; });
      if (IsLast)
        erase(Open, Entry->second);
    }
  }
}

static unsigned liveBytes(const Block &Home, const OutlineGap &Gap) {
  unsigned Bytes = 0;
  for (unsigned Index : Gap.Live)
    if (const OutlineVariable &Live = Home.Function->Variables[Index];
        !Live.IsConstant && !Live.IsParameter)
      Bytes += Live.Bytes;
  return Bytes;
}

/// The gap within Reach of that much work which the fewest values cross.
static std::optional<Pragma> cutNear(const Block &Home, double Work,
                                     double Reach) {
  std::optional<Pragma> Best;
  double Least = HUGE_VAL;
  for (auto [Gap, Before] : zip(Home.Gaps, Home.WorkBefore)) {
    double Distance = std::abs(Before - Work) / Reach;
    // Most that round otherwise are dropped.
    double Cost = (liveBytes(Home, *Gap) + 64) * (1 + Distance / 2) *
                  (Gap->PartsProduct ? 16 : 1);
    if (takesBoundary(Gap) && Distance < 1 && Cost < Least) {
      Least = Cost;
      Best = Pragma{Pragma::Cut, Gap->Where};
    }
  }
  return Best;
}

/// Cuts the heaviest block into that many parts, and the others into parts of
/// the same size.
CutPlan CutFinder::evenCuts(unsigned Segments) const {
  // The work of an outer block lies mostly in an inner one, so the block that
  // counts is the one with the most work outside its largest statement.
  double Heaviest = 0;
  for (const Block &Each : Blocks) {
    unsigned Largest = 0;
    for (const OutlineGap *Gap : Each.Gaps)
      Largest = std::max(Largest, workOf(*Gap));
    Heaviest = std::max<double>(Heaviest,
                                std::min(Each.Work, 2 * (Each.Work - Largest)));
  }
  const double Stride = Heaviest / Segments;
  CutPlan Plan;
  if (Stride < SmallestSegment)
    return Plan;
  for (const Block &Each : Blocks) {
    const unsigned Parts = std::lround(Each.Work / Stride);
    for (unsigned I = 1; I < Parts; ++I) {
      const double Part = double(Each.Work) / Parts;
      if (std::optional<Pragma> Cut = cutNear(Each, I * Part, Part / 2))
        Plan.push_back(*Cut);
    }
  }
  return Plan;
}

/// The nearest gap of its block, at or before it, that parts no product from
/// its sum; or else itself.
SourcePos CutFinder::beforeProducts(const OutlineGap &Gap) const {
  for (const Block &Each : Blocks)
    if (const auto Own = find(reverse(Each.Gaps), &Gap);
        Own != Each.Gaps.rend())
      for (const OutlineGap *Earlier : make_range(Own, Each.Gaps.rend()))
        if (!Earlier->PartsProduct && takesBoundary(Earlier))
          return Earlier->Where;
  return Gap.Where;
}

/// Cuts before each of the heaviest statements that load and hold no block. The
/// one before the first parts the turns of an unrolled loop.
CutPlan CutFinder::heavyCuts() const {
  std::vector<const OutlineGap *> Statements;
  for (const Block &Each : Blocks)
    for (size_t I = 0; I + 1 < Each.Gaps.size(); ++I)
      if (const OutlineGap *Gap = Each.Gaps[I];
          Gap + 1 == Each.Gaps[I + 1] && takesBoundary(Gap) && Gap->Loads &&
          workOf(*Gap) >= 2 * SmallestSegment)
        Statements.push_back(Gap);
  sortByFalling(Statements, [](auto *Each) { return workOf(*Each); });
  CutPlan Plan;
  for (const OutlineGap *Gap : ArrayRef(Statements).take_front(MostCuts))
    if (workOf(*Gap) * 4 >= workOf(*Statements.front()))
      Plan.push_back({Pragma::Cut, beforeProducts(*Gap)});
  return Plan;
}

/// The loop bodies at each depth of each function: the kernel's first, then the
/// heaviest.
std::vector<std::vector<const Block *>> CutFinder::loopGroups() const {
  MapVector<std::pair<const FunctionOutline *, unsigned>,
            std::vector<const Block *>>
      ByDepth;
  for (const Block &Each : Blocks)
    if (Each.IsLoopBody && Each.Work && takesBoundary(Each.Gaps.back()))
      ByDepth[{Each.Function, Each.Gaps[0]->LoopDepth}].push_back(&Each);

  std::vector<std::vector<const Block *>> Groups;
  for (auto &[Key, Loops] : ByDepth) {
    sortByFalling(Loops, [](auto *Each) { return Each->Work; });
    const unsigned Heaviest = Loops[0]->Work;
    erase_if(Loops, [&](auto *Loop) { return Loop->Work * 3 < Heaviest; });
    Groups.push_back(Loops);
  }
  auto Weight = [](const std::vector<const Block *> &Loops) {
    return Loops[0]->Work * (Loops[0]->Function->IsKernel ? 4 : 1);
  };
  sortByFalling(Groups, Weight);
  return Groups;
}

/// A cut at the head of an inlined function parts each call from the last. One
/// plan has all the large functions, and each of the largest has its own.
std::vector<CutPlan> CutFinder::entryPlans() const {
  std::vector<const Block *> Bodies;
  for (const Block &Each : Blocks)
    if (!Each.Function->IsKernel && Each.Gaps[0] == &Each.Function->Gaps[0] &&
        takesBoundary(Each.Gaps[0]) && Each.Work >= 2 * SmallestSegment)
      Bodies.push_back(&Each);
  sortByFalling(Bodies, [](auto *Each) { return Each->Work; });
  std::vector<CutPlan> Plans(1);
  for (const Block *Body : Bodies) {
    const Pragma Cut{Pragma::Cut, Body->Gaps[0]->Where};
    Plans[0].push_back(Cut);
    if (Plans.size() <= 3)
      Plans.push_back({Cut});
  }
  return Plans;
}

std::vector<CutPlan> CutFinder::cutPlans() const {
  std::vector<CutPlan> Even, Loops, Entries = entryPlans();
  for (unsigned Segments : {4, 8, 2, 16, 3, 6, 12, 32, 24})
    Even.push_back(evenCuts(Segments));
  Even.insert(Even.begin(), heavyCuts());
  for (const std::vector<const Block *> &Group : loopGroups()) {
    CutPlan &Plan = Loops.emplace_back();
    for (const Block *Body : Group)
      Plan.push_back({Pragma::Cut, Body->Gaps.back()->Where});
  }
  Loops.resize(std::min<size_t>(Loops.size(), 6));

  std::vector<CutPlan> Plans;
  for (size_t Rank = 0; Rank < Even.size(); ++Rank)
    for (std::vector<CutPlan> *Family : {&Even, &Loops, &Entries}) {
      if (Rank >= Family->size())
        continue;
      CutPlan Plan = Candidate().with((*Family)[Rank]).boundaries();
      if (!Plan.empty() && Plan.size() <= MostCuts &&
          !is_contained(Plans, Plan))
        Plans.push_back(std::move(Plan));
    }
  return Plans;
}

CutPlan CutFinder::finestCuts() const {
  for (unsigned Segments : {24, 16, 8, 4, 2})
    if (CutPlan Plan = Candidate().with(evenCuts(Segments)).boundaries();
        !Plan.empty() && Plan.size() <= MostCuts)
      return Plan;
  return {};
}

CutPlan CutFinder::mainLoopCuts() const {
  unsigned Heaviest = 0;
  for (const Block &Each : Blocks)
    Heaviest = std::max(Heaviest, Each.Work);
  CutPlan Plan;
  for (const Block &Each : Blocks)
    if (Each.IsLoopBody && takesBoundary(Each.Gaps[0]) &&
        Each.Work * UsualUnrolling * 2 > Heaviest)
      Plan.push_back({Pragma::Cut, Each.Gaps[0]->Where});
  return Plan;
}

std::vector<CutPlan> CutFinder::callPlans() const {
  std::vector<CutPlan> Plans;
  for (const std::vector<const Block *> &Group : loopGroups())
    if (Plans.size() < 2 && Group[0]->Function->WhyNoCall.empty() &&
        takesBoundary(Group[0]->Gaps.front()))
      Plans.push_back({{Pragma::Region, Group[0]->Gaps.front()->Where,
                        Group[0]->Gaps.back()->Where, Boundary::Call}});
  return Plans;
}

CutPlan CutFinder::refinements(const CutPlan &Plan) const {
  std::vector<std::pair<unsigned, Pragma>> Found;
  for (const Block &Each : Blocks) {
    unsigned Start = 0;
    for (auto [Gap, Before] : zip(Each.Gaps, Each.WorkBefore)) {
      const SourcePos &Here = Gap->Where;
      if (Gap != Each.Gaps.back() &&
          none_of(Plan, [&](const Pragma &Cut) { return Cut.Where == Here; }))
        continue;
      const unsigned Length = Before - Start;
      if (Length >= 2 * SmallestSegment)
        if (auto Cut = cutNear(Each, Start + Length / 2.0, Length * 0.4))
          Found.emplace_back(Length, *Cut);
      Start = Before;
    }
  }
  sortByFalling(Found, [](auto &Each) { return Each.first; });
  CutPlan Cuts;
  append_range(Cuts, make_second_range(Found));
  return Cuts;
}

std::vector<std::string> CutFinder::indices(const CutPlan &Plan) const {
  constexpr size_t Few = 3;
  std::map<std::string, size_t> Weights;
  for (const Block &Each : Blocks)
    for (const OutlineGap *Gap : Each.Gaps)
      if (any_of(Plan,
                 [&](const Pragma &Cut) { return Cut.Where == Gap->Where; }))
        for (unsigned Index : Gap->Live)
          if (const OutlineVariable &Live = Each.Function->Variables[Index];
              Live.IsInteger && !Live.IsConstant)
            Weights[Live.Name] += Live.UseLines.size();
  std::vector<std::string> Names;
  append_range(Names, make_first_range(Weights));
  sortByFalling(Names, [&](const std::string &Name) { return Weights[Name]; });
  // One by itself is what `integers` already holds.
  Names.resize(Names.size() == 1 ? 0 : std::min(Names.size(), Few));
  return Names;
}

CutPlan CutFinder::shifts(const Pragma &Cut) const {
  CutPlan Moved;
  for (const Block &Each : Blocks)
    for (size_t I = 0; I < Each.Gaps.size(); ++I)
      if (Cut.Kind == Pragma::Cut && Each.Gaps[I]->Where == Cut.Where)
        for (size_t To : {I - 1, I + 1})
          if (To < Each.Gaps.size() && takesBoundary(Each.Gaps[To]))
            Moved.push_back({Pragma::Cut, Each.Gaps[To]->Where});
  return styled(Moved, {Cut.Edge, Cut.Values});
}

} // namespace regopt::search
