// Merges a kernel's directives, its attributes and the budgets of its regions
// into one budget for one pass.
#include "Plan/BudgetRequest.h"
#include "Plan/RegisterPool.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace regopt {
namespace {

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

/// Plans one kernel with all its instantiations, since they share its text.
class BudgetPlanner {
public:
  BudgetPlanner(Planning &P, ArrayRef<KernelFacts> Instances)
      : P(P), Diags(P.Result.Diags) {
    for (const KernelFacts &Kernel : Instances)
      Requests.push_back(mergeHints(Kernel));
  }

  void plan() {
    addRegionBudgets();
    for (const BudgetRequest &R : Requests)
      for (const auto &[What, S] : R.Numbers)
        Symbolic |= S.N.Dependent;
    std::vector<KernelSummary> Wanted;
    for (const BudgetRequest &R : Requests) {
      KernelSummary &Summary = P.Kernels.emplace_back(summarize(R)).Summary;
      Wanted.push_back(Summary);
      // ptxas ignores a number of blocks that the SM cannot hold.
      if (Summary.MinBlocks)
        Summary.MinBlocks = std::min(
            *Summary.MinBlocks, maxResidentBlocks(P.Gpus, *Summary.Threads));
    }
    const BudgetRequest &Any = Requests.back();
    if (any_of(Any.Numbers, [](auto &S) { return S.second.fromDirective(); }))
      planLaunchBounds(P, Any, Wanted, Symbolic);
    if (Any.SpillBy && Any.SpillBy->Parsed.SpillTo == Spill::Shared)
      planSharedSpill(Any);
  }

private:
  BudgetRequest mergeHints(const KernelFacts &Kernel) {
    BudgetRequest R{&Kernel};
    for (const KernelHint &Hint : Kernel.Hints) {
      bool IsDirective = Hint.Origin == KernelHint::FromDirective;
      if (IsDirective && !P.applies(Hint.Parsed))
        continue;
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
    for (Quantity What : {Quantity::Blocks, Quantity::Occupancy})
      if (const Stated *S = R.find(What);
          S && S->fromDirective() && !R.find(Quantity::Threads))
        Diags.error(S->N.Where, spell(What, *S) + " needs the size of a block")
            .advise("add 'threads(N)', or state the budget as 'maxregs(N)'");
    if (R.SpillBy && R.SpillBy->Parsed.SpillTo == Spill::Shared &&
        R.find(Quantity::Threads))
      roundUpToWarps(R);
    return R;
  }

  /// Both apply only because their GPUs share PTX, so the tighter serves both.
  static bool areForOtherGpus(const KernelHint &A, const KernelHint &B) {
    return !A.Parsed.Targets.empty() &&
           none_of(A.Parsed.Targets,
                   [&](Arch Target) { return B.Parsed.appliesTo(Target); });
  }

  /// ptxas 13.0 lays out shared spills by whole warps but reserves room by
  /// threads, so a block with a part of a warp would write past the end.
  void roundUpToWarps(BudgetRequest &R) {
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

  bool hasOwnBudget(const BudgetRequest &R) const {
    std::optional<unsigned> Threads = R.value(Quantity::Threads),
                            Blocks = R.value(Quantity::Blocks);
    bool Ignored = Threads && Blocks &&
                   !R.find(Quantity::Blocks)->fromDirective() &&
                   *Blocks > maxResidentBlocks(P.Gpus, *Threads);
    return R.find(Quantity::MaxRegs) || R.find(Quantity::Occupancy) ||
           (R.find(Quantity::Blocks) && !Ignored);
  }

  std::vector<const ReachedMark *> budgetsIn(const BudgetRequest &R) const {
    std::vector<const ReachedMark *> Found;
    for (const ReachedMark &Reached : R.Kernel->Reached)
      if (Reached.MaxRegs && P.Active.contains(Reached.Where))
        Found.push_back(&Reached);
    return Found;
  }

  /// Instantiations can have different caps only if the kernel's attribute can
  /// repeat the regions' expressions.
  void addRegionBudgets() {
    std::vector<std::optional<Number>> Largest;
    std::optional<Number> Overall;
    std::set<std::string> Texts;
    bool Repeatable = true, Varies = false;
    for (const BudgetRequest &R : Requests) {
      std::optional<Number> &Own = Largest.emplace_back();
      for (const ReachedMark *Reached : budgetsIn(R)) {
        const Number &N = *Reached->MaxRegs;
        if (!Own || N.Value > Own->Value)
          Own = N;
        Texts.insert(N.Text);
        Repeatable &= Reached->InKernel && !N.Local;
        Varies |= N.Dependent;
      }
      Varies |= Own && Overall && Own->Value != Overall->Value;
      if (Own && (!Overall || Own->Value > Overall->Value))
        Overall = Own;
    }
    if (!Overall || any_of(Requests, [&](auto &R) { return hasOwnBudget(R); }))
      return;
    if (const KernelFacts &Kernel = *Requests.front().Kernel;
        Kernel.InSystemHeader) {
      Diags
          .warning(Overall->Where, "'maxregs' cannot take effect: the kernel "
                                   "that reaches it belongs to a library")
          .note(Kernel.Where, "the kernel is here");
      return;
    }
    Overall->Dependent = Varies && Repeatable;
    if (!Overall->Dependent && !Overall->Value)
      return;
    Overall->Text = Overall->Dependent ? "" : std::to_string(*Overall->Value);
    for (const std::string &Text : Texts)
      if (Overall->Dependent)
        Overall->Text = larger(Overall->Text, Text);
    for (auto [R, Own] : zip(Requests, Largest)) {
      Number &N = (R.Numbers[Quantity::MaxRegs] = {*Overall}).N;
      if (Own && N.Dependent)
        N.Value = Own->Value;
      else if (Own && Own->Value != N.Value)
        Diags.warning(Own->Where,
                      "'" + R.Kernel->Name + "' is capped at " + N.Text +
                          " registers, like the other instantiations; put "
                          "'maxregs' in a 'kernel' directive to give each its "
                          "own");
    }
  }

  /// The blocks that a clause asks of one GPU, or none when ptxas ignores it.
  std::optional<unsigned> blocksOn(const Gpu &G, Quantity What, const Stated &S,
                                   unsigned Threads) {
    if (What == Quantity::MaxRegs)
      return blocksForRegisters(G, Threads, *S.N.Value);
    unsigned Blocks = What == Quantity::Blocks
                          ? *S.N.Value
                          : blocksForOccupancy(G, Threads, *S.N.Value);
    unsigned Most = maxResidentBlocks(G, Threads);
    if (Blocks <= Most || !S.fromDirective())
      return Blocks <= Most ? std::optional(Blocks) : std::nullopt;
    std::string Holds = archName(G.Target) + " holds " + std::to_string(Most) +
                        " blocks of " + std::to_string(Threads) + " threads";
    if (What == Quantity::Blocks && none_of(knownGpus(), [&](const Gpu &Any) {
          return Blocks <= maxResidentBlocks(Any, Threads);
        }))
      Diags.error(S.N.Where,
                  spell(What, S) + " is impossible on any GPU: " + Holds);
    else
      Diags.warning(S.N.Where, spell(What, S) +
                                   " cannot take full effect: " + Holds +
                                   ", so the kernel is bounded for that many");
    return Most;
  }

  /// The same for a target whose limits are not known.
  std::optional<unsigned> blocksAnywhere(Quantity What, const Stated &S,
                                         unsigned Threads) {
    if (What == Quantity::Blocks)
      return S.N.Value;
    if (What == Quantity::Occupancy) {
      Diags
          .warning(S.N.Where, spell(What, S) +
                                  " cannot take effect: regopt does not know "
                                  "the limits of " +
                                  archName(*P.Serves.Assembled.begin()))
          .advise("state the budget as 'blocks(N)' or 'maxregs(N)'");
      return std::nullopt;
    }
    std::optional<unsigned> Blocks;
    for (const Gpu &G : knownGpus())
      if (!(Blocks = blocksForRegisters(G, Threads, *S.N.Value)))
        break;
    return Blocks;
  }

  /// The most blocks that a clause asks of any of the GPUs.
  std::optional<unsigned> blocksFor(Quantity What, const Stated &S,
                                    unsigned Threads) {
    if (What == Quantity::MaxRegs && Symbolic)
      return std::nullopt;
    if (P.Gpus.empty())
      return blocksAnywhere(What, S, Threads);
    std::optional<unsigned> Most;
    for (const Gpu &G : P.Gpus)
      Most = std::max(Most, blocksOn(G, What, S, Threads));
    return Most;
  }

  PlannedKernel summarize(const BudgetRequest &R) {
    const KernelFacts &Kernel = *R.Kernel;
    PlannedKernel Planned{&Kernel,
                          {Kernel.Name, Kernel.Mangled, Kernel.Where, P.Target,
                           R.HasDirective, R.value(Quantity::Threads)}};
    KernelSummary &Summary = Planned.Summary;
    Summary.Launches = Kernel.Launches;
    Summary.Body = Kernel.Body;
    Summary.End = Kernel.End;
    if (const Stated *Threads = R.find(Quantity::Threads);
        Threads && Threads->By->OnDefinition &&
        (Threads->N.Dependent ||
         (Kernel.BlockSize == KernelFacts::FollowsText &&
          !all_of(Threads->N.Text, isDigit))))
      Planned.ThreadsInBody = Threads->N.Text;
    for (const auto &[What, S] : R.Numbers) {
      if (What == Quantity::Threads || !S.N.Value)
        continue;
      std::optional<unsigned> Blocks =
          Summary.Threads ? blocksFor(What, S, *Summary.Threads) : std::nullopt;
      Summary.MinBlocks = std::max(Summary.MinBlocks, Blocks);
      if (!Blocks && What != Quantity::MaxRegs)
        continue;
      unsigned Registers =
          Blocks ? registersForBlocks(*Summary.Threads, *Blocks) : *S.N.Value;
      if (!Summary.Cap || Registers < Summary.Cap->Registers)
        Summary.Cap = {Registers, spell(What, S), S.N.Where, S.fromDirective()};
      Summary.HasDirectives |= S.fromDirective();
    }
    if (R.SpillBy) {
      Summary.SpillTo = *R.SpillBy->Parsed.SpillTo;
      Summary.SpillWhere = R.SpillBy->Where;
    }
    warnIfOverridden(R, Summary);
    checkRegisterPool(Kernel, Summary, Diags);
    return Planned;
  }

  void warnIfOverridden(const BudgetRequest &R, const KernelSummary &Summary) {
    const Stated *Own = R.find(Quantity::MaxRegs);
    if (!Summary.Cap || (Own && !Own->By))
      return;
    for (const ReachedMark *Reached : budgetsIn(R))
      if (const Number &N = *Reached->MaxRegs;
          N.Value && *N.Value < Summary.Cap->Registers &&
          !(P.Codegen.Relocatable &&
            P.Active[Reached->Where]->Parsed.Edge == Boundary::Call))
        Diags
            .warning(N.Where, "maxregs(" + Twine(*N.Value) +
                                  ") cannot take effect: '" + Summary.Name +
                                  "' has a budget of its own, of " +
                                  Twine(Summary.Cap->Registers) + " registers")
            .note(Summary.Cap->Where, "set by " + Summary.Cap->Spelling);
  }

  void planSharedSpill(const BudgetRequest &R) {
    constexpr unsigned FirstToolkit = 1300;
    if (P.Codegen.ToolkitVersion && P.Codegen.ToolkitVersion < FirstToolkit)
      Diags.error(R.SpillBy->Where, "'spill(shared)' needs CUDA 13")
          .advise("'park' and 'place(shared)' work with any toolkit");
    else if (!R.find(Quantity::Threads))
      Diags.error(R.SpillBy->Where, "'spill(shared)' needs the size of a block")
          .advise(
              "add 'threads(N)', which 'park' and 'place(shared)' need too");
    else
      P.Result.SharedSpills.push_back(R.Kernel->Entry);
  }

  Planning &P;
  Diagnostics &Diags;
  std::vector<BudgetRequest> Requests;
  /// Some number depends on the template's parameters.
  bool Symbolic = false;
};

} // namespace

void planBudgets(Planning &P) {
  std::set<SourcePos> Reached;
  for (const auto &[Where, Instances] : P.Known.Kernels) {
    BudgetPlanner(P, Instances).plan();
    for (const KernelFacts &Kernel : Instances)
      for (const ReachedMark &Mark : Kernel.Reached)
        Reached.insert(Mark.Where);
  }
  // A header's functions need not be used by each file that includes it.
  for (const auto &[Where, Mark] : P.Active)
    if (Mark->MaxRegs && Mark->InMainFile && !Reached.contains(Where) &&
        !(P.Codegen.Relocatable && Mark->Parsed.Edge == Boundary::Call))
      P.Result.Diags
          .warning(Mark->MaxRegs->Where, "'maxregs' cannot take effect: no "
                                         "kernel in this file reaches it")
          .advise("under -rdc, 'boundary(call)' caps a region by itself");
}

} // namespace regopt
