// The findings on spills and on the peak. Lines and counts are ptxas's; which
// variables are live there is the source's view, since no name reaches ptxas.
#include "Binary/Symbols.h"
#include "Explain/Findings.h"
#include "Report/Wording.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace regopt {
namespace {

unsigned registersOf(const OutlineVariable &V) {
  return divideCeil(V.Bytes, 4);
}

using Variables = std::vector<const OutlineVariable *>;

unsigned registersOf(const Variables &All) {
  unsigned Sum = 0;
  for (const OutlineVariable *V : All)
    Sum += registersOf(*V);
  return Sum;
}

std::vector<std::string> namesOf(const Variables &All) {
  std::vector<std::string> Names;
  for (const OutlineVariable *V : All)
    Names.push_back(V->Name);
  return Names;
}

/// A statement, by the gap before it.
struct Statement {
  const FunctionOutline *Function;
  const OutlineGap *Before;
};

class Pressure {
public:
  Pressure(const Evidence &Facts,
           const std::set<const OutlineVariable *> &InMemory)
      : Facts(Facts), InMemory(InMemory) {}

  Finding explainSpills() const {
    const Figures &Built = Facts.Kernel.Built;
    Finding F{"spill", Facts.Kernel.Where};
    F.IsProblem = true;
    const CodegenOptions &Codegen = Facts.Codegen;
    const bool CallsByAbi = Codegen.Relocatable || Codegen.DeviceDebug ||
                            Facts.Ptx.makesAbiCall(Facts.Made.Mangled);
    const bool MayBeSaves =
        CallsByAbi && any_of(Facts.Made.Callees, [](const auto &Callee) {
          return Callee.spills();
        });
    F.Message =
        formatv("{} spill to local memory: {} bytes of stores and {} of loads.",
                MayBeSaves && !Facts.Made.Own.spills()
                    ? "Functions that the kernel calls"
                    : "Values that do not fit in " +
                          counted(Built.Registers, "register"),
                Built.SpillStoreBytes, Built.SpillLoadBytes);
    for (const FunctionResources &Callee : Facts.Made.Callees)
      if (Callee.spills() && Facts.Made.Own.SpillStoreBytes >= 0)
        F.Details.push_back(formatv("{} bytes of the stores are in '{}'.",
                                    Callee.SpillStoreBytes,
                                    demangledName(Callee.Mangled)));
    if (MayBeSaves)
      F.Details.emplace_back(
          "With recursion, a function pointer, -rdc or -G, a function saves "
          "its caller's registers, which counts as spills.");
    if (const LineChain *Worst = noteSpillingLines(F))
      noteLiveVariables(*Worst, F);
    return F;
  }

  Finding explainPeak(const LineChain &Chain, unsigned Live) const {
    Finding F{"peak", Chain.front()};
    F.Message = formatv("The peak is {} at {}", counted(Live, "live register"),
                        Facts.place(Chain.front()));
    for (const SourceLine &Call : drop_begin(Chain))
      F.Message += ", called from " + Facts.place(Call);
    F.Message += ".";
    unsigned Named = noteLiveVariables(Chain, F);
    // Addresses and temporaries take a few registers in any code.
    constexpr unsigned Overhead = 12;
    if (!F.Variables.empty() && Live > Named + Named / 2 + Overhead)
      F.Details.push_back(formatv("The other {} hold temporaries, and values "
                                  "that the compiler computes early or keeps "
                                  "for later.",
                                  Live - Named));
    return F;
  }

private:
  /// Returns the chain with the most spill instructions.
  const LineChain *noteSpillingLines(Finding &F) const {
    if (!Facts.Profile)
      return nullptr;
    const std::pair<const LineChain, CodeCost> *Worst = nullptr;
    std::map<SourceLine, unsigned> ByLine;
    for (const auto &Entry : Facts.Profile->Chains) {
      if (Entry.first.empty() || !Entry.second.Spills)
        continue;
      ByLine[Entry.first.front()] += Entry.second.Spills;
      if (!Worst ||
          std::pair(ByLine[Entry.first.front()], Entry.second.Spills) >
              std::pair(ByLine[Worst->first.front()], Worst->second.Spills))
        Worst = &Entry;
    }
    if (!Worst)
      return nullptr;
    std::vector<std::pair<SourceLine, unsigned>> Lines(ByLine.begin(),
                                                       ByLine.end());
    sort(Lines, [](const auto &A, const auto &B) {
      return std::tie(B.second, A.first) < std::tie(A.second, B.first);
    });
    std::vector<std::string> Parts;
    for (const auto &[Line, Count] : ArrayRef(Lines).take_front(3))
      Parts.push_back(formatv("{} ({})", Facts.place(Line), Count));
    F.Where = Worst->first.front();
    F.Details.push_back("Most spill instructions are at " + join(Parts, ", ") +
                        ".");
    return &Worst->first;
  }

