#include "Explain/Tenants.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regopt {

/// No object of the frame is aligned to more, as a rule.
constexpr unsigned MostPadding = 15;

bool isUseOf(const OutlineVariable &V, const LineChain &Lines) {
  return any_of(Lines, [&](const SourceLine &Each) {
    return (V.RuntimeIndex && Each.isAt(*V.RuntimeIndex)) ||
           ((Each.Line == V.Where.Line || V.UseLines.contains(Each.Line)) &&
            Each.isIn(V.Where.File));
  });
}

namespace {

/// The functions on the chain of calls that has the most local memory.
class DeepestChain {
public:
  explicit DeepestChain(const PtxModule &Ptx) : Ptx(Ptx) {}

  std::set<std::string> from(std::string Symbol,
                             const std::set<std::string> &Reached) {
    Candidates = Reached;
    depthOf(Symbol);
    std::set<std::string> Chain;
    while (!Symbol.empty() && Chain.insert(Symbol).second)
      Symbol = Known[Symbol].second;
    return Chain;
  }

private:
  unsigned depthOf(const std::string &Symbol) {
    auto [Entry, IsNew] = Known.try_emplace(Symbol);
    const PtxFunction *F = Ptx.find(Symbol);
    if (!IsNew || !F)
      return Entry->second.first;
    std::pair<unsigned, std::string> Deepest;
    for (const std::string &Callee :
         F->CallsThroughPointer ? Candidates : F->Calls)
      Deepest = std::max(Deepest, std::pair(depthOf(Callee), Callee));
    Deepest.first += F->LocalBytes;
    return (Entry->second = Deepest).first;
  }

  const PtxModule &Ptx;
  std::set<std::string> Candidates;
  /// Each function's bytes with those of its callees, and its deepest callee.
  std::map<std::string, std::pair<unsigned, std::string>> Known;
};

struct Match {
  StackSlot *Home;
  const OutlineVariable *Variable;
  double Score;
};

} // namespace

/// ptxas keeps an object in registers if all its addresses are constants.
static bool needsMemory(const FrameSlot &Slot) {
  return any_of(Slot.Accesses, [](const FrameAccess &Each) {
    return Each.IsIndexed || Each.IsChosen || Each.Kind >= FrameAccess::Passed;
  });
}

static std::vector<StackSlot> slotsOf(const Evidence &Facts) {
  const std::string &Own = Facts.Made.Mangled;
  std::set<std::string> Symbols = Facts.Ptx.reachedFrom(Own);
  // ptxas also lists those that a call through a pointer may reach.
  for (const FunctionResources &Callee : Facts.Made.Callees)
    if (Facts.Ptx.defines(Callee.Mangled))
      Symbols.insert(Callee.Mangled);
  const std::set<std::string> Counted =
      DeepestChain(Facts.Ptx).from(Own, Symbols);
  Symbols.insert(Own);

  std::vector<StackSlot> All;
  const unsigned Stack = Facts.Kernel.Built.StackBytes;
  unsigned Left = Stack;
  for (bool Needed : {true, false})
    for (const std::string &Symbol : Symbols)
      if (const PtxFunction *F = Facts.Ptx.find(Symbol))
        for (const FrameSlot &Slot : F->Slots) {
          const bool Counts = Counted.contains(Symbol);
          if (needsMemory(Slot) != Needed ||
              Slot.Bytes > (Counts && !Needed ? Left : Stack + MostPadding))
            continue;
          All.push_back(
              {&Slot, Symbol, Counts ? std::min(Slot.Bytes, Left) : 0});
          Left -= All.back().StackBytes;
        }
  return All;
}

static bool isOnlyForRuntime(const FrameSlot &Slot) {
  constexpr unsigned ReductionBytes = 28;
  return (Slot.IsForTrigonometry &&
          Slot.Bytes <= ReductionBytes + MostPadding) ||
         (none_of(Slot.Accesses, [](auto &Each) { return Each.IsIndexed; }) &&
          any_of(Slot.Accesses,
                 [](auto &Each) { return Each.Callee == "vprintf"; }));
}

static bool hasReasonForMemory(const OutlineVariable &V) {
  return V.RuntimeIndex || V.LoopIndex || V.Choice || V.AddressTaken ||
         V.IsPlaced || V.IsVolatile;
}

