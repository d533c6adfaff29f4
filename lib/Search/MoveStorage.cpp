// `place` and `park`.
#include "Search/Move.h"
#include "Search/Storage.h"

using namespace llvm;

namespace regopt::search {
namespace {

class StorageMove : public Move {
public:
  using Move::Move;

  /// What only makes room takes a cap to use it.
  Seeds seeds() const override {
    const Candidate Free = In.Budgets.start(), Capped = In.Budgets.start(1),
                    Tight = In.Budgets.start(2);
    const std::vector<CutPlan> &Plans = In.CutPlans;
    Candidates Stored, Evicted, Later;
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
    if (!Plans.empty())
      for (const std::string &Index : In.Cuts.indices(Plans.front()))
        Stored.push_back(
            Capped.with(styled(Plans.front(), {Boundary::Light, Index})));
    // Without cuts, the compiler would load an evicted array once and keep it.
    CutPlan Apart = styled(In.Cuts.mainLoopCuts(), {});
    if (Apart.empty())
      Apart = In.Budgets.isTight() || Plans.empty() ? In.Cuts.finestCuts()
                                                    : Plans.front();
    for (const std::vector<Pragma> &Set : Storage.Evictions)
      Evicted.push_back(Capped.with(Set).with(Apart));
    return {{Stored, Evicted}, Later};
  }

  Candidates neighbours(const Trial &Parent,
                        ArrayRef<const Trial *>) const override {
    const Candidate &Plan = Parent.Plan;
    Candidates Rescued, Evicted, Placed, Parked;
    for (const std::vector<Pragma> &Rescue : Storage.Rescues)
      Rescued.push_back(Plan.with(Rescue));
    // What makes room pays through fewer spills, or else through a tighter cap.
    const Candidate Short =
        Parent.Code.spills()
            ? Plan
            : Plan.with(In.Budgets.below(Parent.Code.Registers, 1));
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

private:
  const StorageMoves Storage =
      findStorageMoves(In.Kernel, In.Original, In.Cuts.blocks());
};

} // namespace

std::unique_ptr<Move> makeStorageMove(const MoveContext &In) {
  return std::make_unique<StorageMove>(In);
}

} // namespace regopt::search
