// The order in which a search tries whole-kernel caps. It walks down from the
// original's registers, and leaves the hopeless ones for last.
#include "Search/Search.h"

namespace regopt::search {

/// Once a cap is this much slower than the best, tighter ones only spill more.
constexpr double FarBehind = 1.6;
/// The ratio of registers that one round reaches out by.
constexpr double Stride = 1.4;

Trial *Search::bestCap(bool SpillShared) {
  Trial *Best = nullptr;
  for (Trial &Each : Trials)
    if (isEligible(Each) && Each.Plan.size() && Each.Plan.pragmas().empty() &&
        Each.Plan.Limit.SpillShared == SpillShared &&
        (!Best || Each.Cost < Best->Cost))
      Best = &Each;
  return Best;
}

std::deque<Candidate> Search::openCaps(bool OnlyPromising) {
  if (!Options.TryAllCaps)
    return {};
  const std::vector<Candidate> All = Choices.budgets().caps();
  const Trial *Best = bestCap(false);
  const double Record =
      std::min(Best ? Best->Cost : HUGE_VAL,
               fitsBudget(original()) ? original().Cost : HUGE_VAL);
  const unsigned Start =
      std::min(original().Code.Registers, Kernel.MaxRegisters.value_or(~0U));

  // Each cap that spills is tried again with its spills in shared memory.
  std::deque<Candidate> Open;
  unsigned LowestTried = Start, Hopeless = 0;
  for (Candidate Cap : All) {
    const Trial *Known = find(Cap);
    if (!Known || !fitsBudget(*Known))
      continue;
    const unsigned Registers = Choices.budgets().registersUnder(Cap.Limit);
    LowestTried = std::min(LowestTried, Registers);
    if (!Known->Code.spills())
      continue;
    if (!Known->isOk() || Known->Cost > Record * FarBehind)
      Hopeless = std::max(Hopeless, Registers);
    Cap.Limit.SpillShared = true;
    if (Choices.budgets().canSpillToShared() && !find(Cap) &&
        (!OnlyPromising || Known->Cost <= Record * FarBehind * FarBehind))
      Open.push_back(Cap);
  }

  unsigned Highest = 0, NextLower = 0;
  for (const Candidate &Cap : All) {
    const unsigned Registers = Choices.budgets().registersUnder(Cap.Limit);
    Highest = std::max(Highest, Registers);
    if (Registers < LowestTried)
      NextLower = std::max(NextLower, Registers);
  }
  // Caps far above the original mostly repeat the code of the highest.
  auto IsPromising = [&](unsigned Registers) {
    return Registers == Highest ||
           (Registers > Hopeless && Registers <= Start * Stride &&
            (Registers * Stride >= LowestTried || Registers == NextLower));
  };
  for (const Candidate &Cap : All)
    if (!find(Cap) &&
        (!OnlyPromising ||
         IsPromising(Choices.budgets().registersUnder(Cap.Limit))))
      Open.push_back(Cap);
  return Open;
}

} // namespace regopt::search
