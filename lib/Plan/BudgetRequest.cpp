#include "Plan/BudgetRequest.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace regopt {

std::string spell(Quantity What, const Stated &S) {
  auto Shown = [](const Number &N) {
    return N.Value ? std::to_string(*N.Value) : N.Text;
  };
  if (S.fromDirective())
    return clauseName(What) + "(" + Shown(S.N) + ")";
  if (S.By->Origin == KernelHint::BlockSize)
    return "a __block_size__ of " + Shown(S.N) + " threads";
  std::string Text = S.By->Origin == KernelHint::MaxNReg ? "__maxnreg__("
                                                         : "__launch_bounds__(";
  for (const auto &[Each, N] : S.By->Numbers)
    Text += (Text.back() == '(' ? "" : ", ") + Shown(N);
  return Text + ")";
}

/// Both apply only because their GPUs share PTX, so the tighter serves both.
static bool areForOtherGpus(const KernelHint &A, const KernelHint &B) {
  return !A.Parsed.Targets.empty() &&
         none_of(A.Parsed.Targets,
                 [&](Arch Target) { return B.Parsed.appliesTo(Target); });
}

/// The kernel's own hints, or those of its lambdas and functors.
static BudgetRequest mergeHints(const KernelFacts &Kernel, bool OfBodies,
                                Planning &P) {
  Diagnostics &Diags = P.Result.Diags;
  BudgetRequest R{&Kernel};
  for (const KernelHint &Hint : Kernel.Hints) {
    bool IsDirective = Hint.Origin == KernelHint::FromDirective;
    if (Hint.BodyEntry.has_value() != OfBodies ||
        (IsDirective && !(P.applies(Hint.Parsed) && Hint.isChosen())))
      continue;
    R.StandsApart |= Kernel.Instance.Head &&
                     (OfBodies || (Hint.When && Hint.When->Dependent));
    R.HasDirective |= IsDirective;
    if (Hint.Origin == KernelHint::BlockSize)
      R.BlockSizeBy = &Hint;
    for (const auto &[What, N] : Hint.Numbers) {
      Stated Now{N, &Hint};
      const Stated *Before = R.find(What);
      if (Before && (IsDirective || Before->fromDirective()) &&
          Before->N.Value && N.Value && Before->N.Value != N.Value) {
        if (What != Quantity::Threads && areForOtherGpus(*Before->By, Hint)) {
          if ((N.Value < Before->N.Value) == (What == Quantity::MaxRegs))
            R.Numbers[What] = Now;
          continue;
        }
        const Stated &Ours = IsDirective ? Now : *Before;
        const Stated &Theirs = IsDirective ? *Before : Now;
        Diags
            .error(Ours.N.Where,
                   spell(What, Ours) + " contradicts " + spell(What, Theirs))
            .note(Theirs.N.Where, "which is here");
      }
      if (!Before || IsDirective || !Before->fromDirective())
        R.Numbers[What] = Now;
    }
    if (!Hint.Parsed.SpillTo)
      continue;
    if (R.SpillBy && R.SpillBy->Parsed.SpillTo != Hint.Parsed.SpillTo)
      Diags.error(Hint.Where, "this 'spill' contradicts an earlier one")
          .note(R.SpillBy->Where, "which is here");
    R.SpillBy = &Hint;
  }
  return R;
}

static void tighten(BudgetRequest &R, Quantity What, const Stated &S) {
  const std::optional<unsigned> Before = R.value(What);
  if (!Before ||
      (What == Quantity::MaxRegs ? S.N.Value < Before : S.N.Value > Before))
    R.Numbers[What] = S;
}

