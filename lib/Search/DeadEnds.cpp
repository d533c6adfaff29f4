#include "Search/DeadEnds.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regopt::search {

/// A cap is hopeless when that many candidates have it, and all are that much
/// slower than the best.
constexpr unsigned FairChance = 5;
constexpr double FarBehind = 1.4;

static Budget capOf(Budget Limit) {
  Limit.SpillShared = false;
  return Limit;
}

/// A boundary may keep nvcc from unrolling, and a constant may bound a loop.
static DeadEnds::Circumstances circumstancesOf(const Candidate &Plan) {
  return {!Plan.boundaries().empty(), !Plan.ofKind(Pragma::Constant).empty()};
}

DeadEnds::DeadEnds(const std::deque<Trial> &Trials, const Trial &Best)
    : Proven(Best.Plan.Limit) {
  for (const Trial &Each : Trials) {
    if (!Each.isOk())
      continue;
    for (const Pragma &Hint : Each.Plan.ofKind(Pragma::Unroll))
      if (any_of(Trials, [&](const Trial &Other) {
            return Other.Code.CodeHash == Each.Code.CodeHash &&
                   Other.Plan == Each.Plan.without(Hint);
          }))
        Idle.emplace_back(Hint, circumstancesOf(Each.Plan));

    const Budget Cap = capOf(Each.Plan.Limit);
    auto Alike = make_filter_range(Trials, [&](const Trial &Other) {
      return Other.isOk() && capOf(Other.Plan.Limit) == Cap;
    });
    if (Cap.isCap() && range_size(Alike) >= FairChance &&
        all_of(Alike, [&](const Trial &Other) {
          return Other.Cost > Best.Cost * FarBehind;
        }))
      Hopeless.push_back(Cap);
  }
}

Candidate DeadEnds::avoided(const Candidate &Plan) const {
  Candidate Rest = Plan;
  for (const auto &[Hint, When] : Idle)
    if (When == circumstancesOf(Plan))
      Rest = Rest.without(Hint);
  return !Rest.pragmas().empty() && is_contained(Hopeless, capOf(Rest.Limit))
             ? Rest.with(Proven)
             : Rest;
}

} // namespace regopt::search
