// Merges a kernel's directives, its attributes and the budgets of its regions
// into launch bounds for one target.
#include "Plan/Planning.h"
#include "Plan/RegisterPool.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace regopt {
namespace {

struct Stated {
  Number N;
  /// Null for the budget of a region.
  const KernelHint *By = nullptr;

  bool fromDirective() const {
    return !By || By->Origin == KernelHint::FromDirective;
  }
};

/// All that is asked of one instantiation.
struct Wish {
  const KernelFacts *Kernel;
  std::map<Quantity, Stated> Numbers;
  const KernelHint *SpillBy = nullptr;
  bool HasDirective = false;

  const Stated *find(Quantity What) const {
    auto Found = Numbers.find(What);
    return Found == Numbers.end() ? nullptr : &Found->second;
  }
  std::optional<unsigned> value(Quantity What) const {
    return find(What) ? find(What)->N.Value : std::nullopt;
  }
};

std::string spell(Quantity What, const Stated &S) {
  auto Shown = [](const Number &N) {
    return N.Value ? std::to_string(*N.Value) : N.Text;
  };
  if (S.fromDirective())
    return clauseName(What) + "(" + Shown(S.N) + ")";
  std::string Text = S.By->Origin == KernelHint::MaxNReg ? "__maxnreg__("
                                                         : "__launch_bounds__(";
  for (const auto &[Each, N] : S.By->Numbers)
    Text += (Text.back() == '(' ? "" : ", ") + Shown(N);
  return Text + ")";
}

std::string larger(const std::string &A, const std::string &B) {
  if (A.empty() || A == B)
    return B;
  return "((" + A + ") > (" + B + ") ? (" + A + ") : (" + B + "))";
}

/// Plans one kernel with all its instantiations, since they share its text.
class BudgetPlanner {
public:
  BudgetPlanner(Planning &P, ArrayRef<KernelFacts> Instances)
      : P(P), Diags(P.Result.Diags) {
    for (const KernelFacts &Kernel : Instances)
      Wishes.push_back(mergeHints(Kernel));
  }

  void plan() {
    addRegionBudgets();
    for (const Wish &W : Wishes)
      for (const auto &[What, S] : W.Numbers)
        Symbolic |= S.N.Dependent;
    for (const Wish &W : Wishes)
      P.Kernels.push_back(summarize(W));
    const Wish &Any = Wishes.back();
    if (any_of(Any.Numbers, [](auto &S) { return S.second.fromDirective(); }))
      planAttributes(Any, P.Kernels.back().Summary);
    if (Any.SpillBy && Any.SpillBy->Parsed.SpillTo == Spill::Shared)
      planSharedSpill(Any);
  }

private:
  Wish mergeHints(const KernelFacts &Kernel) {
    Wish W{&Kernel};
    for (const KernelHint &Hint : Kernel.Hints) {
      bool IsDirective = Hint.Origin == KernelHint::FromDirective;
      if (IsDirective && !P.applies(Hint.Parsed))
        continue;
      W.HasDirective |= IsDirective;
      for (const auto &[What, N] : Hint.Numbers) {
        Stated Now{N, &Hint};
        const Stated *Before = W.find(What);
        if (Before && (IsDirective || Before->fromDirective()) &&
            Before->N.Value && N.Value && Before->N.Value != N.Value) {
          const Stated &Ours = IsDirective ? Now : *Before;
          const Stated &Theirs = IsDirective ? *Before : Now;
          Diags
              .error(Ours.N.Where,
                     spell(What, Ours) + " contradicts " + spell(What, Theirs))
              .note(Theirs.N.Where, "which is here");
        }
        if (!Before || IsDirective || !Before->fromDirective())
          W.Numbers[What] = Now;
      }
      if (!Hint.Parsed.SpillTo)
        continue;
      if (W.SpillBy && W.SpillBy->Parsed.SpillTo != Hint.Parsed.SpillTo)
        Diags.error(Hint.Where, "this 'spill' contradicts an earlier one")
            .note(W.SpillBy->Where, "which is here");
      W.SpillBy = &Hint;
    }
    for (Quantity What : {Quantity::Blocks, Quantity::Occupancy})
      if (const Stated *S = W.find(What);
          S && S->fromDirective() && !W.find(Quantity::Threads))
        Diags.error(S->N.Where, spell(What, *S) + " needs the size of a block")
            .advise("add 'threads(N)', or state the budget as 'maxregs(N)'");
    if (W.SpillBy && W.SpillBy->Parsed.SpillTo == Spill::Shared &&
        W.find(Quantity::Threads))
      roundUpToWarps(W.Numbers[Quantity::Threads], *W.SpillBy);
    return W;
  }