/// A library launches the blocks that its bounds allow, unless the source shows
/// otherwise. So its size stays, and the other side keeps its registers.
static void settleBlockSize(BudgetRequest &Own, BudgetRequest &Body,
                            Diagnostics &Diags) {
  const std::optional<unsigned> Asked = Body.value(Quantity::Threads),
                                Allowed = Own.value(Quantity::Threads);
  if (!Asked)
    return;
  const Stated Threads = Body.Numbers[Quantity::Threads];
  const LaunchLimits &Launches = Own.Kernel->Launches;
  const unsigned Launched = Launches.InFile.Seen.Threads;
  if (Launched > Asked)
    Diags.error(Threads.N.Where, spell(Quantity::Threads, Threads) +
                                     " would break a launch of this kernel "
                                     "with " +
                                     Twine(Launched) + " threads");
  if (!Allowed)
    return;
  const bool Narrows = Asked < Allowed && Launches.Threads && !Own.BlockSizeBy;
  if (Asked < Allowed && !Narrows)
    Diags
        .warning(Threads.N.Where,
                 spell(Quantity::Threads, Threads) +
                     " sets only the register budget: the launcher may use "
                     "blocks of " +
                     Twine(*Allowed) + " threads")
        .note(Own.find(Quantity::Threads)->N.Where, "its bounds are here");
  BudgetRequest &Yields = Narrows ? Own : Body;
  if (Asked != Allowed && Yields.value(Quantity::Blocks)) {
    Stated Cap = Yields.Numbers.extract(Quantity::Blocks).mapped();
    const unsigned Registers =
        std::max(MinRegisterCap,
                 registersForBlocks(Narrows ? *Allowed : *Asked, *Cap.N.Value));
    Cap.N = {std::to_string(Registers), Cap.N.Where, Registers};
    tighten(Yields, Quantity::MaxRegs, Cap);
  }
  Yields.Numbers.erase(Quantity::Threads);
}

/// ptxas 13.0 lays out shared spills by whole warps but reserves room by
/// threads, so a block with a part of a warp would write past the end.
static void roundUpToWarps(BudgetRequest &R, Diagnostics &Diags) {
  Stated &Threads = R.Numbers[Quantity::Threads];
  Number &N = Threads.N;
  if (!N.Dependent && N.Value.value_or(0) % WarpSize == 0)
    return;
  if (R.BlockSizeBy) {
    if (N.Value.value_or(0) % WarpSize)
      Diags.error(R.SpillBy->Where,
                  "'spill(shared)' needs a '__block_size__' of whole warps");
    return;
  }
  if (N.Value)
    N.Value = alignTo(*N.Value, WarpSize);
  N.Text = N.Dependent ? "((" + N.Text + ") + 31) / 32 * 32"
                       : std::to_string(*N.Value);
  Threads.By = R.SpillBy;
}

/// `dynamic_shared` is the author's word on the launches, and no budget.
static void takeDynamicShared(BudgetRequest &R) {
  LaunchLimits &Launches = R.Launches = R.Kernel->Launches;
  const std::optional<unsigned> Bytes = R.value(Quantity::DynamicShared);
  R.Numbers.erase(Quantity::DynamicShared);
  if (!Bytes)
    return;
  SeenLaunches &Seen = Launches.InFile.Seen;
  Seen.DynamicSharedBytes = std::max(Seen.DynamicSharedBytes, *Bytes);
  Launches.StatedSharedBytes = Bytes;
  Launches.DynamicSharedBytes = Launches.InFile.DynamicSharedBytes =
      Seen.DynamicSharedBytes;
  Launches.HasUnreadSharedSize = false;
}

BudgetRequest requestFor(const KernelFacts &Kernel, Planning &P) {
  Diagnostics &Diags = P.Result.Diags;
  BudgetRequest R = mergeHints(Kernel, false, P),
                Body = mergeHints(Kernel, true, P);
  settleBlockSize(R, Body, Diags);
  for (const auto &[What, S] : Body.Numbers)
    tighten(R, What, S);
  R.HasDirective |= Body.HasDirective;
  R.StandsApart |= Body.StandsApart;
  if (Body.SpillBy)
    R.SpillBy = Body.SpillBy;
  takeDynamicShared(R);
  for (Quantity What : {Quantity::Blocks, Quantity::Occupancy})
    if (const Stated *S = R.find(What);
        S && S->fromDirective() && !R.find(Quantity::Threads))
      Diags.error(S->N.Where, spell(What, *S) + " needs the size of a block")
          .advise("add 'threads(N)', or state the budget as 'maxregs(N)'");
  if (R.SpillBy && R.SpillBy->Parsed.SpillTo == Spill::Shared &&
      R.find(Quantity::Threads))
    roundUpToWarps(R, Diags);
  return R;
}

} // namespace regopt
