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

/// Registers are handed out eight at a time, so fewer seldom pay.
constexpr unsigned FewestWorthParking = 8;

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

/// Variables that a loop keeps alive and never uses.
struct IdleInLoop {
  Variables Idle;
  SourceLine Loop;
  const FunctionOutline *Function = nullptr;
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
    const LineChain *Worst = noteSpillingLines(F);
    if (Worst) {
      noteLiveVariables(*Worst, F);
      if (advisePark(*Worst, F))
        return F;
    }
    constexpr unsigned FirstWithSharedSpills = 1300;
    if (Codegen.ToolkitVersion >= FirstWithSharedSpills && !CallsByAbi &&
        Facts.Ptx.canSpillToShared(Facts.Made.Mangled) &&
        !(Facts.Summary && Facts.Summary->SpillTo == Spill::Shared)) {
      F.Advice = "To spill to shared memory instead, try " + Facts.onKernel();
      Facts.adviseWithBlock(
          F, {.Kind = DirectiveKind::Kernel, .SpillTo = Spill::Shared});
    } else {
      F.Advice = "To end the lives of values sooner, try between two phases";
      Facts.propose(F, {DirectiveKind::Cut}, Facts.Head);
    }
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

    const Figures &Built = Facts.Kernel.Built;
    if (Built.Fit && Built.Fit->limitedBy() != Limit::Registers &&
        !Built.spillBytes()) {
      F.Advice = "It costs no occupancy. To watch it in reports, put a region "
                 "around " +
                 statementPlace(Chain.back());
      offerBoundary(Chain.back(),
                    {DirectiveKind::Begin, "peak", Boundary::Light}, F);
      return F;
    }
    // Addresses and temporaries take a few registers in any code.
    constexpr unsigned Overhead = 12;
    if (!F.Variables.empty() && Live > Named + Named / 2 + Overhead)
      F.Details.push_back(formatv("The other {} hold temporaries, and values "
                                  "that the compiler computes early or keeps "
                                  "for later.",
                                  Live - Named));
    if (advisePark(Chain, F))
      return F;
    if (isInRegion(Chain)) {
      F.Advice =
          "To split its region, try before " + statementPlace(Chain.front());
      offerBoundary(Chain.front(), {DirectiveKind::Cut}, F);
    } else {
      F.Advice = "To keep other work out of it, try a region around " +
                 statementPlace(repeatedCall(Chain)) +
                 ", closed by '#pragma regopt end'";
      offerBoundary(repeatedCall(Chain), {DirectiveKind::Begin}, F);
    }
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

  /// Where the statement on the line starts, since a directive goes there.
  std::string statementPlace(const SourceLine &Line) const {
    std::optional<Statement> S = statementAt(Line);
    return "the statement at " +
           Facts.place(S ? lineOf(S->Before->Where) : Line);
  }

  /// Ends F with the directive, unless none may stand at the line's statement.
  void offerBoundary(const SourceLine &Line, Directive D, Finding &F) const {
    const std::optional<Statement> S = statementAt(Line);
    if (S && !S->Before->WhyNoBoundary.empty())
      F.Advice = "No region can start at " + statementPlace(Line) + ": " +
                 S->Before->WhyNoBoundary;
    else
      Facts.propose(F, std::move(D), S ? S->Function : Facts.Head);
  }

  /// The outermost of the lines that a loop repeats, or else the kernel's own.
  const SourceLine &repeatedCall(const LineChain &Chain) const {
    for (const SourceLine &Line : reverse(Chain))
      if (std::optional<Statement> S = statementAt(Line);
          S && S->Before->LoopDepth)
        return Line;
    return Chain.back();
  }

  /// Whether a block may have that much and leave room for parking to pay.
  bool affordsShared(uint64_t More) const {
    const Figures &Built = Facts.Kernel.Built;
    if (!Built.Fit || Built.SharedBytes + More > MaxStaticSharedBytes)
      return false;
    Launch L = Built.Launched;
    L.Registers = MinRegisterCap;
    L.SharedBytes += More;
    return computeOccupancy(*findGpu(Facts.Kernel.Target), L)->Blocks >=
           Built.Fit->Blocks + !Built.spillBytes();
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

  /// Of the loops around the chain's lines, the one that keeps the most idle.
  IdleInLoop findIdle(const LineChain &Chain) const {
    IdleInLoop Best;
    for (const FunctionOutline *Function : Facts.Outlines)
      for (const OutlineGap &Gap : Function->Gaps) {
        const OutlineGap *After =
            Gap.BeforeLoop ? gapAfter({Function, &Gap}) : nullptr;
        if (!After || Function->InLibrary || !Gap.WhyNoBoundary.empty() ||
            !After->WhyNoBoundary.empty())
          continue;
        auto IsInLoop = [&](unsigned Line) {
          return Line >= Gap.Where.Line && Line < After->Where.Line;
        };
        if (none_of(Chain, [&](const SourceLine &L) {
              return IsInLoop(L.Line) && L.isIn(Gap.Where.File);
            }))
          continue;
        Variables Idle = inRegisters(*Function, Gap.Idle);
        // An inner loop parks more often, so it has to gain more.
        if (registersOf(Idle) >= registersOf(Best.Idle) + FewestWorthParking)
          Best = {Idle, lineOf(Gap.Where), Function};
      }
    return Best;
  }

  bool advisePark(const LineChain &Chain, Finding &F) const {
    auto [Idle, Loop, Function] = findIdle(Chain);
    if (isInRegion({Loop}))
      return false;
    sortLargestFirst(Idle);
    const Figures &Built = Facts.Kernel.Built;
    Variables Parked;
    uint64_t Bytes = 0;
    for (const OutlineVariable *V : Idle)
      if (uint64_t More = uint64_t{V->Bytes} * Built.Launched.Threads;
          affordsShared(Bytes + More) && Parked.size() < 8) {
        Bytes += More;
        Parked.push_back(V);
      }
    if (registersOf(Parked) < FewestWorthParking)
      return false;
    F.Advice = formatv(
        "{} are idle in the loop at {}. Try a region around it{}",
        counted(registersOf(Parked), "register"), Facts.place(Loop),
        Facts.Kernel.ThreadsAssumed ? ", with 'threads(N)' " + Facts.onKernel()
                                    : "");
    Directive Region{DirectiveKind::Begin};
    for (const OutlineVariable *V : Parked)
      Region.Parked.push_back({V->Name});
    Facts.propose(F, std::move(Region), Function);
    return true;
  }

  bool isInRegion(const LineChain &Chain) const {
    return any_of(Facts.Kernel.Regions, [&](const RegionReport &R) {
      return any_of(Chain, [&](const SourceLine &L) {
        return L.Line >= R.Source.Begin.Line && L.Line <= R.Source.End.Line &&
               L.isIn(R.Source.Begin.File);
      });
    });
  }

  const Evidence &Facts;
  const std::set<const OutlineVariable *> &InMemory;
};

} // namespace

void explainPressure(const Evidence &Facts,
                     const std::set<const OutlineVariable *> &InMemory,
                     std::vector<Finding> &Findings) {
  Pressure Explainer(Facts, InMemory);
  if (Facts.Kernel.Built.spillBytes())
    Findings.push_back(Explainer.explainSpills());
  if (const auto *Peak = Facts.Profile ? Facts.Profile->peak() : nullptr)
    Findings.push_back(Explainer.explainPeak(Peak->first, Peak->second.Live));
}

} // namespace regopt
