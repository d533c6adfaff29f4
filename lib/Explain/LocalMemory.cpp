// PTX names no local variable: it has one block of local memory for each
// function. A variable is taken to be in that block when the source gives it a
// reason to be, it fits, and the lines that use it access local memory.
#include "Binary/Symbols.h"
#include "Explain/Findings.h"
#include "Report/Wording.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regopt {
namespace {

/// From the surest reason to the weakest.
enum class Cause {
  Placed,
  RuntimeIndex,
  AddressTaken,
  LoopIndex,
  UsedByLibrary
};

struct Suspect {
  const OutlineVariable *Variable;
  const FunctionOutline *Function;
  Cause Reason;
  SourceLine Where;
  /// Grows with the share of its lines that access local memory.
  double Share;
  /// A small variable whose address goes to no real call, and that its
  /// declaration does not store. Inlining mostly frees such a one, and the
  /// accesses on its lines may well be another's.
  bool IsDoubtful;
};

class LocalMemory {
public:
  explicit LocalMemory(const Evidence &Facts) : Facts(Facts) {
    Symbols = Facts.Ptx.reachedFrom(Facts.Made.Mangled);
    Symbols.insert(Facts.Made.Mangled);
    // ptxas also lists those that a call through a pointer may reach.
    for (const FunctionResources &Callee : Facts.Made.Callees)
      if (Facts.Ptx.defines(Callee.Mangled))
        Symbols.insert(Callee.Mangled);
    for (const std::string &Symbol : Symbols)
      if (const PtxFunction *F = Facts.Ptx.find(Symbol)) {
        // The math library's functions hold no variable of the user's.
        (StringRef(Symbol).starts_with("__internal") ? LibraryBytes
                                                     : VariableBytes) +=
            F->LocalBytes;
        Calls.insert(F->CallLines.begin(), F->CallLines.end());
        Stores.insert(F->LocalStores.begin(), F->LocalStores.end());
        Accesses.insert(F->LocalLoads.begin(), F->LocalLoads.end());
        std::ranges::set_difference(F->LocalStores, F->PrintLines,
                                    std::inserter(Accesses, Accesses.end()));
      }
  }

  std::set<const OutlineVariable *> explain(std::vector<Finding> &Findings) {
    std::set<const OutlineVariable *> Found;
    std::set<std::pair<SourcePos, std::string>> Declarations;
    unsigned Unexplained = VariableBytes;
    bool HasBetter = false;
    for (const Suspect &S : suspects()) {
      const OutlineVariable &V = *S.Variable;
      if (S.IsDoubtful && HasBetter)
        break;
      // Variables whose lives do not overlap share their bytes, so one with the
      // surest evidence need only fit by itself.
      bool IsSure = S.Reason == Cause::RuntimeIndex && Accesses.count(S.Where);
      if (V.Bytes > std::min(IsSure ? VariableBytes : Unexplained,
                             Facts.Kernel.Built.StackBytes))
        continue;
      Found.insert(&V);
      HasBetter |= !S.IsDoubtful;
      Unexplained -= std::min(V.Bytes, Unexplained);
      // Each instantiation of a template has an outline of its own.
      if (Declarations.emplace(V.Where, V.Name).second)
        Findings.push_back(describe(S));
    }
    // Spills explain a frame as well.
    if (Found.empty() &&
        (VariableBytes || LibraryBytes || !Facts.Kernel.Built.spillBytes()))
      Findings.push_back(describeUntracedStack());
    return Found;
  }

private:
  std::vector<Suspect> suspects() const {
    std::vector<Suspect> All;
    for (const FunctionOutline *Function : Facts.Outlines)
      for (const OutlineVariable &V : Function->Variables)
        if (std::optional<Suspect> S = suspect(V, *Function))
          All.push_back(*S);
    auto Rank = [](const Suspect &S) {
      const OutlineVariable &V = *S.Variable;
      return std::tuple(S.IsDoubtful, S.Reason == Cause::UsedByLibrary,
                        S.Reason > Cause::RuntimeIndex, -S.Share, S.Reason,
                        -int64_t{V.Bytes}, V.IsInteger, V.Where.Offset);
    };
    sort(All,
         [&](const Suspect &A, const Suspect &B) { return Rank(A) < Rank(B); });
    return All;
  }