  /// ptxas 13.0 lays out shared spills by whole warps but reserves room by
  /// threads, so a block with a part of a warp would write past the end.
  static void roundUpToWarps(Stated &Threads, const KernelHint &Cause) {
    Number &N = Threads.N;
    if (!N.Dependent && N.Value.value_or(0) % WarpSize == 0)
      return;
    if (N.Value)
      N.Value = alignTo(*N.Value, WarpSize);
    N.Text = N.Dependent ? "((" + N.Text + ") + 31) / 32 * 32"
                         : std::to_string(*N.Value);
    Threads.By = &Cause;
  }

  bool hasOwnBudget(const Wish &W) const {
    std::optional<unsigned> Threads = W.value(Quantity::Threads),
                            Blocks = W.value(Quantity::Blocks);
    bool Ignored = Threads && Blocks &&
                   !W.find(Quantity::Blocks)->fromDirective() &&
                   *Blocks > maxResidentBlocks(P.Limits, *Threads);
    return W.find(Quantity::MaxRegs) || W.find(Quantity::Occupancy) ||
           (W.find(Quantity::Blocks) && !Ignored);
  }

  std::vector<const ReachedMark *> budgetsIn(const Wish &W) const {
    std::vector<const ReachedMark *> Found;
    for (const ReachedMark &Reached : W.Kernel->Reached)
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
    for (const Wish &W : Wishes) {
      std::optional<Number> &Own = Largest.emplace_back();
      for (const ReachedMark *Reached : budgetsIn(W)) {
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
    if (!Overall || any_of(Wishes, [&](auto &W) { return hasOwnBudget(W); }))
      return;
    if (const KernelFacts &Kernel = *Wishes.front().Kernel;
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
    for (auto [W, Own] : zip(Wishes, Largest)) {
      Number &N = (W.Numbers[Quantity::MaxRegs] = {*Overall}).N;
      if (Own && N.Dependent)
        N.Value = Own->Value;
      else if (Own && Own->Value != N.Value)
        Diags.warning(Own->Where,
                      "'" + W.Kernel->Name + "' is capped at " + N.Text +
                          " registers, like the other instantiations; put "
                          "'maxregs' in a 'kernel' directive to give each its "
                          "own");
    }
  }

  /// The blocks that a clause asks for, or none when they cannot be had.
  std::optional<unsigned> blocksFor(const Wish &W, Quantity What,
                                    unsigned Threads) {
    std::optional<unsigned> Value = W.value(What);
    if (!Value)
      return std::nullopt;
    if (What == Quantity::MaxRegs)
      return Symbolic ? std::nullopt
                      : blocksForRegisters(P.Limits, Threads, *Value);
    unsigned Blocks = What == Quantity::Blocks
                          ? *Value
                          : blocksForOccupancy(P.Limits, Threads, *Value);
    unsigned Most = maxResidentBlocks(P.Limits, Threads);
    const Stated &S = *W.find(What);
    if (Blocks <= Most || !S.fromDirective())
      return Blocks <= Most ? std::optional(Blocks) : std::nullopt;
    std::string Holds = " holds " + std::to_string(Most) + " blocks of " +
                        std::to_string(Threads) + " threads";
    if (What == Quantity::Blocks && none_of(knownGpus(), [&](const Gpu &G) {
          return Blocks <= maxResidentBlocks(G, Threads);
        }))
      Diags.error(S.N.Where, spell(What, S) + " is impossible on any GPU: " +
                                 archName(P.Limits.Target) + Holds);
    else
      Diags.warning(S.N.Where, spell(What, S) + " cannot take full effect: " +
                                   archName(P.Limits.Target) + Holds +
                                   ", so the kernel is bounded for that many");
    return Most;
  }

  PlannedKernel summarize(const Wish &W) {
    const KernelFacts &Kernel = *W.Kernel;
    PlannedKernel Planned{&Kernel,
                          {Kernel.Name, Kernel.Mangled, Kernel.Where, P.Target,
                           W.HasDirective, W.value(Quantity::Threads)}};
    KernelSummary &Summary = Planned.Summary;
    Summary.Launches = Kernel.Launches;
    if (const Stated *Threads = W.find(Quantity::Threads);
        Threads && Threads->N.Dependent && Threads->By->OnDefinition)
      Planned.ThreadsInBody = Threads->N.Text;
    for (const auto &[What, S] : W.Numbers) {
      if (What == Quantity::Threads || !S.N.Value)
        continue;
      std::optional<unsigned> Blocks =
          Summary.Threads ? blocksFor(W, What, *Summary.Threads) : std::nullopt;
      Summary.MinBlocks = std::max(Summary.MinBlocks, Blocks);
      if (!Blocks && What != Quantity::MaxRegs)
        continue;
      unsigned Registers =
          Blocks ? registersForBlocks(*Summary.Threads, *Blocks) : *S.N.Value;
      if (!Summary.Cap || Registers < Summary.Cap->Registers)
        Summary.Cap = {Registers, spell(What, S), S.N.Where, S.fromDirective()};
      Summary.HasDirectives |= S.fromDirective();
    }
    if (W.SpillBy) {
      Summary.SpillTo = *W.SpillBy->Parsed.SpillTo;
      Summary.SpillWhere = W.SpillBy->Where;
    }
    warnIfOverridden(W, Summary);
    checkRegisterPool(Kernel, Summary, Diags);
    return Planned;
  }

  void warnIfOverridden(const Wish &W, const KernelSummary &Summary) {
    const Stated *Own = W.find(Quantity::MaxRegs);
    if (!Summary.Cap || (Own && !Own->By))
      return;
    for (const ReachedMark *Reached : budgetsIn(W))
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

  /// The second launch bound as an expression in the template's parameters.
  std::string symbolicBlocks(const Wish &W) const {
    std::string Warps =
        "(((" + W.find(Quantity::Threads)->N.Text + ") + 31) / 32)";
    std::string SmWarps = std::to_string(P.Limits.MaxThreadsPerSm / WarpSize);
    std::string Blocks;
    if (const Stated *S = W.find(Quantity::Blocks))
      Blocks = S->N.Text;
    if (const Stated *S = W.find(Quantity::Occupancy))
      Blocks =
          larger(Blocks, "((" + S->N.Text + ") * " + SmWarps + " + 100 * " +
                             Warps + " - 1) / (100 * " + Warps + ")");
    // ptxas ignores a number of blocks that the SM cannot hold.
    std::string MostBlocks = std::to_string(P.Limits.MaxBlocksPerSm);
    if (Blocks.empty() || (!W.find(Quantity::Occupancy) &&
                           !W.find(Quantity::Blocks)->fromDirective()))
      return Blocks;
    return "REGOPT_MIN(REGOPT_MIN(" + MostBlocks + ", " + SmWarps + " / " +
           Warps + "), (" + Blocks + "))";
  }

  void planAttributes(const Wish &W, const KernelSummary &Summary) {
    const KernelFacts &Kernel = *W.Kernel;
    BoundsPlan Bounds{{Kernel.AttributeAt, 0}};
    const Stated *Threads = W.find(Quantity::Threads);
    const Stated *MaxRegs = W.find(Quantity::MaxRegs);
    if (MaxRegs &&
        (!Threads || Symbolic || !Summary.Threads || !MaxRegs->N.Value ||
         !blocksForRegisters(P.Limits, *Summary.Threads, *MaxRegs->N.Value)))
      Bounds.MaxRegs = MaxRegs->N.Text;
    if (Threads) {
      Bounds.Bounded = true;
      Bounds.LaunchBounds = {Threads->N.Dependent || !Threads->N.Value ||
                                     Threads->By->OnDefinition
                                 ? Threads->N.Text
                                 : std::to_string(*Threads->N.Value)};
      std::string Blocks = Symbolic ? symbolicBlocks(W)
                           : Summary.MinBlocks
                               ? std::to_string(*Summary.MinBlocks)
                               : "";
      std::string Cluster;
      for (const KernelHint &Hint : Kernel.Hints)
        if (!Hint.ClusterBlocks.empty())
          Cluster = Hint.ClusterBlocks;
      if (!Blocks.empty() || !Cluster.empty())
        Bounds.LaunchBounds.push_back(Blocks.empty() ? "0" : Blocks);
      if (!Cluster.empty())
        Bounds.LaunchBounds.push_back(Cluster);
    }
    for (const KernelHint &Hint : Kernel.Hints) {
      if (Hint.Origin == KernelHint::FromDirective)
        continue;
      bool Clashes = Hint.Origin == KernelHint::MaxNReg && Threads;
      if (Hint.Removable && Hint.OnDefinition && !Bounds.At.Length)
        Bounds.At = *Hint.Removable;
      else if (Hint.Removable && Clashes)
        Bounds.Removed.push_back(*Hint.Removable);
      else if (Clashes)
        Diags
            .error(Threads->N.Where,
                   "launch bounds cannot join a '__maxnreg__' that a macro "
                   "writes together with other things")
            .note(Hint.Where, "write it as 'maxregs' in the directive instead");
    }
    if (Bounds.At.isValid())
      P.Result.Bounds.push_back(std::move(Bounds));
    else
      Diags
          .error(Kernel.Where, "cannot add launch bounds: a macro writes the "
                               "whole head of this kernel")
          .advise("put '_Pragma(\"regopt kernel ...\")' in the macro");
  }

  void planSharedSpill(const Wish &W) {
    constexpr unsigned FirstToolkit = 1300;
    if (P.Codegen.ToolkitVersion && P.Codegen.ToolkitVersion < FirstToolkit)
      Diags.error(W.SpillBy->Where, "'spill(shared)' needs CUDA 13")
          .advise("'park' and 'place(shared)' work with any toolkit");
    else if (!W.find(Quantity::Threads))
      Diags.error(W.SpillBy->Where, "'spill(shared)' needs the size of a block")
          .advise(
              "add 'threads(N)', which 'park' and 'place(shared)' need too");
    else
      P.Result.SharedSpills.push_back(W.Kernel->Entry);
  }

  Planning &P;
  Diagnostics &Diags;
  std::vector<Wish> Wishes;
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
