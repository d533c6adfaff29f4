// Gives each byte of a kernel's stack a variable or a cause, where it can.
#include "Binary/Symbols.h"
#include "Explain/Tenants.h"
#include "Report/Wording.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regopt {
namespace {

using Accesses = std::vector<const FrameAccess *>;

const FrameAccess *firstOf(const Accesses &All,
                           function_ref<bool(const FrameAccess &)> Test) {
  const auto Found = find_if(All, [&](auto *Each) { return Test(*Each); });
  return Found == All.end() ? nullptr : *Found;
}

bool isPassed(const FrameAccess &Each) {
  return Each.Kind == FrameAccess::Passed;
}

/// Why something is in memory.
struct Reason {
  /// As Finding::Cause.
  StringRef Cause;
  std::string Why;
  SourceLine Where;
  std::string Callee;
};

class LocalMemory {
public:
  explicit LocalMemory(const Evidence &Facts) : Facts(Facts) {}

  StackUse explain() {
    std::set<const OutlineVariable *> Found;
    unsigned Left = Facts.Kernel.Built.StackBytes;
    for (const StackSlot &Home : findTenants(Facts)) {
      Left -= Home.StackBytes;
      Accesses All;
      append_range(All, make_pointer_range(Home.Slot->Accesses));
      if (Home.Tenants.empty())
        addNameless(Home, All);
      for (const OutlineVariable *V : Home.Tenants) {
        Found.insert(V);
        Accesses Own = All;
        if (Home.Tenants.size() > 1)
          erase_if(Own, [&](auto *Each) { return !isUseOf(*V, Each->Lines); });
        add(describe(*V, Own), V == Home.Tenants[0] ? Home.StackBytes : 0);
      }
    }
    stable_sort(Findings, [](const Finding &A, const Finding &B) {
      return A.StackBytes > B.StackBytes;
    });
    const unsigned Spilled =
        Facts.Kernel.Built.spillBytes() ? std::exchange(Left, 0) : 0;
    addRest(Left);
    for (Finding &F : Findings)
      if (F.Kind == "stack")
        F.Message.insert(0, counted(F.Bytes, "byte") + " of stack ");
    return {std::move(Findings), std::move(Found), Spilled};
  }

private:
  /// Each copy of a function has its own slots, and they make one finding.
  void add(Finding New, unsigned StackBytes) {
    auto Same = find_if(Findings, [&](const Finding &F) {
      return New.Variable.isValid()
                 ? F.Variable == New.Variable && F.Variables == New.Variables
                 : F.Message == New.Message;
    });
    Finding &F = Same == Findings.end() ? Findings.emplace_back(New) : *Same;
    F.StackBytes += StackBytes;
    if (!F.Variable.isValid())
      F.Bytes = std::max(F.Bytes, F.StackBytes);
  }

  std::string placeOf(const FrameAccess &Use) const {
    return Facts.place(Facts.usersLine(Use.Lines));
  }

  Reason passedAt(const FrameAccess &Use) const {
    return {"address_taken",
            formatv("its address goes to {} at {}",
                    Use.Callee.empty() ? "a call through a pointer"
                                       : "'" + demangledName(Use.Callee) +
                                             "', which is not inlined,",
                    placeOf(Use)),
            Facts.usersLine(Use.Lines), Use.Callee};
  }

  /// By the code alone.
  std::optional<Reason> reasonIn(const Accesses &Uses) const {
    auto At = [&](const FrameAccess &Use, StringRef Cause, StringRef What) {
      return Reason{Cause, (What + " at " + placeOf(Use)).str(),
                    Facts.usersLine(Use.Lines)};
    };
    if (const FrameAccess *Use = firstOf(Uses, isPassed))
      return passedAt(*Use);
    if (auto *Use = firstOf(Uses, [](auto &Each) { return Each.IsChosen; }))
      return At(*Use, "choice", "a pointer leads to it or to another object");
    if (auto *Use = firstOf(Uses, [](auto &Each) { return Each.IsIndexed; }))
      return At(*Use, "runtime_index", "it has a run-time index");
    if (auto *Use = firstOf(
            Uses, [](auto &Each) { return Each.Kind == FrameAccess::Kept; }))
      return At(*Use, "address_taken", "its address is stored");
    return std::nullopt;
  }

  bool isPlacedLocal(const OutlineVariable &V) const {
    return V.IsPlaced && Facts.Summary &&
           any_of(Facts.Summary->Placed, [&](const PlacedVariable &Each) {
             return Each.Where.Line == V.Where.Line && Each.Name == V.Name &&
                    Each.Place == Placement::Local;
           });
  }

