// Bounds that differ between the instantiations of one template:
//
//   __launch_bounds__(D == 128 ? 256 : 0, D == 128 ? 3 : 0)
//
// A 0 means no bound, and leaves the machine code as it was.
#include "Plan/BudgetRequest.h"
#include "Plan/Selection.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regopt {
namespace {

/// The three arguments of launch bounds, and the cap.
using Outcome = std::array<std::string, 4>;
constexpr unsigned CapAt = 3;

Outcome outcomeOf(const BoundsPlan &Bounds) {
  Outcome All = {"0", "0", "0", Bounds.MaxRegs.empty() ? "0" : Bounds.MaxRegs};
  copy(Bounds.LaunchBounds, All.begin());
  return All;
}

/// What the kernel's own attributes say.
Outcome writtenOutcome(const KernelFacts &Kernel) {
  Outcome All = outcomeOf({});
  for (const KernelHint &Hint : Kernel.Hints) {
    if (Hint.Origin == KernelHint::FromDirective ||
        Hint.Origin == KernelHint::BlockSize)
      continue;
    for (const auto &[What, N] : Hint.Numbers)
      All[What == Quantity::MaxRegs ? CapAt : What == Quantity::Blocks] =
          N.Text;
    if (!Hint.ClusterBlocks.empty())
      All[2] = Hint.ClusterBlocks;
  }
  return All;
}

/// The conditions of the kernel's own directives, as this instantiation meets
/// them.
std::vector<std::string> ownConditions(const KernelFacts &Kernel) {
  std::vector<std::string> All;
  for (const KernelHint &Hint : Kernel.Hints)
    if (Hint.When && !Hint.BodyEntry)
      if (std::string Text =
              (Hint.isChosen() ? "(" : "!(") + Hint.When->Text + ")";
          !is_contained(All, Text))
        All.push_back(std::move(Text));
  return All;
}

std::string nameCondition(const std::string &Text, BoundsPlan &Bounds) {
  if (!is_contained(Bounds.Conditions, Text))
    Bounds.Conditions.push_back(Text);
  return Bounds.nameOf("is", find(Bounds.Conditions, Text) -
                                 Bounds.Conditions.begin()) +
         "<" + Bounds.Head->usable(Bounds.Head->Names) + ">";
}

class ChoicePlanner {
public:
  ChoicePlanner(Planning &P, ArrayRef<BudgetRequest> Requests,
                ArrayRef<KernelSummary> Wanted, bool Symbolic)
      : P(P), Requests(Requests) {
    std::vector<KernelSummary> Ordinary;
    const BudgetRequest *Any = nullptr;
    for (auto [R, Summary] : zip(Requests, Wanted))
      if (!R.StandsApart) {
        Ordinary.push_back(Summary);
        Any = &R;
      }
    Otherwise = Any && Any->hasNumberFromDirective()
                    ? outcomeOf(spellBounds(P, *Any, Ordinary, Symbolic))
                    : writtenOutcome(*Requests.back().Kernel);
    for (auto [R, Summary] : zip(Requests, Wanted))
      Outcomes.push_back(R.StandsApart ? outcomeFor(R, Summary) : Otherwise);
  }

  void plan() {
    // Each file that is rewritten with the others has its own place for them.
    MapVector<unsigned, const BudgetRequest *> ByHead;
    for (auto [R, Own] : zip(Requests, Outcomes))
      if (Own != Otherwise)
        ByHead.try_emplace(R.Kernel->Instance.Head->Id, &R);
    if (ByHead.empty() && Otherwise != writtenOutcome(*Requests.back().Kernel))
      ByHead[0] = &*find_if(Requests, [](auto &R) { return R.StandsApart; });
    for (const BudgetRequest *R : make_second_range(ByHead))
      planAt(*R);
  }

private:
  static SourcePos causeOf(const BudgetRequest &R) {
    for (const auto &[What, S] : R.Numbers)
      if (S.fromDirective())
        return S.N.Where;
    return R.Kernel->Where;
  }

