// Other caps, and another home for spills.
#include "Search/Move.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regopt::search {
namespace {

class BudgetMove : public Move {
public:
  using Move::Move;

  Candidates neighbours(const Trial &Parent,
                        ArrayRef<const Trial *>) const override {
    const BudgetSteps &Budgets = In.Budgets;
    const ArrayRef<BudgetSteps::Step> Steps = Budgets.steps();
    const Budget Base = Budgets.base();
    const Candidate &Plan = Parent.Plan;
    const unsigned Registers = Parent.Code.Registers;
    std::vector<Budget> Limits;
    auto Add = [&](Budget Limit, bool SpillShared) {
      // Neither another spelling of a cap nor a home for no spills is a new
      // build.
      const unsigned Allowed = Budgets.registersUnder(Limit);
      if (Allowed == Base.MaxRegs)
        Limit = Base;
      Limit.SpillShared = SpillShared && Budgets.canSpillToShared() &&
                          (Parent.Code.spills() || Allowed < Registers);
      Limits.push_back(Limit);
    };
    const bool Shared = Plan.Limit.SpillShared, Spills = Parent.Code.spills();
    const auto *Fits = partition_point(
        Steps, [&](const auto &Each) { return Each.Registers >= Registers; });
    auto AddHigher = [&](ptrdiff_t Nth) {
      if (Fits - Steps.begin() > Nth)
        Add(Fits[-1 - Nth].Limit, Shared);
    };

    if (Spills) {
      Add(Plan.Limit, true);
      AddHigher(1);
    }
    Add(Budgets.below(Registers, 1), Shared);
    AddHigher(0);
    AddHigher(1);
    Add(Budgets.below(Registers, 1), true);
    Add(Budgets.below(Registers, 2), Shared);
    Add(Base, false);
    Add(Budgets.below(Registers, 2), true);
    if (!Steps.empty())
      Add(Steps.front().Limit, false);
    AddHigher(2);
    Add(Plan.Limit, false);

    Candidates All;
    for (const Budget &Limit : Limits)
      All.push_back(Plan.with(Limit));
    return All;
  }
};

} // namespace

std::unique_ptr<Move> makeBudgetMove(const MoveContext &In) {
  return std::make_unique<BudgetMove>(In);
}

} // namespace regopt::search
