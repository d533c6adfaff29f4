#include "Build/RegisterGrowth.h"

#include "Binary/KernelNames.h"
#include "Binary/Symbols.h"
#include "Target/Occupancy.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regopt {

/// A cap is the author's own choice of a register count.
static bool mayOutgrowUnreadLaunch(const KernelSummary &K) {
  return K.Launches.hasUnreadBlock() && !K.Cap &&
         (K.HasCopies || any_of(K.Placed, [](const PlacedVariable &V) {
            return V.Place == Placement::Registers;
          }));
}

bool mayOutgrowLaunch(const KernelSummary &K) {
  const unsigned Seen = K.Launches.InFile.LargestSeen;
  return K.HasDirectives && !K.Threads &&
         (mayOutgrowUnreadLaunch(K) ||
          (Seen && registersForBlocks(Seen, 1) <
                       (K.Cap ? K.Cap->Registers : MaxRegistersPerThread)));
}

static void compare(const KernelSummary &K, const KernelName &Name,
                    const KernelResources &Made, unsigned PlainRegisters,
                    Diagnostics &Diags) {
  const Gpu &Card = *findGpu(Made.Target);
  const unsigned Now = largestBlock(Card, {Made.Registers}),
                 Before = largestBlock(Card, {PlainRegisters}),
                 Seen = K.Launches.InFile.LargestSeen;
  const bool BreaksSeen = Now < Seen && Seen <= Before;
  if (!BreaksSeen && (Now >= Before || !mayOutgrowUnreadLaunch(K)))
    return;
  const std::string Message = formatv(
      "with its directives '{}' uses {} registers on {} in place of {}, too "
      "many for {}",
      Name.Label, Made.Registers, Made.TargetName, PlainRegisters,
      BreaksSeen ? formatv("its launch with {} threads", Seen).str()
                 : formatv("a launch with more than {} threads", Now).str());
  // With `place(registers)` the author has asked for these very registers.
  Diagnostic &D = BreaksSeen || K.HasCopies
                      ? Diags.error(Name.Where, Message)
                      : Diags.warning(Name.Where, Message);
  D.advise(
      BreaksSeen
          ? formatv("give it '#pragma regopt kernel threads({})'", Seen).str()
          : "this file does not show all its launches; state the largest "
            "block with '#pragma regopt kernel threads(N)', or a count of "
            "registers with 'maxregs(N)'");
}

Diagnostics checkRegisterGrowth(ArrayRef<KernelSummary> Kernels,
                                ArrayRef<KernelResources> Made,
                                PlainProvider CompilePlain) {
  Diagnostics Diags;
  if (none_of(Kernels, mayOutgrowLaunch))
    return Diags;
  std::set<Arch> Compiled;
  std::map<const KernelSummary *, unsigned> PlainRegisters;
  for (auto [Each, K, Name] :
       zip(Made, matchKernels(Made, Kernels), nameKernels(Made, Kernels))) {
    const Gpu *Card = findGpu(Each.Target);
    if (!K || !Card || !mayOutgrowLaunch(*K) ||
        largestBlock(*Card, {Each.Registers}) >=
            (mayOutgrowUnreadLaunch(*K) ? MaxThreadsPerBlock
                                        : K->Launches.InFile.LargestSeen))
      continue;
    if (Compiled.insert(Each.Target).second) {
      Expected<std::vector<KernelResources>> Plain = CompilePlain(Each.Target);
      if (Plain)
        for (auto [Old, Source] : zip(*Plain, matchKernels(*Plain, Kernels)))
          PlainRegisters[Source] = Old.Registers;
      else
        Diags.warning(Name.Where, "cannot finish checking '" + Name.Label +
                                      "': " + toString(Plain.takeError()));
    }
    if (const auto Found = PlainRegisters.find(K);
        Found != PlainRegisters.end())
      compare(*K, Name, Each, Found->second, Diags);
  }
  return Diags;
}

} // namespace regopt