  /// The source has the better words, where the code bears them out.
  Reason reasonFor(const OutlineVariable &V, const Accesses &Uses) const {
    if (isPlacedLocal(V))
      return {"placed", "'place(local)' put it there", lineOf(V.Where)};
    auto At = [&](const SourcePos &Where, StringRef Cause, const char *Form) {
      return Reason{Cause, formatv(Form, Facts.place(lineOf(Where))),
                    lineOf(Where)};
    };
    auto IsIndexedAt = [&](const std::optional<SourcePos> &Index) {
      return Index && firstOf(Uses, [&](const FrameAccess &Each) {
               return Each.IsIndexed && any_of(Each.Lines, [&](auto &Line) {
                        return Line.isAt(*Index);
                      });
             });
    };
    const FrameAccess *Passed = firstOf(Uses, isPassed);
    if (V.IsVolatile)
      return At(V.Where, "volatile", "it is declared volatile at {}");
    if (IsIndexedAt(V.RuntimeIndex)) {
      Reason Index =
          At(*V.RuntimeIndex, "runtime_index", "it has a run-time index at {}");
      constexpr size_t LongestQuote = 40;
      if (!V.IndexText.empty() && V.IndexText.size() <= LongestQuote)
        Index.Why += ", in '" + V.IndexText + "'";
      Index.Callee = Passed ? Passed->Callee : "";
      return Index;
    }
    if (Passed)
      return passedAt(*Passed);
    if (V.Choice)
      return At(*V.Choice, "choice",
                "{} chooses between it and another array at run time");
    if (!V.RuntimeIndex && IsIndexedAt(V.LoopIndex))
      return At(*V.LoopIndex, "loop_index",
                "the loop that indexes it at {} was not unrolled");
    if (std::optional<Reason> Found = reasonIn(Uses))
      return *Found;
    if (V.AddressTaken)
      return At(*V.AddressTaken, "address_taken", "its address is taken at {}");
    return At(V.Where, "unsplit",
              "the compiler did not split it into registers, as happens with "
              "a union or a cast of its address");
  }

  Finding describe(const OutlineVariable &V, const Accesses &Uses) const {
    const Reason Found = reasonFor(V, Uses);
    Finding F{.Kind = "local_memory",
              .Where = Found.Where,
              .Variables = {V.Name},
              .Cause = V.IsParameter ? "by_value" : Found.Cause.str(),
              .IsProblem = Found.Cause != "placed",
              .Bytes = V.Bytes,
              .Variable = V.Where,
              .Callee = Found.Callee};
    F.Message = formatv("'{}' ({}, {}) is in local memory: {}{}.", V.Name,
                        counted(V.Bytes, "byte"), Facts.place(lineOf(V.Where)),
                        V.IsParameter ? "it is passed by value, and each "
                                        "thread makes a copy because "
                        : V.CopyOf.empty()
                            ? ""
                            : "it holds a copy of '" + V.CopyOf + "', and ",
                        Found.Why);
    return F;
  }

  void addStack(StringRef Cause, const Twine &What, unsigned Bytes,
                unsigned StackBytes, const SourceLine &Where, bool IsProblem) {
    add({.Kind = "stack",
         .Where = Where.Line ? Where : Facts.Kernel.Where,
         .Message = What.str(),
         .Cause = Cause.str(),
         .IsProblem = IsProblem,
         .Bytes = Bytes},
        StackBytes);
  }

  void addNameless(const StackSlot &Home, const Accesses &Uses) {
    const SourceLine Where = Facts.usersLine(Uses.front()->Lines);
    auto Add = [&](StringRef Cause, const Twine &What, bool IsProblem) {
      addStack(Cause, What, Home.Slot->Bytes, Home.StackBytes, Where,
               IsProblem);
    };
    const FrameAccess *Passed = firstOf(Uses, isPassed);
    const StringRef Callee = Passed ? Passed->Callee : StringRef();
    const std::optional<Reason> Found = reasonIn(Uses);
    const std::string Why = Found ? ": " + Found->Why + "." : ".";
    const auto *Inside = firstOf(Uses, [&](const FrameAccess &Each) {
      return Each.Lines.empty() || !Facts.Library.contains(Each.Lines[0].File);
    });
    if (Callee == "vprintf")
      Add("printf", "hold the arguments of printf.", false);
    else if (Home.Slot->IsForTrigonometry || Callee.starts_with("__internal") ||
             StringRef(Home.Symbol).starts_with("__internal"))
      Add("math",
          "belong to the math library, which needs them for rare arguments, "
          "such as a very large one for sin, cos or tan.",
          false);
    else if (Home.Slot->IsCopy)
      Add("by_value",
          "hold each thread's copy of a parameter, a functor or an object in "
          "constant memory" +
              Why,
          true);
    else if (!Inside)
      Add("library",
          "hold a variable of the library code at " +
              Facts.place(Uses.front()->Lines.front()) + Why,
          true);
    else if (Passed && !Facts.Outlines.empty())
      Add("temporary", "hold a temporary object" + Why, true);
    else
      Add("",
          "hold an object that is used at " + Facts.place(Where) +
              " and cannot be traced to a variable" + Why,
          true);
  }

  /// What ptxas has added to the objects of the PTX.
  void addRest(unsigned Bytes) {
    constexpr unsigned Alignment = 16;
    if (Bytes < Alignment && !Findings.empty()) {
      Findings.front().StackBytes += Bytes;
    } else if (Bytes && !Facts.Made.Callees.empty()) {
      addStack("call",
               "serve calls that are not inlined, for arguments, results and "
               "saved registers.",
               Bytes, Bytes, {}, false);
    } else if (Bytes) {
      addStack("", "cannot be traced to a variable.", Bytes, Bytes, {}, true);
    }
  }

  const Evidence &Facts;
  std::vector<Finding> Findings;
};

} // namespace

StackUse explainLocalMemory(const Evidence &Facts) {
  // ptxas sometimes removes what the PTX still has.
  return Facts.Kernel.Built.StackBytes ? LocalMemory(Facts).explain()
                                       : StackUse();
}

} // namespace regopt
