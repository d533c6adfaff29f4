#include "Search/BudgetSteps.h"

#include "Search/Ordering.h"
#include "Target/Occupancy.h"

#include <cmath>

using namespace llvm;

namespace regopt::search {

BudgetSteps::BudgetSteps(const Subject &Kernel, const Binary &Original)
    : Kernel(Kernel), OriginalRegisters(Original.Registers),
      HasDynamicShared(Original.HasDynamicShared) {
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

bool BudgetSteps::canSpillToShared() const {
  return Kernel.DynamicSharedBytes == 0U && !HasDynamicShared &&
         !Kernel.Codegen.Relocatable && !Kernel.Codegen.DeviceDebug &&
         Kernel.Codegen.ToolkitVersion >= 1300 &&
         !Kernel.Kernel.SpillWhere.isValid();
}

std::vector<Candidate> BudgetSteps::caps() const {
  std::vector<Step> Nearest = Steps;
  auto Distance = [&](const Step &Each) {
    return std::abs(std::log(double(Each.Registers) / OriginalRegisters));
  };
  sortBy(Nearest, Distance);
  std::vector<Candidate> All = {Candidate().with(Base)};
  for (const Step &Each : Nearest)
    All.push_back(Candidate().with(Each.Limit));
  return All;
}

unsigned BudgetSteps::registersUnder(const Budget &Limit) const {
  if (Limit.Blocks)
    return registersForBlocks(Kernel.largestBlock(), Limit.Blocks);
  return Limit.MaxRegs ? Limit.MaxRegs : OriginalRegisters;
}

Budget BudgetSteps::below(unsigned Registers, unsigned Nth) const {
  Budget Found = Base;
  for (const Step &Each : Steps)
    if (Each.Registers < Registers && Nth) {
      Found = Each.Limit;
      --Nth;
    }
  return Found;
}

} // namespace regopt::search
