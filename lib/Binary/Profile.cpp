// nvdisasm takes every call for one that follows the ABI. Within a section
// ptxas allocates across calls instead, so nvdisasm loses the values that
// survive a call in low registers, and counts registers in the callee that the
// callee never touches. This file repairs both from what the callee really
// reads and writes, then adds what the callers hold to what the callee needs.
#include "Binary/Profile.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace regopt {

void CodeCost::add(const CodeCost &Other) {
  Live = std::max(Live, Other.Live);
  Instructions += Other.Instructions;
  Spills += Other.Spills;
  LocalAccesses += Other.LocalAccesses;
}

std::map<SourceLine, CodeCost> KernelProfile::byLine() const {
  std::map<SourceLine, CodeCost> Lines;
  for (const auto &[Chain, Cost] : Chains)
    for (const SourceLine &Line : std::set(Chain.begin(), Chain.end()))
      Lines[Line].add(Cost);
  return Lines;
}

std::optional<CodeCost> KernelProfile::between(const SourcePos &Begin,
                                               const SourcePos &End) const {
  // A directive's own line holds the boundary, which belongs to neither side,
  // unless `_Pragma` put the whole region there.
  unsigned Margin = End.Line > Begin.Line + 1;
  auto IsInside = [&](const SourceLine &L) {
    return L.Line >= Begin.Line + Margin && L.Line + Margin <= End.Line &&
           L.isIn(Begin.File);
  };
  CodeCost Total;
  for (const auto &[Chain, Cost] : Chains)
    if (any_of(Chain, IsInside))
      Total.add(Cost);
  return Total.Instructions ? std::optional(Total) : std::nullopt;
}

const std::pair<const LineChain, CodeCost> *KernelProfile::peak() const {
  const std::pair<const LineChain, CodeCost> *Best = nullptr;
  for (const auto &Entry : Chains)
    if (!Entry.first.empty() &&
        (!Best || Entry.second.Live > Best->second.Live))
      Best = &Entry;
  return Best;
}

namespace {

struct Routine {
  const SassSection *Section = nullptr;
  StringRef SectionSymbol;
  /// Its instructions in the section.
  size_t Begin = 0;
  size_t End = 0;
  /// The routine that each call reaches, where its code is at hand.
  std::map<size_t, Routine *> Callees;
  /// These two include the subroutines that it calls.
  RegisterSet Touched;
  RegisterSet Written;
  /// For each instruction, the registers that hold its own values.
  std::vector<RegisterSet> Live;
  std::vector<std::vector<size_t>> Predecessors;
  /// What the callers hold meanwhile, and the lines of their calls, on the path
  /// where they hold the most.
  std::optional<unsigned> HeldByCallers;
  LineChain CalledFrom;
  /// The most that it and its callees need.
  unsigned Peak = 0;

  auto indices() const { return seq(Begin, End); }
  const SassInstruction &at(size_t I) const { return Section->Instructions[I]; }
  RegisterSet &live(size_t I) { return Live[I - Begin]; }
  RegisterSet liveBefore(size_t I) {
    return I < End ? live(I) & ~(at(I).Written & ~at(I).Read) : RegisterSet();
  }
};

class Profiler {
public:
  Profiler(const SassModule &Code, const Cubin &Binary, bool Spilled)
      : Code(Code), Binary(Binary), Spilled(Spilled) {}

  KernelProfile run(StringRef Symbol) {
    Routine &Kernel = load(*Code.find(Symbol), 0);
    for (Routine *R : CalleesFirst)
      for (auto [Call, Callee] : R->Callees)
        if (Callee->Section == R->Section)
          carryAcross(*R, Call, *Callee);
    for (Routine *R : CalleesFirst)
      for (size_t I : R->indices())
        R->Peak = std::max(R->Peak, needed(*R, I));

    bool Marked = any_of(
        CalleesFirst, [&](const Routine *R) { return !spillsIn(*R).empty(); });
    KernelProfile Profile;
    Kernel.HeldByCallers = 0;
    for (Routine *R : reverse(CalleesFirst))
      record(*R, Spilled && !Marked, Profile);
    return Profile;
  }

private:
  Routine &load(const SassModule::value_type &Entry, size_t Begin) {
    const SassSection &Section = Entry.second;
    auto [Known, IsNew] = Routines.try_emplace({&Section, Begin});
    Routine &R = Known->second;
    if (!IsNew)
      return R;
    auto Next = Section.Routines.upper_bound(Begin);
    R.Section = &Section;
    R.SectionSymbol = Entry.first;
    R.Begin = Begin;
    R.End = Next == Section.Routines.end() ? Section.Instructions.size()
                                           : Next->first;
    R.Predecessors.resize(R.End - Begin);
    for (size_t I : R.indices())
      link(Entry, R, I);
    for (size_t I : R.indices())
      R.Live.push_back(R.at(I).Occupied & R.Touched &
                       ~(R.at(I).isCall() ? R.at(I).Written & ~R.at(I).Read
                                          : RegisterSet()));
    CalleesFirst.push_back(&R);
    return R;
  }