  std::optional<Suspect> suspect(const OutlineVariable &V,
                                 const FunctionOutline &Owner) const {
    auto Has = [&](const std::set<SourceLine> &Lines, unsigned Line) {
      return Lines.count({V.Where.File, Line}) != 0;
    };
    std::optional<SourceLine> Call;
    unsigned Hits = 0, Misses = 0;
    for (unsigned Line : V.UseLines) {
      if (!Call && Has(Calls, Line))
        Call = {V.Where.File, Line};
      Hits += Has(Accesses, Line);
      Misses += !Has(Accesses, Line) && !Has(Calls, Line);
    }
    Hits += Has(Accesses, V.Where.Line);
    // An array that is passed on may be accessed by the callee alone.
    if (!Hits && !(Call && V.IsArray))
      return std::nullopt;
    constexpr unsigned SmallBytes = 16;
    auto Because = [&](Cause Reason, const SourceLine &Line) {
      return Suspect{&V,
                     &Owner,
                     Reason,
                     Line,
                     Hits / (Hits + Misses + 1.0),
                     Reason == Cause::AddressTaken && V.Bytes <= SmallBytes &&
                         !Call && !Has(Stores, V.Where.Line)};
    };

    if (V.IsPlaced && Facts.Summary)
      for (const PlacedVariable &Placed : Facts.Summary->Placed)
        if (Placed.Where == V.Where && Placed.Name == V.Name)
          return Placed.Place == Placement::Local
                     ? std::optional(Because(Cause::Placed, lineOf(V.Where)))
                     : std::nullopt;
    bool IndexedHere = V.RuntimeIndex && Owner.Begin < *V.RuntimeIndex &&
                       *V.RuntimeIndex < Owner.End;
    if (V.RuntimeIndex && (IndexedHere || !Call))
      return Because(Cause::RuntimeIndex, lineOf(*V.RuntimeIndex));
    if (V.AddressTaken)
      return Because(Cause::AddressTaken, lineOf(*V.AddressTaken));
    // Only the PTX knows which calls were not inlined. Unlike an array, another
    // variable may go there by value, so all its other lines have to agree.
    if (Call && (V.IsArray || V.RuntimeIndex ||
                 (!Misses && (!V.IsParameter || Has(Accesses, V.Where.Line)))))
      return Because(Cause::AddressTaken, *Call);
    if (V.LoopIndex && Accesses.count(lineOf(*V.LoopIndex)))
      return Because(Cause::LoopIndex, lineOf(*V.LoopIndex));
    // The analysis does not read the loops of a system header's functions.
    if (!Misses && !V.IsParameter && V.Bytes > SmallBytes &&
        !V.UseLines.empty())
      return Because(Cause::UsedByLibrary, {V.Where.File, V.UseLines.back()});
    return std::nullopt;
  }

  Finding describe(const Suspect &S) const {
    const OutlineVariable &V = *S.Variable;
    Finding F{"local_memory", S.Where};
    F.Variables = {V.Name};
    F.Bytes = V.Bytes;
    F.IsProblem = S.Reason != Cause::Placed;
    std::string There = Facts.place(F.Where), Why;
    switch (S.Reason) {
    case Cause::Placed:
      F.Cause = "placed";
      Why = "'place(local)' put it there";
      break;
    case Cause::RuntimeIndex:
      F.Cause = "runtime_index";
      Why = "it has a run-time index at " + There;
      break;
    case Cause::AddressTaken:
      F.Cause = "address_taken";
      Why = "its address is taken at " + There;
      break;
    case Cause::LoopIndex:
      F.Cause = "loop_index";
      Why = "the loop that indexes it at " + There + " was not unrolled";
      break;
    case Cause::UsedByLibrary:
      F.Cause = "address_taken";
      Why = "the code that it is handed to at " + There + " keeps it there";
      break;
    }
    F.Message =
        formatv("'{}' ({}, {}) is in local memory: {}.", V.Name,
                counted(V.Bytes, "byte"), Facts.place(lineOf(V.Where)), Why);
    advise(S, F);
    return F;
  }

