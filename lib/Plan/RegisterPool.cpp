#include "Plan/RegisterPool.h"

#include "Target/Gpu.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace regopt {

constexpr Arch FirstWithSetMaxNReg = 90;
constexpr unsigned GroupThreads = 4 * WarpSize, RegisterUnit = 8;

/// Without one ptxas ignores `setmaxnreg`, so any cap is a change.
static std::optional<unsigned> capOfAttributes(const KernelFacts &Kernel) {
  std::optional<unsigned> Cap;
  for (const KernelHint &Hint : Kernel.Hints) {
    auto Value = [&](Quantity What) {
      auto Found = Hint.Numbers.find(What);
      return Found == Hint.Numbers.end() ? std::nullopt : Found->second.Value;
    };
    if (Hint.Origin == KernelHint::MaxNReg)
      Cap = Value(Quantity::MaxRegs);
    else if (Hint.Origin == KernelHint::LaunchBounds &&
             Value(Quantity::Threads) && Value(Quantity::Blocks))
      Cap = registersForBlocks(*Value(Quantity::Threads),
                               *Value(Quantity::Blocks));
  }
  return Cap;
}

void checkRegisterPool(const KernelFacts &Kernel, const KernelSummary &Planned,
                       Diagnostics &Diags) {
  const std::optional<RegisterCap> &Cap = Planned.Cap;
  const std::vector<RegisterRequest> &Requests = Kernel.RegisterRequests;
  if (Requests.empty() || Kernel.FromPattern || !Cap || !Cap->FromDirective ||
      Planned.Target < FirstWithSetMaxNReg ||
      capOfAttributes(Kernel) == Cap->Registers)
    return;
  auto Refuse = [&](const RegisterRequest &Cause, const Twine &Why) {
    Diags
        .error(Cap->Where, Cap->Spelling + " could starve 'setmaxnreg' in '" +
                               Kernel.shownName() + "' and hang it: " + Why)
        .note(Cause.Where, "the request is here")
        .advise("leave the count to the kernel's own '__launch_bounds__(N, "
                "blocks)', or keep the cap to older GPUs with 'arch(...)'");
  };

  const RegisterRequest *Up = nullptr, *Down = nullptr;
  for (const RegisterRequest &Each : Requests) {
    if (!Each.Count)
      return Refuse(Each, "the registers that it asks for are not known");
    const RegisterRequest *&Largest = Each.Increases ? Up : Down;
    if (!Largest || Each.Count > Largest->Count)
      Largest = &Each;
  }
  if (Down && Down->Count > Cap->Registers)
    return Refuse(*Down, formatv("it lowers the count to {0}, and the cap "
                                 "allows {1} registers",
                                 *Down->Count, Cap->Registers));
  if (!Up)
    return;

  // Which warps make which request is not known. At worst only one group gives.
  const unsigned Groups =
      divideCeil(Planned.Threads.value_or(MaxThreadsPerBlock), GroupThreads);
  const unsigned Givers = Down && Groups > 1, Takers = Groups - Givers;
  const unsigned Asked =
      (Takers * *Up->Count + (Givers ? *Down->Count : 0)) * GroupThreads;
  const unsigned Threads = Groups * GroupThreads;
  const unsigned Needed = alignTo(divideCeil(Asked, Threads), RegisterUnit);
  if (Cap->Registers < std::min(Needed, MaxRegistersPerThread))
    Refuse(
        *Up,
        formatv(
            "{0} threads at {1} registers{2} ask for {3}, which takes "
            "{4} for each of {5} threads; the cap gives {6} each, {7} "
            "in all",
            Takers * GroupThreads, *Up->Count,
            Givers
                ? formatv(" and {0} at {1}", GroupThreads, *Down->Count).str()
                : "",
            Asked, Needed, Threads, Cap->Registers, Cap->Registers * Threads));
}

} // namespace regopt
