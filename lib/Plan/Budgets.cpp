// Merges a kernel's directives, its attributes and the budgets of its regions
// into one budget for one pass.
#include "Plan/BudgetRequest.h"
#include "Plan/RegisterPool.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regopt {
namespace {

/// Plans one kernel with all its instantiations, since they share its text.
class BudgetPlanner {
public:
  BudgetPlanner(Planning &P, ArrayRef<KernelFacts> Instances)
      : P(P), Diags(P.Result.Diags) {
    for (const KernelFacts &Kernel : Instances)
      Requests.push_back(requestFor(Kernel, P));
  }

  void plan() {
    addRegionBudgets();
    addOwnCaps();
    SomeStandApart = anyStandsApart();
    for (const BudgetRequest &R : Requests)
      for (const auto &[What, S] : R.Numbers)
        Symbolic |= S.N.Dependent && !R.StandsApart;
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
    if (SomeStandApart)
      planChoices(P, Requests, Wanted, Symbolic);
    else if (Any.hasNumberFromDirective())
      addBounds(P, Any, spellBounds(P, Any, Wanted, Symbolic));
    for (const BudgetRequest &R : Requests)
      if (R.SpillBy && R.SpillBy->Parsed.SpillTo == Spill::Shared)
        planSharedSpill(R);
  }

private:
  bool anyStandsApart() const {
    return any_of(Requests, [](auto &R) { return R.StandsApart; });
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

  /// A launcher's instantiations have nothing in common. Nor have those that
  /// reach a budget and those that do not.
  bool needsOwnCaps(ArrayRef<std::optional<Number>> Largest) const {
    const KernelFacts &Any = *Requests.front().Kernel;
    return all_of(Requests, [](auto &R) { return R.Kernel->Instance.Head; }) &&
           (Any.InSystemHeader || anyStandsApart() ||
            any_of(Requests,
                   [](auto &R) { return R.Kernel->Body.has_value(); }) ||
            (any_of(Largest, [](auto &Own) { return !Own; }) &&
             !is_contained(Any.Instance.Head->Names, "")));
  }

  /// Otherwise instantiations can have different caps only if the kernel's
  /// attribute can repeat the regions' expressions.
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
    if (Overall && needsOwnCaps(Largest)) {
      for (auto [R, Own] : zip(Requests, Largest))
        if (Own && Own->Value && !hasOwnBudget(R)) {
          R.Numbers[Quantity::MaxRegs] = {
              {std::to_string(*Own->Value), Own->Where, Own->Value}};
          R.StandsApart = true;
        }
      return;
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

  /// A target that the build does not have takes the caps of those it has.
  std::optional<unsigned> addedCapOf(const BudgetRequest &R) const {
    std::optional<unsigned> Least;
    if (P.Ignore ||
        (R.find(Quantity::Threads) && !R.Kernel->Launches.IsCooperative))
      return Least;
    for (const AddedCap &Cap : P.Codegen.Held.Caps)
      if (Cap.Mangled == R.Kernel->Mangled &&
          Cap.File == R.Kernel->Where.File &&
          (Cap.Pass == P.Target || !P.Codegen.Gpus.contains(P.Target)))
        Least = std::min({Cap.Registers, Least.value_or(~0U),
                          R.value(Quantity::MaxRegs).value_or(~0U)});
    return Least;
  }

  /// A cap can also raise a count, so no other instantiation may get it.
  void addOwnCaps() {
    const auto Caps = map_to_vector(
        Requests, [&](const BudgetRequest &R) { return addedCapOf(R); });
    const KernelFacts &Any = *Requests.front().Kernel;
    const bool IsForAll = all_equal(Caps) && !Any.InSystemHeader;
    // One macro may write several kernels, which no edit can tell apart.
    if (!IsForAll && !Any.Instance.Head)
      return;
    for (auto [R, Cap] : zip(Requests, Caps))
      if (Cap) {
        R.Numbers[Quantity::MaxRegs] = {
            {std::to_string(*Cap), R.Kernel->Where, Cap}};
        R.StandsApart |= !IsForAll && R.Kernel->Instance.Head;
        for (const ReachedMark &Reached : R.Kernel->Reached) {
          unsigned &Least =
              P.CallersCaps.try_emplace(Reached.Where, *Cap).first->second;
          Least = std::min(Least, *Cap);
        }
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
      P.Result.LacksLimits = true;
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
    Summary.Launches = R.Launches;
    Summary.Body = Kernel.Body;
    Summary.End = Kernel.End;
    Planned.SharesItsEntry =
        SomeStandApart ||
        (Kernel.Body && Kernel.Body->Where.File != Kernel.Where.File);
    if (const Stated *Threads = R.find(Quantity::Threads);
        Threads && Threads->By->OnDefinition && !Threads->By->When &&
        (Threads->N.Dependent ||
         (Kernel.BlockSize == KernelFacts::FollowsText &&
          !all_of(Threads->N.Text, isDigit))))
      Planned.ThreadsInBody = Threads->N.Text;
    for (const auto &[What, S] : R.Numbers) {
      if (What == Quantity::Threads || !S.N.Value)
        continue;
      const bool StaysACap =
          What == Quantity::MaxRegs && Symbolic && !R.StandsApart;
      const std::optional<unsigned> Blocks =
          Summary.Threads && !StaysACap ? blocksFor(What, S, *Summary.Threads)
                                        : std::nullopt;
      Summary.MinBlocks = std::max(Summary.MinBlocks, Blocks);
      if (!Blocks && What != Quantity::MaxRegs)
        continue;
      unsigned Registers =
          Blocks ? registersForBlocks(*Summary.Threads, *Blocks) : *S.N.Value;
      if (!Summary.Cap || Registers < Summary.Cap->Registers)
        Summary.Cap = {Registers, spell(What, S), S.N.Where, S.fromDirective(),
                       !S.By};
      Summary.HasDirectives |= S.fromDirective();
    }
    if (R.SpillBy) {
      Summary.SpillTo = *R.SpillBy->Parsed.SpillTo;
      Summary.SpillWhere = R.SpillBy->Where;
    }
    warnIfOverridden(R, Summary);
    warnOfLargerLaunch(R);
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
                                  ") cannot take effect: '" +
                                  R.Kernel->shownName() +
                                  "' has a budget of its own, of " +
                                  Twine(Summary.Cap->Registers) + " registers")
            .note(Summary.Cap->Where, "set by " + Summary.Cap->Spelling);
  }

  /// No error, since the size is only the most that the launch may have, and
  /// the program may keep it from the GPUs that a directive names.
  void warnOfLargerLaunch(const BudgetRequest &R) {
    const Stated *Threads = R.find(Quantity::Threads);
    const unsigned Launched = R.Kernel->Launches.InFile.Seen.Threads;
    if (Threads && Threads->By && Threads->fromDirective() &&
        Threads->By->Parsed.Targets.empty() && P.Result.Launches.empty() &&
        Launched > Threads->N.Value.value_or(Launched))
      Diags.warning(Threads->N.Where,
                    spell(Quantity::Threads, *Threads) +
                        " makes a launch of '" + R.Kernel->shownName() +
                        "' with " + Twine(Launched) +
                        " threads fail, and this file may have one");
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
      P.Result.SharedSpills.emplace_back(
          R.SpillBy->BodyEntry.value_or(R.Kernel->Entry),
          R.SpillBy->When ? R.SpillBy->When->Text : "");
  }

  Planning &P;
  Diagnostics &Diags;
  std::vector<BudgetRequest> Requests;
  /// Some number depends on the template's parameters.
  bool Symbolic = false;
  bool SomeStandApart = false;
};

} // namespace

/// A lambda's bounds hold its block size as a value. Other macros must not
/// change the size without them.
static void assertBlockSizes(Planning &P) {
  std::map<SourcePos, std::pair<Spot, std::set<std::string>>> Known;
  for (const auto &Instances : make_second_range(P.Known.Kernels))
    for (const KernelFacts &Kernel : Instances)
      for (const KernelHint &Hint : Kernel.Hints) {
        const auto Threads = Hint.Parsed.Numbers.find(Quantity::Threads);
        if (!Hint.BodyEntry || Kernel.BlockSize == KernelFacts::Settled ||
            !P.applies(Hint.Parsed) || Threads == Hint.Parsed.Numbers.end() ||
            all_of(Threads->second.Text, isDigit))
          continue;
        auto &[Entry, Terms] = Known[Hint.Where];
        Entry = *Hint.BodyEntry;
        Terms.insert(Hint.isChosen()
                         ? "(" + Threads->second.Text +
                               ") == " + Hint.Numbers.at(Quantity::Threads).Text
                         : "!(" + Hint.When->Text + ")");
      }
  for (const auto &[Entry, Terms] : make_second_range(Known))
    P.Result.Assertions.emplace_back(Entry, join(Terms, " || "));
}

void planBudgets(Planning &P) {
  assertBlockSizes(P);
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
