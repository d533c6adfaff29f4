// PTX names no local variable: it has one block of local memory for each
// function. A variable is taken to be in that block when the source gives it a
// reason to be, it fits, and the lines that use it access local memory.
#include "Report/Findings.h"
#include "Report/Wording.h"
#include "Resources/Symbols.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regopt {
namespace {

/// From the surest reason to the weakest.
enum class Cause { Placed, RuntimeIndex, AddressTaken, LoopIndex };

struct Suspect {
  const OutlineVariable *Variable;
  Cause Reason;
  SourcePos Because;
  /// How many of the lines that name it access local memory, of how many.
  unsigned Hits = 0;
  unsigned Lines = 0;
};

class LocalMemory {
public:
  explicit LocalMemory(const Evidence &Facts) : Facts(Facts) {
    Symbols = Facts.Ptx.reachedFrom(Facts.Made.Mangled);
    Symbols.insert(Facts.Made.Mangled);
    for (const std::string &Symbol : Symbols)
      if (const PtxFunction *F = Facts.Ptx.find(Symbol)) {
        Unexplained += F->LocalBytes;
        Accesses.insert(F->LocalLoads.begin(), F->LocalLoads.end());
        Accesses.insert(F->LocalStores.begin(), F->LocalStores.end());
      }
  }

  std::set<const OutlineVariable *> explain(std::vector<Finding> &Findings) {
    std::set<const OutlineVariable *> Found;
    std::set<SourcePos> Declarations;
    for (const Suspect &S : suspects()) {
      const OutlineVariable &V = *S.Variable;
      if (V.Bytes > std::min(Unexplained, Facts.Kernel.Built.StackBytes))
        continue;
      Found.insert(&V);
      Unexplained -= V.Bytes;
      // Each instantiation of a template has an outline of its own.
      if (Declarations.insert(V.Where).second)
        Findings.push_back(describe(S));
    }
    // Spills explain a frame as well.
    if (Found.empty() && (Unexplained || !Facts.Kernel.Built.spillBytes()))
      Findings.push_back(describeUntracedStack());
    return Found;
  }

private:
  std::vector<Suspect> suspects() const {
    std::vector<Suspect> All;
    for (const FunctionOutline *Function : Facts.Outlines)
      for (const OutlineVariable &V : Function->Variables) {
        std::optional<Suspect> S = suspect(V);
        if (!S)
          continue;
        std::set<unsigned> Lines(V.UseLines.begin(), V.UseLines.end());
        Lines.insert(V.Where.Line);
        S->Lines = Lines.size();
        S->Hits = count_if(Accesses, [&](const SourceLine &Access) {
          return Lines.count(Access.Line) && Access.isIn(V.Where.File);
        });
        if (S->Hits)
          All.push_back(*S);
      }
    sort(All, [](const Suspect &A, const Suspect &B) {
      auto Rank = [](const Suspect &S) {
        return std::tuple(S.Reason > Cause::RuntimeIndex,
                          -static_cast<double>(S.Hits) / S.Lines, S.Reason,
                          S.Variable->Where.Offset);
      };
      return Rank(A) < Rank(B);
    });
    return All;
  }

  std::optional<Suspect> suspect(const OutlineVariable &V) const {
    if (V.IsPlaced && Facts.Summary)
      for (const PlacedVariable &Placed : Facts.Summary->Placed)
        if (Placed.Where == V.Where)
          return Placed.Place == Placement::Local
                     ? std::optional(Suspect{&V, Cause::Placed, V.Where})
                     : std::nullopt;
    if (V.RuntimeIndex)
      return Suspect{&V, Cause::RuntimeIndex, *V.RuntimeIndex};
    if (V.AddressTaken)
      return Suspect{&V, Cause::AddressTaken, *V.AddressTaken};
    if (V.LoopIndex)
      return Suspect{&V, Cause::LoopIndex, *V.LoopIndex};
    return std::nullopt;
  }

  Finding describe(const Suspect &S) const {
    const OutlineVariable &V = *S.Variable;
    Finding F{"local_memory", lineOf(S.Because)};
    F.Variables = {V.Name};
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
    }
    F.Message =
        formatv("'{}' ({}, {}) is in local memory: {}.", V.Name,
                counted(V.Bytes, "byte"), Facts.place(lineOf(V.Where)), Why);
    advise(S, F);
    return F;
  }

  void advise(const Suspect &S, Finding &F) const {
    // Past these sizes selects cost more than they save, and registers run out.
    constexpr unsigned MostSelectedBytes = 64, MostUnrolledBytes = 512;
    const OutlineVariable &V = *S.Variable;
    unsigned Threads = Facts.Kernel.Built.Launched.Threads;
    bool FitsShared =
        uint64_t{V.Bytes} * Threads + Facts.Kernel.Built.SharedBytes <=
        MaxStaticSharedBytes;
    bool InRegisters =
        S.Reason == Cause::LoopIndex
            ? V.Bytes <= MostUnrolledBytes
            : S.Reason == Cause::RuntimeIndex && V.Bytes <= MostSelectedBytes;
    if (!InRegisters && !FitsShared) {
      F.Details.push_back(formatv("Copies for {} threads would not fit in "
                                  "static shared memory.",
                                  Threads));
      F.Advice = "Shrink it or the block, and then try before its declaration";
    } else if (S.Reason == Cause::AddressTaken) {
      F.Advice = "Pass it by value or let the callee be inlined, or try before "
                 "its declaration";
    } else if (V.IsParameter) {
      F.Advice = "Copy the parameter into a variable, and try before that";
    } else {
      F.Advice = "Try before its declaration";
    }
    if (InRegisters && FitsShared && S.Reason == Cause::RuntimeIndex)
      F.Details.push_back(formatv("'place(shared)' needs no selects, and takes "
                                  "{} bytes for a block of {} threads.",
                                  V.Bytes * Threads, Threads));
    if (!InRegisters && Facts.Kernel.ThreadsAssumed)
      F.Advice += ", with 'threads(N)' on the kernel";
    F.Directive = InRegisters ? "#pragma regopt place(registers)"
                              : "#pragma regopt place(shared)";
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
    F.Directive = "#pragma regopt place(registers)";
    return F;
  }

  const Evidence &Facts;
  std::set<std::string> Symbols;
  std::set<SourceLine> Accesses;
  unsigned Unexplained = 0;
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