  void link(const SassModule::value_type &Entry, Routine &R, size_t I) {
    const SassInstruction &Here = R.at(I);
    if (Here.FallsThrough && I + 1 < R.End)
      R.Predecessors[I + 1 - R.Begin].push_back(I);
    auto Label = R.Section->Labels.find(Here.Target);
    bool IsNear = Label != R.Section->Labels.end();
    if (Here.isCall() && IsNear && R.Section->Routines.count(Label->second)) {
      Routine &Callee = load(Entry, Label->second);
      R.Callees[I] = &Callee;
      R.Touched |= Callee.Touched;
      R.Written |= Callee.Written;
      return;
    }
    if (IsNear && Label->second >= R.Begin && Label->second < R.End)
      R.Predecessors[Label->second - R.Begin].push_back(I);
    if (auto Far = Code.find(Here.Target); Here.isCall() && Far != Code.end())
      R.Callees[I] = &load(*Far, 0);
    R.Touched |= Here.Read | Here.Written;
    R.Written |= Here.Written;
  }

  /// Makes Registers live at From and back to the instructions that write them.
  static void extendBack(Routine &R, size_t From, RegisterSet Registers) {
    std::vector<std::pair<size_t, RegisterSet>> Work = {
        {From, Registers & ~R.live(From)}};
    R.live(From) |= Registers;
    while (!Work.empty()) {
      auto [I, Wanted] = Work.back();
      Work.pop_back();
      for (size_t Earlier : R.Predecessors[I - R.Begin]) {
        RegisterSet New = Wanted & ~R.live(Earlier) & ~writtenAt(R, Earlier);
        R.live(Earlier) |= New;
        if (New.any())
          Work.emplace_back(Earlier, New);
      }
    }
  }

  static RegisterSet writtenAt(const Routine &R, size_t I) {
    auto Call = R.Callees.find(I);
    return Call != R.Callees.end() && Call->second->Section == R.Section
               ? Call->second->Written
               : R.at(I).Written;
  }

  /// Restores what survives the call, its arguments and its results.
  static void carryAcross(Routine &Caller, size_t Call, Routine &Callee) {
    RegisterSet After = Caller.liveBefore(Call + 1);
    RegisterSet Arguments = Callee.liveBefore(Callee.Begin);
    for (size_t I : Callee.indices())
      if (Callee.at(I).Opcode == "RET")
        extendBack(Callee, I, After & Callee.Written);
    extendBack(Caller, Call, (After & ~Callee.Written) | Arguments);
  }

  /// What the caller holds during the call and the callee does not count.
  static unsigned heldDuring(Routine &Caller, size_t Call,
                             const Routine &Callee) {
    return (Caller.live(Call) & ~Callee.Touched).count();
  }

  static unsigned needed(Routine &R, size_t I) {
    unsigned Own = R.live(I).count();
    auto Call = R.Callees.find(I);
    // Under the ABI the callee saves the caller's registers that it needs, so
    // the two do not add up.
    if (Call == R.Callees.end() || Call->second == &R)
      return Own;
    const Routine &Callee = *Call->second;
    return std::max(Own, Callee.Peak + (Callee.Section == R.Section
                                            ? heldDuring(R, I, Callee)
                                            : 0));
  }

  const std::set<unsigned> &spillsIn(const Routine &R) const {
    static const std::set<unsigned> None;
    auto Found = Binary.Functions.find(R.SectionSymbol);
    return Found == Binary.Functions.end() ? None : Found->second.Spills;
  }

  void record(Routine &R, bool AllLocalIsSpill, KernelProfile &Profile) {
    const std::set<unsigned> &Spills = spillsIn(R);
    unsigned Held = R.HeldByCallers.value_or(0);
    auto ChainOf = [&](unsigned Number) {
      LineChain Chain = R.Section->Chains[Number];
      append_range(Chain, R.CalledFrom);
      return Chain;
    };
    std::map<unsigned, CodeCost> Costs;
    for (size_t I : R.indices()) {
      const SassInstruction &Here = R.at(I);
      if (Here.Occupied.none())
        continue;
      bool IsLocal = Here.Opcode == "LDL" || Here.Opcode == "STL";
      bool IsSpill = AllLocalIsSpill ? IsLocal : Spills.count(Here.Offset);
      Costs[Here.Chain].add(
          {Held + needed(R, I), 1, IsSpill, IsLocal && !IsSpill});
    }
    for (const auto &[Number, Cost] : Costs)
      Profile.Chains[ChainOf(Number)].add(Cost);
    for (auto [Call, Callee] : R.Callees) {
      unsigned During = Callee->Section == R.Section
                            ? Held + heldDuring(R, Call, *Callee)
                            : 0;
      if (Callee != &R && Callee->HeldByCallers < During) {
        Callee->HeldByCallers = During;
        Callee->CalledFrom = ChainOf(R.at(Call).Chain);
      }
    }
  }

  const SassModule &Code;
  const Cubin &Binary;
  bool Spilled;
  std::map<std::pair<const SassSection *, size_t>, Routine> Routines;
  std::vector<Routine *> CalleesFirst;
};

} // namespace

KernelProfile profileKernel(const SassModule &Code, const Cubin &Binary,
                            StringRef Symbol, bool Spilled) {
  return Profiler(Code, Binary, Spilled).run(Symbol);
}

} // namespace regopt
