// Boundaries: where they stand, and what they hold.
#include "Search/Move.h"
#include "Search/Ordering.h"
#include "llvm/ADT/STLExtras.h"

#include <array>
#include <cmath>

using namespace llvm;

namespace regopt::search {
namespace {

CutStyle styleOf(const CutPlan &Plan) {
  return Plan[0].Kind == Pragma::Cut ? CutStyle{Plan[0].Edge, Plan[0].Values}
                                     : CutStyle();
}

/// The other two kinds of cut.
std::array<Boundary, 2> otherKinds(Boundary Edge) {
  if (Edge == Boundary::Barrier)
    return {Boundary::Split, Boundary::Light};
  return {Boundary::Barrier,
          Edge == Boundary::Light ? Boundary::Split : Boundary::Light};
}

class CutMove : public Move {
public:
  using Move::Move;

  /// A barrier lowers the pressure by itself. A light cut only makes room,
  /// which it takes a cap to use.
  Seeds seeds() const override {
    const Candidate Free = In.Budgets.start(), Capped = In.Budgets.start(1),
                    Tight = In.Budgets.start(2);
    Candidates Barriers, Lights, Later;
    if (!In.Budgets.isTight() && !In.Budgets.steps().empty())
      Lights.push_back(Free.with(In.Budgets.steps().front().Limit));
    for (const CutPlan &Plan : In.CutPlans) {
      Barriers.push_back(Free.with(styled(Plan, {})));
      Lights.push_back(Capped.with(styled(Plan, {Boundary::Light})));
      Later.push_back(Free.with(styled(Plan, {Boundary::Split})));
      Later.push_back(Free.with(styled(Plan, {Boundary::Barrier, ""})));
      Later.push_back(Capped.with(styled(Plan, {Boundary::Light, ""})));
      Later.push_back(Tight.with(styled(Plan, {})));
    }
    if (!In.Kernel.Codegen.Relocatable)
      for (const CutPlan &Plan : In.Cuts.callPlans())
        Lights.insert(Lights.begin() + std::min<size_t>(Lights.size(), 5),
                      Free.with(Plan));
    return {{Barriers, Lights}, Later};
  }

  Candidates neighbours(const Trial &Parent,
                        ArrayRef<const Trial *>) const override {
    return interleaved({restyledCuts(Parent.Plan), otherCuts(Parent.Plan),
                        adjustedCuts(Parent.Plan)});
  }

  double promise() const override { return 3; }

private:
  Candidates otherCuts(const Candidate &Parent) const {
    const CutPlan Own = Parent.boundaries();
    const Candidate Bare = Parent.without(Own);
    Candidates Swapped, Joined;
    if (Own.empty()) {
      for (const CutPlan &Plan : In.CutPlans)
        for (const CutStyle &Style : {CutStyle(), {Boundary::Light, ""}})
          Swapped.push_back(Bare.with(styled(Plan, Style)));
      return Swapped;
    }

    const CutStyle Style = styleOf(Own);
    std::vector<CutPlan> Similar = In.CutPlans;
    sortBy(Similar, [&](const CutPlan &Plan) {
      return std::abs(std::log(double(Plan.size()) / Own.size()));
    });
    for (const CutPlan &Plan : Similar)
      Swapped.push_back(Bare.with(styled(Plan, Style)));
    for (const CutPlan &Plan : In.CutPlans)
      Joined.push_back(Bare.with(styled(Plan, Style)).with(Own));
    return interleaved({Swapped, Joined});
  }

  Candidates restyledCuts(const Candidate &Parent) const {
    const CutPlan Own = Parent.boundaries();
    if (Own.empty())
      return {};
    const auto [Edge, Values] = styleOf(Own);
    std::vector<std::string> Choices = In.Cuts.indices(Own);
    append_range(Choices, ArrayRef<std::string>{"", "none", "integers"});
    const auto [Second, Third] = otherKinds(Edge);
    Candidates All = {Parent.with(styled(Own, {Second, Values})),
                      Parent.with(styled(Own, {Third, Values}))};
    for (Boundary Kind : {Edge, Second, Third})
      for (const std::string &Held : Choices)
        All.push_back(Parent.with(styled(Own, {Kind, Held})));
    return All;
  }

  Candidates adjustedCuts(const Candidate &Parent) const {
    const CutPlan Own = Parent.boundaries();
    Candidates Added, Dropped, Shifted, Flipped;
    if (Own.empty())
      return {};
    for (const Pragma &Cut : styled(In.Cuts.refinements(Own), styleOf(Own)))
      Added.push_back(Parent.with(Cut));
    for (const Pragma &Cut : Own) {
      Dropped.push_back(Parent.without(Cut));
      Flipped.push_back(
          Parent.with(styled({Cut}, {otherKinds(Cut.Edge)[0], Cut.Values})));
      for (const Pragma &Moved : In.Cuts.shifts(Cut))
        Shifted.push_back(Parent.without(Cut).with(Moved));
    }
    return interleaved({Added, Dropped, Flipped, Shifted});
  }
};

} // namespace

std::unique_ptr<Move> makeCutMove(const MoveContext &In) {
  return std::make_unique<CutMove>(In);
}

} // namespace regopt::search