  Diagnostic &refuse(const BudgetRequest &R, const Twine &Why) {
    return P.Result.Diags
        .error(causeOf(R), "cannot give this budget to '" +
                               R.Kernel->shownName() + "' alone: " + Why)
        .note(R.Kernel->Where, "the kernel is here");
  }

  Outcome outcomeFor(const BudgetRequest &R, const KernelSummary &K) {
    Outcome Own = outcomeOf(spellBounds(P, R, K, false));
    if (Own[CapAt] == "0" || !R.Kernel->Instance.Head->FriendArguments.empty())
      return Own;
    if (!K.MinBlocks || *K.MinBlocks > maxResidentBlocks(P.Gpus, *K.Threads) ||
        registersForBlocks(*K.Threads, *K.MinBlocks) > K.Cap->Registers)
      refuse(R, "its template has a pack, so only launch bounds can hold it")
          .advise("state it as 'threads(N) blocks(N)'");
    Own[CapAt] = "0";
    return Own;
  }

  void planAt(const BudgetRequest &First) {
    const KernelFacts &Kernel = *First.Kernel;
    const KernelHead &Head = *Kernel.Instance.Head;
    BoundsPlan Bounds{
        .At = {Head.AttributeAt, 0}, .Bounded = true, .Head = &Head};
    std::vector<std::pair<std::string, Outcome>> Choices;
    for (auto [R, Own] : zip(Requests, Outcomes)) {
      if (Own == Otherwise)
        continue;
      std::vector<std::string> Terms = ownConditions(*R.Kernel);
      std::vector<const KernelFacts *> Others;
      for (auto [Other, Theirs] : zip(Requests, Outcomes))
        if (Theirs != Own && Other.Kernel->Instance.Head &&
            ownConditions(*Other.Kernel) == Terms)
          Others.push_back(Other.Kernel);
      const auto Tests = testsFor(*R.Kernel, Others, Bounds);
      if (!Tests) {
        refuse(
            R,
            "launch bounds cannot tell it from the template's other "
            "instantiations, as when its functor has no name or is in a pack");
        return;
      }
      append_range(Terms, *Tests);
      std::string Condition = Terms.empty() ? "true" : join(Terms, " && ");
      if (!Tests->empty())
        Condition = nameCondition(Condition, Bounds);
      if (std::pair Choice(Condition, Own); !is_contained(Choices, Choice))
        Choices.push_back(std::move(Choice));
    }

    Outcome Chosen = Otherwise;
    for (const auto &[Condition, Own] : reverse(Choices))
      for (auto [Text, Value, Usual] : zip(Chosen, Own, Otherwise))
        if (Value != Usual)
          Text = Condition + " ? " + Value + " : " + Text;
    Bounds.LaunchBounds.assign(Chosen.begin(),
                               Chosen.begin() + (Chosen[2] == "0" ? 2 : 3));
    if (Chosen[CapAt] != "0")
      Bounds.MaxRegs = Chosen[CapAt];

    if (!Head.Before.Span.isValid() ||
        (!Head.IsRepeated &&
         !(Head.AttributeAt.isValid() && Head.Entry.Span.isValid() &&
           Head.After.Span.isValid())))
      refuse(First, "macros leave no place for its launch bounds");
    else if (Head.IsRepeated && writtenOutcome(Kernel)[CapAt] != "0")
      refuse(First, "launch bounds cannot join the library's '__maxnreg__'");
    else
      addBounds(P, First, std::move(Bounds));
  }

  Planning &P;
  ArrayRef<BudgetRequest> Requests;
  std::vector<Outcome> Outcomes;
  Outcome Otherwise;
};

} // namespace

void planChoices(Planning &P, ArrayRef<BudgetRequest> Requests,
                 ArrayRef<KernelSummary> Wanted, bool Symbolic) {
  ChoicePlanner(P, Requests, Wanted, Symbolic).plan();
}

} // namespace regopt
