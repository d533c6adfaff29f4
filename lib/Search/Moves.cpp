#include "Search/Moves.h"

#include "Search/Ordering.h"
#include "Target/Occupancy.h"
#include "llvm/ADT/STLExtras.h"

#include <array>
#include <cmath>

using namespace llvm;

namespace regopt::search {

using Candidates = std::vector<Candidate>;

/// The first of each list, then the second of each, and so on.
static Candidates interleaved(std::initializer_list<Candidates> Lists) {
  Candidates All;
  for (size_t Rank = 0, Before = ~0UL; All.size() != Before; ++Rank) {
    Before = All.size();
    for (const Candidates &List : Lists)
      if (Rank < List.size())
        All.push_back(List[Rank]);
  }
  return All;
}

Moves::Moves(const Subject &Kernel, const Binary &Original)
    : Kernel(Kernel), OriginalRegisters(Original.Registers),
      Cuts(Kernel.Functions), CutPlans(Cuts.cutPlans()),
      Storage(findStorageMoves(Kernel, Original, Cuts.blocks())) {
  // The source's own cap can be tightened by a directive, but loosened only
  // where it is a number in `__launch_bounds__`.
  const unsigned Own = Kernel.Kernel.Cap ? Kernel.Kernel.Cap->Registers : ~0U;
  const unsigned Ceiling = Kernel.MaxRegisters.value_or(MaxRegistersPerThread);
  if (Kernel.MaxRegisters && Ceiling < Own)
    Base.MaxRegs = Ceiling;

  if (Original.MovesRegisters)
    return;
  // `blocks` takes launch bounds, and counts blocks of their size.
  // They also keep a program that takes the largest block from taking a larger.
  const bool TakesLargest =
      Kernel.HasDerivedLaunch &&
      Kernel.largestBlock() == largestBlock(*Kernel.Card, {Original.Registers});
  const bool HasBounds =
      Kernel.Kernel.Threads || TakesLargest ||
      (Kernel.MostThreads && Kernel.MostThreads == Kernel.Threads);
  const unsigned Threads = HasBounds
                               ? Kernel.largestBlock()
                               : Kernel.Threads.value_or(Subject::UsualThreads);
  for (unsigned Blocks = 1; Blocks <= maxResidentBlocks(*Kernel.Card, Threads);
       ++Blocks) {
    const unsigned Registers = registersForBlocks(Threads, Blocks);
    const bool IsLastWithThese =
        Registers == MaxRegistersPerThread
            ? Blocks == 1
            : Blocks == maxResidentBlocks(*Kernel.Card, Threads) ||
                  registersForBlocks(Threads, Blocks + 1) < Registers;
    if (!IsLastWithThese || Registers > Ceiling)
      continue;
    if (Registers == Own)
      Steps.push_back({{}, Registers});
    else if (Kernel.Kernel.Cap ? Registers < Own : !HasBounds)
      Steps.push_back({{.MaxRegs = Registers}, Registers});
    else if (!Kernel.Kernel.Cap || Kernel.MinBlocksText.isValid())
      Steps.push_back({{.Blocks = Blocks}, Registers});
  }
}

bool Moves::canSpillToShared() const {
  return Kernel.DynamicSharedBytes == 0U && !Kernel.Codegen.Relocatable &&
         !Kernel.Codegen.DeviceDebug && Kernel.Codegen.ToolkitVersion >= 1300 &&
         !Kernel.Kernel.SpillWhere.isValid();
}

Candidates Moves::caps() const {
  std::vector<Step> Nearest = Steps;
  auto Distance = [&](const Step &Each) {
    return std::abs(std::log(double(Each.Registers) / OriginalRegisters));
  };
  sortBy(Nearest, Distance);
  Candidates All = {Candidate().with(Base)};
  for (const Step &Each : Nearest)
    All.push_back(Candidate().with(Each.Limit));
  return All;
}

unsigned Moves::registersUnder(const Budget &Limit) const {
  if (Limit.Blocks)
    return registersForBlocks(Kernel.largestBlock(), Limit.Blocks);
  return Limit.MaxRegs ? Limit.MaxRegs : OriginalRegisters;
}

Budget Moves::below(unsigned Registers, unsigned Nth) const {
  Budget Found = Base;
  for (const Step &Each : Steps)
    if (Each.Registers < Registers && Nth) {
      Found = Each.Limit;
      --Nth;
    }
  return Found;
}

Candidates Moves::seeds() const {
  // A barrier lowers the pressure by itself. A light cut or a park only makes
  // room, which it takes a cap to use.
  const bool IsTight = Base.MaxRegs && Base.MaxRegs < OriginalRegisters;
  const Candidate Free = Candidate().with(Base);
  const Candidate Capped =
      IsTight ? Free : Free.with(below(OriginalRegisters, 1));
  const Candidate Tight =
      IsTight ? Free : Free.with(below(OriginalRegisters, 2));

  Candidates Stored, Evicted, Barriers, Lights, Later;
  for (const std::vector<Pragma> &Rescue : Storage.Rescues)
    Stored.push_back(Free.with(Rescue));
  for (const Pragma &Park : Storage.Parks) {
    Candidates &Home = &Park == &Storage.Parks.front() ? Stored : Later;
    Home.push_back(Tight.with(Park));
    Home.push_back(Capped.with(Park));
  }
  for (const Pragma &Place : ArrayRef(Storage.Placements).take_front(2))
    if (Place.Home != Placement::Local)
      Stored.push_back(Capped.with(Place));
  // Without cuts, the compiler would load an evicted array once and keep it.
  CutPlan Apart = styled(Cuts.mainLoopCuts(), {});
  if (Apart.empty())
    Apart = IsTight || CutPlans.empty() ? Cuts.finestCuts() : CutPlans.front();
  for (const std::vector<Pragma> &Set : Storage.Evictions)
    Evicted.push_back(Capped.with(Set).with(Apart));
  if (!IsTight && !Steps.empty())
    Lights.push_back(Free.with(Steps.front().Limit));
  for (const CutPlan &Plan : CutPlans) {
    Barriers.push_back(Free.with(styled(Plan, {})));
    Lights.push_back(Capped.with(styled(Plan, {Boundary::Light})));
    if (&Plan == &CutPlans.front())
      for (const std::string &Index : Cuts.indices(Plan))
        Stored.push_back(Capped.with(styled(Plan, {Boundary::Light, Index})));
    Later.push_back(Free.with(styled(Plan, {Boundary::Split})));
    Later.push_back(Free.with(styled(Plan, {Boundary::Barrier, ""})));
    Later.push_back(Capped.with(styled(Plan, {Boundary::Light, ""})));
    Later.push_back(Tight.with(styled(Plan, {})));
  }
  if (!Kernel.Codegen.Relocatable)
    for (const CutPlan &Plan : Cuts.callPlans())
      Lights.insert(Lights.begin() + std::min<size_t>(Lights.size(), 5),
                    Free.with(Plan));

  Candidates All = {Free};
  append_range(All, interleaved({Stored, Evicted, Barriers, Lights}));
  append_range(All, Later);
  return All;
}

Candidates Moves::otherBudgets(const Trial &Parent) const {
  const Candidate &Plan = Parent.Plan;
  const unsigned Registers = Parent.Code.Registers;
  std::vector<Budget> Limits;
  auto Add = [&](Budget Limit, bool SpillShared) {
    // Neither another spelling of a cap nor a home for no spills is a new
    // build.
    const unsigned Allowed = registersUnder(Limit);
    if (Allowed == Base.MaxRegs)
      Limit = Base;
    Limit.SpillShared = SpillShared && canSpillToShared() &&
                        (Parent.Code.spills() || Allowed < Registers);
    Limits.push_back(Limit);
  };
  const bool Shared = Plan.Limit.SpillShared, Spills = Parent.Code.spills();
  const auto Fits = partition_point(
      Steps, [&](const Step &Each) { return Each.Registers >= Registers; });
  auto AddHigher = [&](ptrdiff_t Nth) {
    if (Fits - Steps.begin() > Nth)
      Add(Fits[-1 - Nth].Limit, Shared);
  };

  if (Spills) {
    Add(Plan.Limit, true);
    AddHigher(1);
  }
  Add(below(Registers, 1), Shared);
  AddHigher(0);
  AddHigher(1);
  Add(below(Registers, 1), true);
  Add(below(Registers, 2), Shared);
  Add(Base, false);
  Add(below(Registers, 2), true);
  if (!Steps.empty())
    Add(Steps.front().Limit, false);
  AddHigher(2);
  Add(Plan.Limit, false);

  Candidates All;
  for (const Budget &Limit : Limits)
    All.push_back(Plan.with(Limit));
  return All;
}

static CutStyle styleOf(const CutPlan &Plan) {
  return Plan[0].Kind == Pragma::Cut ? CutStyle{Plan[0].Edge, Plan[0].Values}
                                     : CutStyle();
}

/// The other two kinds of cut.
static std::array<Boundary, 2> otherKinds(Boundary Edge) {
  if (Edge == Boundary::Barrier)
    return {Boundary::Split, Boundary::Light};
  return {Boundary::Barrier,
          Edge == Boundary::Light ? Boundary::Split : Boundary::Light};
}

Candidates Moves::otherCuts(const Candidate &Parent) const {
  const CutPlan Own = Parent.boundaries();
  const Candidate Bare = Parent.without(Own);
  Candidates Swapped, Joined;
  if (Own.empty()) {
    for (const CutPlan &Plan : CutPlans)
      for (const CutStyle &Style : {CutStyle(), {Boundary::Light, ""}})
        Swapped.push_back(Bare.with(styled(Plan, Style)));
    return Swapped;
  }

  const CutStyle Style = styleOf(Own);
  std::vector<CutPlan> Similar = CutPlans;
  sortBy(Similar, [&](const CutPlan &Plan) {
    return std::abs(std::log(double(Plan.size()) / Own.size()));
  });
  for (const CutPlan &Plan : Similar)
    Swapped.push_back(Bare.with(styled(Plan, Style)));
  for (const CutPlan &Plan : CutPlans)
    Joined.push_back(Bare.with(styled(Plan, Style)).with(Own));
  return interleaved({Swapped, Joined});
}

Candidates Moves::restyledCuts(const Candidate &Parent) const {
  const CutPlan Own = Parent.boundaries();
  if (Own.empty())
    return {};
  const auto [Edge, Values] = styleOf(Own);
  std::vector<std::string> Choices = Cuts.indices(Own);
  append_range(Choices, ArrayRef<std::string>{"", "none", "integers"});
  const auto [Second, Third] = otherKinds(Edge);
  Candidates All = {Parent.with(styled(Own, {Second, Values})),
                    Parent.with(styled(Own, {Third, Values}))};
  for (Boundary Kind : {Edge, Second, Third})
    for (const std::string &Held : Choices)
      All.push_back(Parent.with(styled(Own, {Kind, Held})));
  return All;
}

Candidates Moves::adjustedCuts(const Candidate &Parent) const {
  const CutPlan Own = Parent.boundaries();
  Candidates Added, Dropped, Shifted, Flipped;
  if (Own.empty())
    return {};
  for (const Pragma &Cut : styled(Cuts.refinements(Own), styleOf(Own)))
    Added.push_back(Parent.with(Cut));
  for (const Pragma &Cut : Own) {
    Dropped.push_back(Parent.without(Cut));
    Flipped.push_back(
        Parent.with(styled({Cut}, {otherKinds(Cut.Edge)[0], Cut.Values})));
    for (const Pragma &Moved : Cuts.shifts(Cut))
      Shifted.push_back(Parent.without(Cut).with(Moved));
  }
  return interleaved({Added, Dropped, Flipped, Shifted});
}

Candidates Moves::otherStorage(const Trial &Parent) const {
  const Candidate &Plan = Parent.Plan;
  Candidates Rescued, Evicted, Placed, Parked;
  for (const std::vector<Pragma> &Rescue : Storage.Rescues)
    Rescued.push_back(Plan.with(Rescue));
  // What makes room pays through fewer spills, or else through a tighter cap.
  const Candidate Short =
      Parent.Code.spills() ? Plan : Plan.with(below(Parent.Code.Registers, 1));
  for (const std::vector<Pragma> &Set : Storage.Evictions)
    if (const Candidate More = Plan.with(Set); More != Plan)
      Evicted.push_back(Short.with(Set));
    else
      Evicted.push_back(Plan.without(Set));
  for (const Pragma &Place : Storage.Placements)
    if (Place.Home != Placement::Local || Parent.Code.spills())
      Placed.push_back(Plan.with(Place));
  for (const Pragma &Place : Plan.placements())
    Rescued.push_back(Plan.without(Place));
  for (Pragma Park : Plan.parks()) {
    Park.Edge =
        Park.Edge == Boundary::Light ? Boundary::Barrier : Boundary::Light;
    Parked.push_back(Plan.with(Park));
  }
  for (const Pragma &Park : Storage.Parks)
    Parked.push_back(Short.with(Park));
  return interleaved({Evicted, Rescued, Parked, Placed});
}

/// Parent with one side of another result in place of its own.
static Candidates mixtures(const Candidate &Parent,
                           ArrayRef<const Trial *> Others) {
  Candidates All;
  for (const Trial *Other : Others) {
    for (auto Side :
         {&Candidate::boundaries, &Candidate::placements, &Candidate::parks})
      if (std::vector<Pragma> Theirs = (Other->Plan.*Side)(); !Theirs.empty())
        All.push_back(Parent.without((Parent.*Side)()).with(Theirs));
    All.push_back(Parent.with(Other->Plan.Limit));
  }
  return All;
}

Candidates Moves::neighbours(const Trial &Parent,
                             ArrayRef<const Trial *> Others) const {
  return interleaved({otherBudgets(Parent), restyledCuts(Parent.Plan),
                      otherCuts(Parent.Plan), mixtures(Parent.Plan, Others),
                      otherStorage(Parent), adjustedCuts(Parent.Plan)});
}

} // namespace regopt::search
