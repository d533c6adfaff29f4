#include "Analysis/PtxFlow.h"

#include "Analysis/ControlFlow.h"

using namespace clang;

namespace regopt {

PtxFlow::PtxFlow(const CallGraph &Calls, Direction Way, Rule ChangeBy,
                 Doubt InDoubt)
    : Calls(Calls), Way(Way), ChangeBy(ChangeBy) {
  for (const Body *Code : Calls.functions()) {
    if (Code->Function.isDependentContext())
      continue;
    for (const GCCAsmStmt *Asm : Code->Pieces) {
      const Change Does = ChangeBy(*Asm, Code->Function.getASTContext());
      AllBits |= Does.Sets;
      if (Does.Sets)
        Setters.insert(Code);
      if (Does.Sets || Does.Clears)
        Changers.insert(Code);
    }
  }
  Doubted = InDoubt == Doubt::Set ? AllBits : 0;
  Setters = Calls.withCallers(std::move(Setters));
  Changers = Calls.withCallers(std::move(Changers));
  Affected = Calls.withCallees(Setters);
}

PtxFlow::Change PtxFlow::changeBy(const Body &Callee) {
  if (!Changers.contains(&Callee))
    return {};
  // Recursion meets the entry while it holds the worst case.
  if (!Summaries.try_emplace(&Callee, Change{Doubted}).second)
    return Summaries[&Callee];
  const Change Total = {solve(Callee, 0).Leaving,
                        ~solve(Callee, AllBits).Leaving};
  return Summaries[&Callee] = Total;
}

PtxFlow::Change PtxFlow::changeBy(const Stmt &S, const Body &In) {
  if (const auto *Asm = dyn_cast<GCCAsmStmt>(&S))
    return ChangeBy(*Asm, In.Function.getASTContext());
  const SmallVector<const Body *, 1> Targets = Calls.targetsOf(S);
  Change Any = {0, Targets.empty() ? 0 : ~0u};
  for (const Body *Target : Targets) {
    const Change One = changeBy(*Target);
    Any.Sets |= One.Sets;
    Any.Clears &= One.Clears;
  }
  return Any;
}

PtxFlow::Solution PtxFlow::solve(const Body &Code, unsigned Given) {
  const ControlFlow Graph(Code);
  // The graph does not say when a destructor runs.
  unsigned Always = Graph.isKnown() ? 0 : Doubted;
  for (const Body *Callee : Calls.implicitCalleesOf(Code))
    Always |= changeBy(*Callee).Sets & Doubted;
  Solution Found;
  Found.Unordered = Calls.implicitCalleesOf(Code);
  // Nor does it hold default arguments and initialisers.
  llvm::DenseSet<const Stmt *> Ordered;
  for (const ControlFlow::Block &Block : Graph.Blocks)
    for (const ControlFlow::Step &Step : Block.Steps)
      Ordered.insert(Step.Statement);
  for (const Stmt *S : Code.Nodes)
    if (!Ordered.contains(S)) {
      Always |= changeBy(*S, Code).Sets & Doubted;
      for (const Body *Target : Calls.targetsOf(*S))
        Found.Unordered.insert(Target);
    }
  Found.Leaving = Found.Anywhere = Always;
  const bool IsForward = Way == Forward;
  std::vector<unsigned> Out(Graph.Blocks.size());
  for (bool Changed = true; std::exchange(Changed, false);)
    for (size_t Count = 0; Count < Out.size(); ++Count) {
      const size_t Id = IsForward ? Count : Out.size() - 1 - Count;
      const ControlFlow::Block &Block = Graph.Blocks[Id];
      unsigned Bits = Always | ((IsForward ? !Id : Block.IsExit) ? Given : 0);
      for (unsigned Other : IsForward ? Block.Before : Block.After)
        Bits |= Out[Other];
      for (size_t At = 0, Size = Block.Steps.size(); At < Size; ++At) {
        const ControlFlow::Step &Step =
            Block.Steps[IsForward ? At : Size - 1 - At];
        const unsigned Entering = Bits;
        if (!Step.OnlyStarts) {
          for (const Body *Target : Calls.targetsOf(*Step.Statement))
            Found.Entering[Target] |= Entering;
          Bits = changeBy(*Step.Statement, Code).apply(Bits) | Always;
        } else {
          Found.Before[Step.Statement] = Bits;
        }
        Found.Anywhere |= Entering | Bits;
      }
      Changed |= std::exchange(Out[Id], Bits) != Bits;
      if (IsForward ? Block.IsExit : !Id)
        Found.Leaving = Bits;
    }
  Found.Anywhere = (Found.Anywhere | Given) & Doubted;
  return Found;
}

unsigned PtxFlow::givenTo(const Body &Code) {
  if (!Givens.try_emplace(&Code, Doubted).second)
    return Givens[&Code];
  unsigned Bits = 0;
  for (const Body *Caller : Calls.callersOf(Code)) {
    if (!Affected.contains(Caller) || Caller->Function.isDependentContext())
      continue;
    // A recursion has no solution yet.
    if (Givens.contains(Caller) && !Solutions.contains(Caller))
      return Doubted;
    const Solution &Around = solutionFor(*Caller);
    Bits |= Around.Entering.lookup(&Code) |
            (Around.Unordered.contains(&Code) ? Around.Anywhere : 0);
  }
  return Givens[&Code] = Bits;
}

const PtxFlow::Solution &PtxFlow::solutionFor(const Body &Code) {
  auto Known = Solutions.find(&Code);
  if (Known != Solutions.end())
    return Known->second;
  Solution Found = solve(Code, givenTo(Code));
  return Solutions[&Code] = std::move(Found);
}

unsigned PtxFlow::before(const Body &In, const Stmt *S) {
  if (!Affected.contains(&In) || In.Function.isDependentContext())
    return 0;
  const Solution &Found = solutionFor(In);
  if (!S)
    return givenTo(In);
  auto Known = Found.Before.find(S);
  return Known == Found.Before.end() ? Found.Anywhere : Known->second;
}

} // namespace regopt