/// How well the variable's size and lines agree with the slot's, or 0.
static double scoreOf(const OutlineVariable &V, const FrameSlot &Slot) {
  if (V.Bytes > Slot.Bytes || V.Bytes + MostPadding < Slot.Bytes)
    return 0;
  // A number leaves its register only for a reason.
  if (V.Bytes <= sizeof(double) && !V.IsArray && !hasReasonForMemory(V) &&
      !(V.IsPassed && needsMemory(Slot)))
    return 0;
  unsigned Covered = 0;
  std::set<unsigned> Met;
  bool MayBeIndexed = true;
  for (const FrameAccess &Each : Slot.Accesses) {
    MayBeIndexed &= !Each.IsIndexed || V.IsArray || V.Bytes > sizeof(double);
    // A parameter is copied where its function starts.
    Covered += isUseOf(V, Each.Lines) || (V.IsParameter && Slot.IsCopy &&
                                          Each.Kind == FrameAccess::Store);
    for (const SourceLine &Line : Each.Lines)
      if (V.UseLines.contains(Line.Line) && Line.isIn(V.Where.File))
        Met.insert(Line.Line);
  }
  if (!MayBeIndexed || none_of(Slot.Accesses, [&](auto &Each) {
        return isUseOf(V, Each.Lines);
      }))
    return 0;
  return 2.0 * Covered / Slot.Accesses.size() +
         (Met.size() + 1.0) / (V.UseLines.size() + 1) +
         0.5 * hasReasonForMemory(V) + 0.5 * V.RuntimeIndex.has_value() +
         2 * V.IsVolatile + 0.25 * (V.Bytes == Slot.Bytes) +
         0.25 * (V.IsParameter == Slot.IsCopy);
}

/// Variables of one size on the same lines get a slot each, and a function that
/// is inlined twice has two for one variable.
static void assign(std::vector<Match> Matches) {
  constexpr double AsGood = 0.9;
  stable_sort(Matches, [](auto &A, auto &B) { return A.Score > B.Score; });
  std::map<const StackSlot *, double> Best;
  std::set<const OutlineVariable *> Housed;
  for (const auto &[Home, Variable, Score] : Matches)
    if (Score >= AsGood * Best.try_emplace(Home, Score).first->second &&
        Home->Tenants.empty() && Housed.insert(Variable).second)
      Home->Tenants = {Variable};
  for (const auto &[Home, Variable, Score] : Matches)
    if (Home->Tenants.empty())
      Home->Tenants = {Variable};
}

/// Variables whose lives do not overlap share a slot. Each shows by an index
/// that none of the others accounts for.
static void addSharers(StackSlot &Home,
                       ArrayRef<const OutlineVariable *> Variables) {
  for (const FrameAccess &Each : Home.Slot->Accesses) {
    auto Uses = [&](const OutlineVariable *V) {
      return isUseOf(*V, Each.Lines);
    };
    if (!Each.IsIndexed || any_of(Home.Tenants, Uses))
      continue;
    auto IsFilledHere = [&](const OutlineVariable *V) {
      return any_of(Home.Slot->Accesses, [&](const FrameAccess &Other) {
        return Other.Kind != FrameAccess::Load && isUseOf(*V, Other.Lines);
      });
    };
    const OutlineVariable *Best = nullptr;
    for (const OutlineVariable *V : Variables)
      if ((V->RuntimeIndex || V->LoopIndex) && V->Bytes <= Home.Slot->Bytes &&
          (!V->IsParameter || Home.Slot->IsCopy) && Uses(V) &&
          IsFilledHere(V) && (!Best || V->Bytes > Best->Bytes))
        Best = V;
    if (Best)
      Home.Tenants.push_back(Best);
  }
}

/// nvcc gives the copy of an extended lambda the lambda's own lines.
static void addClosure(StackSlot &Home, const FunctionOutline &Kernel) {
  for (const OutlineVariable &V : Kernel.Variables)
    if (V.IsParameter && V.IsPassed && V.Bytes == Home.Slot->Bytes)
      Home.Tenants = {&V};
}

std::vector<StackSlot> findTenants(const Evidence &Facts) {
  std::vector<const OutlineVariable *> Variables;
  for (const FunctionOutline *Function : Facts.Outlines)
    append_range(Variables, make_pointer_range(Function->Variables));
  std::vector<StackSlot> All = slotsOf(Facts);
  std::vector<Match> Matches;
  for (StackSlot &Home : All)
    if (!isOnlyForRuntime(*Home.Slot))
      for (const OutlineVariable *V : Variables)
        if (const double Score = scoreOf(*V, *Home.Slot); Score > 0)
          Matches.push_back({&Home, V, Score});
  assign(std::move(Matches));
  for (StackSlot &Home : All)
    if (!isOnlyForRuntime(*Home.Slot)) {
      addSharers(Home, Variables);
      if (Home.Tenants.empty() && Facts.Kernel.Called.hasBody() &&
          !Facts.Outlines.empty())
        addClosure(Home, *Facts.Outlines.front());
    }
  return All;
}

} // namespace regopt