  void advise(const Suspect &S, Finding &F) const {
    if (S.Function->InLibrary)
      return Facts.propose(F, {DirectiveKind::Place}, S.Function);
    // Past these sizes selects cost more than they save, and registers run out.
    constexpr unsigned MostSelectedBytes = 64, MostUnrolledBytes = 512;
    const OutlineVariable &V = *S.Variable;
    unsigned Threads = Facts.Kernel.Built.Launched.Threads;
    bool FitsShared =
        uint64_t{V.Bytes} * Threads + Facts.Kernel.Built.SharedBytes <=
        MaxStaticSharedBytes;
    // The advice for a parameter is about a copy of it.
    auto May = [&](Placement Where) {
      return V.IsParameter || V.mayBePlaced(Where);
    };
    const bool IsCheapInRegisters =
        S.Reason == Cause::LoopIndex || !May(Placement::Shared)
            ? V.Bytes <= MostUnrolledBytes
            : S.Reason == Cause::RuntimeIndex && V.Bytes <= MostSelectedBytes;
    // Where all calls were inlined, none is to blame.
    const bool GoesToCall = S.Reason == Cause::AddressTaken &&
                            any_of(V.UseLines, [&](unsigned Line) {
                              return Calls.count({V.Where.File, Line});
                            });
    const bool InRegisters = IsCheapInRegisters && May(Placement::Registers);
    if (!InRegisters && !May(Placement::Shared)) {
      F.Details.push_back("'place(shared)' cannot take it: " +
                          V.WhyNotPlaced[size_t(Placement::Shared)] + ".");
      F.Advice = GoesToCall ? "Pass it by value or let the callee be inlined"
                            : "Shrink it, or index it by constants";
      return;
    }
    if (!InRegisters && !FitsShared) {
      F.Details.push_back(formatv("Copies for {} threads would not fit in "
                                  "static shared memory.",
                                  Threads));
      F.Advice = "Shrink it or the block, and then try before its declaration";
    } else if (GoesToCall) {
      F.Advice = "Pass it by value or let the callee be inlined, or try before "
                 "its declaration";
    } else if (V.IsParameter) {
      F.Advice = "Copy the parameter into a variable, and try before that";
    } else {
      F.Advice = "Try before its declaration";
    }
    if (InRegisters && FitsShared && May(Placement::Shared) &&
        S.Reason == Cause::RuntimeIndex)
      F.Details.push_back(formatv("'place(shared)' needs no selects, and takes "
                                  "{} bytes for a block of {} threads.",
                                  V.Bytes * Threads, Threads));
    if (!InRegisters && Facts.Kernel.ThreadsAssumed)
      F.Advice += ", with 'threads(N)' " + Facts.onKernel();
    Directive Place{.Kind = DirectiveKind::Place,
                    .Place =
                        InRegisters ? Placement::Registers : Placement::Shared};
    if (V.Declarators > 1)
      Place.Only = {{V.Name}};
    Facts.propose(F, std::move(Place), S.Function);
  }

  Finding describeUntracedStack() const {
    Finding F{"stack", Facts.Kernel.Where};
    F.Message = formatv("The {} of stack cannot be traced to a variable.",
                        counted(Facts.Kernel.Built.StackBytes, "byte"));
    if (Facts.Codegen.DeviceDebug)
      F.Details.emplace_back("-G keeps variables in memory.");
    for (const std::string &Symbol : Symbols) {
      const PtxFunction *Callee = Facts.Ptx.find(Symbol);
      if (Symbol == "vprintf")
        F.Details.emplace_back("printf takes its arguments in local memory.");
      else if (StringRef(Symbol).starts_with("__internal_trig_reduction"))
        F.Details.emplace_back("sin, cos and tan reduce very large arguments "
                               "in local memory, on a path seldom taken.");
      else if (Callee && Callee->LocalBytes && Symbol != Facts.Made.Mangled)
        F.Details.push_back(formatv("'{}' has {} of local variables.",
                                    demangledName(Symbol),
                                    counted(Callee->LocalBytes, "byte")));
    }
    constexpr size_t MostLines = 6;
    std::vector<std::string> Lines;
    for (const SourceLine &Access : Accesses)
      if (Access.Line && Access.isIn(Facts.Kernel.Where.File) &&
          Lines.size() < MostLines)
        Lines.push_back(Facts.place(Access));
    if (!Lines.empty())
      F.Details.push_back(formatv("Local memory is accessed at {}.",
                                  make_range(Lines.begin(), Lines.end())));
    F.Advice = "If an array of yours is the cause, try before its declaration";
    Facts.propose(F, {DirectiveKind::Place}, Facts.Head);
    return F;
  }

  const Evidence &Facts;
  std::set<std::string> Symbols;
  std::set<SourceLine> Accesses;
  std::set<SourceLine> Stores;
  std::set<SourceLine> Calls;
  unsigned VariableBytes = 0;
  unsigned LibraryBytes = 0;
};

} // namespace

std::set<const OutlineVariable *>
explainLocalMemory(const Evidence &Facts, std::vector<Finding> &Findings) {
  // ptxas sometimes removes what the PTX still has.
  if (!Facts.Kernel.Built.StackBytes)
    return {};
  return LocalMemory(Facts).explain(Findings);
}

} // namespace regopt