  /// The statement on the line, in the innermost function there.
  std::optional<Statement> statementAt(const SourceLine &Line) const {
    std::optional<Statement> Best;
    for (const FunctionOutline *Function : Facts.Outlines) {
      if (Line.Line < Function->Begin.Line || Line.Line > Function->End.Line ||
          !Line.isIn(Function->Begin.File) ||
          (Best && Function->Begin.Offset <= Best->Function->Begin.Offset))
        continue;
      // Of the gaps on the line itself, the one in the deepest loop.
      const OutlineGap *Before = nullptr;
      for (const OutlineGap &Gap : Function->Gaps)
        if (Gap.Where.Line <= Line.Line &&
            !(Before && Before->Where.Line == Line.Line &&
              Gap.LoopDepth <= Before->LoopDepth))
          Before = &Gap;
      if (Before)
        Best = Statement{Function, Before};
    }
    return Best;
  }

  static const OutlineGap *gapAfter(const Statement &S) {
    for (const OutlineGap &Gap : S.Function->Gaps)
      if (&Gap > S.Before && Gap.Block == S.Before->Block)
        return &Gap;
    return nullptr;
  }

  /// Those that would hold registers. A kernel's parameters are constants.
  Variables inRegisters(const FunctionOutline &Function,
                        ArrayRef<unsigned> Indices) const {
    Variables Result;
    for (unsigned Index : Indices) {
      const OutlineVariable &V = Function.Variables[Index];
      bool PlacedElsewhere =
          V.IsPlaced && Facts.Summary &&
          any_of(Facts.Summary->Placed, [&](const PlacedVariable &P) {
            return P.Where == V.Where && P.Place != Placement::Registers;
          });
      if (!V.IsConstant && !(V.IsParameter && Function.IsKernel) &&
          !PlacedElsewhere && !InMemory.count(&V))
        Result.push_back(&V);
    }
    return Result;
  }

  static void sortLargestFirst(Variables &All) {
    sort(All, [](const OutlineVariable *A, const OutlineVariable *B) {
      return std::tie(B->Bytes, A->Name) < std::tie(A->Bytes, B->Name);
    });
  }

  /// Returns the registers that those variables need.
  unsigned noteLiveVariables(const LineChain &Chain, Finding &F) const {
    Variables Live;
    for (const SourceLine &Line : Chain) {
      std::optional<Statement> S = statementAt(Line);
      if (!S)
        continue;
      std::vector<unsigned> Indices = S->Before->Live;
      // What the innermost statement defines fills registers as it runs.
      if (const OutlineGap *After = gapAfter(*S); After && &Line == &Chain[0])
        append_range(Indices, After->Live);
      for (const OutlineVariable *V : inRegisters(*S->Function, Indices))
        if (!is_contained(Live, V))
          Live.push_back(V);
    }
    if (Live.empty())
      return 0;
    sortLargestFirst(Live);
    F.Variables = namesOf(Live);
    constexpr size_t MostNames = 10;
    std::vector<std::string> Parts;
    for (const OutlineVariable *V : ArrayRef(Live).take_front(MostNames))
      Parts.push_back(registersOf(*V) > 1
                          ? formatv("{} ({})", V->Name, registersOf(*V)).str()
                          : V->Name);
    if (Live.size() > MostNames)
      Parts.push_back(formatv("and {} more", Live.size() - MostNames));
    F.Details.push_back(formatv(
        "Live at {}, going by the source and not by ptxas: {}; {} in all.",
        Facts.place(Chain.front()), join(Parts, ", "),
        counted(registersOf(Live), "register")));
    return registersOf(Live);
  }

  const Evidence &Facts;
  const std::set<const OutlineVariable *> &InMemory;
};

} // namespace

std::vector<Finding> explainPressure(const Evidence &Facts,
                                     const StackUse &Stack) {
  const Pressure Explainer(Facts, Stack.Variables);
  std::vector<Finding> Findings;
  if (Facts.Kernel.Built.spillBytes())
    Findings.emplace_back(Explainer.explainSpills()).StackBytes =
        Stack.SpillBytes;
  if (const auto *Peak = Facts.Profile ? Facts.Profile->peak() : nullptr)
    Findings.push_back(Explainer.explainPeak(Peak->first, Peak->second.Live));
  return Findings;
}

} // namespace regopt
