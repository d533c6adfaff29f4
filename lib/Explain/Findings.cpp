#include "Explain/Findings.h"

#include "Binary/Symbols.h"
#include "Directive/Grammar.h"
#include "Report/Times.h"
#include "Report/Wording.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regopt {

std::string Evidence::place(const SourceLine &Where) const {
  if (Where.File == Kernel.Where.File)
    return placeOf(Where, Where.File);
  return formatv("{}:{}", sys::path::filename(Where.File), Where.Line);
}

std::string Evidence::onKernel() const {
  if (!Summary || !Summary->Body || Summary->Body->InLibrary)
    return "on the kernel";
  return (Summary->Body->IsLambda ? "first in the lambda at "
                                  : "before the operator() at ") +
         place(lineOf(Summary->Body->Where));
}

void Evidence::propose(Finding &F, Directive D,
                       const FunctionOutline *In) const {
  if (In && In->InLibrary) {
    F.Advice = "That is a library's code, where no directive can go";
    return;
  }
  if (In && D.Kind == DirectiveKind::Kernel &&
      !In->KernelDirectiveAt.isValid()) {
    F.Advice = "No budget can stand " + onKernel() + ": a macro writes it";
    return;
  }
  if (In && In->When)
    D.When.Text = *In->When;
  else if (In)
    F.Details.emplace_back("No 'when' tells this instantiation from the "
                           "others, so a directive there applies to all.");
  F.Directive = "#pragma regopt " + printDirective(D);
}

static Directive with(DirectiveKind Kind, Quantity What, unsigned Value) {
  return {.Kind = Kind, .Numbers = {{What, {std::to_string(Value)}}}};
}

/// For a kernel that any other count of registers could hang.
static bool adviseNoCap(const Evidence &Facts, Finding &F) {
  if (!Facts.Ptx.movesRegisters(Facts.Made.Mangled))
    return false;
  F.Advice = "Leave its budget alone: it uses setmaxnreg, which waits for ever "
             "when a cap has taken the registers that it asks for";
  return true;
}

/// The figures of a run are for its heaviest launch, and there may be larger.
static unsigned largestKnownBlock(const KernelReport &K) {
  unsigned Threads =
      std::max(K.Built.Launched.Threads, K.LaunchedThreads.value_or(0));
  if (K.Ran)
    for (const SizeTime &Each : K.Ran->Sizes)
      Threads = std::max(Threads, Each.Size.threads());
  return Threads;
}

/// Another input may launch a larger block than any run did.
static bool mayHaveLargerBlock(const KernelReport &K) {
  return !K.Bounds && !K.LaunchedThreads;
}

void Evidence::adviseWithBlock(Finding &F, Directive D) const {
  if (adviseNoCap(*this, F))
    return;
  // A second block size would contradict the one that the kernel has.
  const PtxFunction *Entry = Ptx.find(Made.Mangled);
  unsigned Threads =
      Entry && Entry->Threads ? *Entry->Threads : largestKnownBlock(Kernel);
  if (mayHaveLargerBlock(Kernel))
    F.Advice += formatv(", with your largest block in place of {}", Threads);
  D.Numbers[Quantity::Threads].Text = std::to_string(Threads);
  propose(F, std::move(D), Head);
}

bool Evidence::adviseOnCallees(Finding &F, unsigned Registers) const {
  Registers = std::max(Registers, MinRegisterCap);
  std::vector<std::string> Over;
  constexpr unsigned FirstWithCappedFunctions = 1209;
  bool MayCall = Codegen.ToolkitVersion >= FirstWithCappedFunctions;
  for (const FunctionResources &Callee : Made.Callees) {
    if (Callee.Registers <= Registers)
      continue;
    std::string Name = "'" + demangledName(Callee.Mangled) + "'";
    const PtxFunction *Code = Ptx.find(Callee.Mangled);
    if (Code && Code->Definition.Line)
      Name += " at " + place(Code->Definition);
    for (const RegionReport &Region : Kernel.Regions)
      if (const RegionSummary &R = Region.Source;
          !R.SymbolTag.empty() &&
          StringRef(Callee.Mangled).contains(R.SymbolTag))
        Name = "region '" + R.Name + "' at " + place(lineOf(R.Begin));
    F.Details.push_back(
        formatv("It calls {}, which is compiled by itself and takes {}.", Name,
                counted(Callee.Registers, "register")));
    Over.push_back(Name);
    for (const FunctionOutline *Function : Outlines)
      if (Function->Mangled == Callee.Mangled &&
          (Function->InLibrary || !Function->WhyNoCall.empty()))
        MayCall = false;
  }
  // The driver's functions fit any cap.
  if (Codegen.Relocatable && !Kernel.NotFinal.empty())
    for (const std::string &Symbol : Ptx.reachedFrom(Made.Mangled))
      if (!Ptx.defines(Symbol) &&
          !is_contained({"vprintf", "__assertfail", "malloc", "free"},
                        StringRef(Symbol)))
        Over.push_back("'" + demangledName(Symbol) + "'");
  if (Over.empty())
    return false;
  F.Advice = "A cap on the kernel fails the link while a function that it "
             "calls takes more. ";
  if (MayCall) {
    F.Advice += "Try a region around the body of " + join(Over, " and of ");
    Directive Region = with(DirectiveKind::Begin, Quantity::MaxRegs, Registers);
    Region.Edge = Boundary::Call;
    propose(F, std::move(Region), nullptr);
  } else {
    F.Advice += formatv("Try -maxrregcount={} for the file of {}", Registers,
                        join(Over, " and of "));
  }
  return true;
}

void Evidence::adviseBudget(Finding &F, unsigned Registers) const {
  if (adviseNoCap(*this, F) || adviseOnCallees(F, Registers))
    return;
  const Directive Cap = with(DirectiveKind::Kernel, Quantity::MaxRegs,
                             std::max(Registers, MinRegisterCap));
  if (mayHaveLargerBlock(Kernel) ||
      (!Kernel.Bounds &&
       largestKnownBlock(Kernel) > Kernel.Built.Launched.Threads))
    propose(F, Cap, Head);
  else
    adviseWithBlock(F, Cap);
}

namespace {

void explainFailedLaunch(const Evidence &Facts, const Gpu &G, Finding &F) {
  const Launch &L = Facts.Kernel.Built.Launched;
  if (unsigned Largest = largestBlock(G, L)) {
    F.Message = formatv("A launch with {} threads will fail: at {} registers "
                        "the largest block that works has {}.",
                        L.Threads, L.Registers, Largest);
    F.Advice = "To make the compiler fit this block, put " + Facts.onKernel();
  } else {
    F.Message = formatv("A launch will fail: it needs {} bytes of shared "
                        "memory and a block may have {}.",
                        L.SharedBytes, maxSharedBytesPerBlock(G));
    F.Advice = "Use less shared memory, then put " + Facts.onKernel();
  }
  if (!Facts.adviseOnCallees(F, registersForBlocks(G.Target, L.Threads, 1)))
    Facts.adviseWithBlock(F, with(DirectiveKind::Kernel, Quantity::Blocks, 1));
  F.IsProblem = true;
}

void explainNextStep(const Evidence &Facts, const OccupancyStep &Step,
                     Finding &F) {
  const Launch &L = Facts.Kernel.Built.Launched;
  std::string Savings;
  if (Step.Registers < L.Registers)
    Savings = formatv("{} (from {} to {})",
                      counted(L.Registers - Step.Registers, "register"),
                      L.Registers, Step.Registers);
  if (Step.SharedBytes < L.SharedBytes)
    Savings += formatv("{}{} of shared memory (from {} to {})",
                       Savings.empty() ? "" : " and ",
                       counted(L.SharedBytes - Step.SharedBytes, "byte"),
                       L.SharedBytes, Step.SharedBytes);
  F.Details.push_back(formatv("{} must go for the next step, {} and {}.",
                              Savings, counted(Step.Result.Blocks, "block"),
                              percent(Step.Result.fraction())));
  if (adviseNoCap(Facts, F))
    return;
  if (Step.Registers < L.Registers && Step.Registers >= MinRegisterCap)
    F.Details.push_back(formatv("A cap alone may spill; 'regopt suggest "
                                "--maxregs {}' looks for boundaries that help.",
                                Step.Registers));
  const KernelSummary *Source = Facts.Summary;
  F.Advice = Step.SharedBytes < L.SharedBytes
                 ? "With that shared memory gone, try "
                 : "Try ";
  F.Advice += Facts.onKernel();
  if (Source && Source->Cap)
    F.Advice += ", in place of its budget";
  Facts.adviseBudget(F, Step.Registers);
}

std::optional<Finding> explainGrid(const Evidence &Facts) {
  const std::optional<Timing> &Ran = Facts.Kernel.Ran;
  if (!Ran || !Ran->Sizes.front().isTooSmall())
    return std::nullopt;
  const SizeTime &Heaviest = Ran->Sizes.front();
  Finding F{"grid", Facts.Kernel.Where};
  F.Message = formatv("The grid is too small to fill the GPU: with {} it {}.",
                      sizeInWords(Heaviest.Size), whyTooSmall(Heaviest));
  F.Advice = Heaviest.Size.blocks() < Heaviest.Multiprocessors &&
                     Heaviest.Size.threads() > WarpSize
                 ? "Try smaller blocks, which spread over more SMs, or give "
                   "each launch more work"
                 : "Give each launch more work, or each thread less";
  F.IsProblem = true;
  return F;
}

std::optional<Finding> explainOccupancy(const Evidence &Facts) {
  const Figures &Built = Facts.Kernel.Built;
  const Gpu *G = findGpu(Facts.Kernel.Target);
  if (!G || !Built.Fit)
    return std::nullopt;
  Finding F{"occupancy", Facts.Kernel.Where};
  if (Built.cannotLaunch()) {
    explainFailedLaunch(Facts, *G, F);
    return F;
  }
  F.Message = formatv("{}, limited by {}.",
                      occupancyInWords(*Built.Fit, Built.Launched.Threads),
                      limitInWords(Built.Fit->limitedBy()));
  // A grid that fits exactly may be sized by the occupancy, and grow with it.
  if (const std::optional<Timing> &Ran = Facts.Kernel.Ran;
      Ran && Ran->Sizes[0].Size.blocks() < Ran->Sizes[0].room()) {
    F.Advice = "Room for more blocks gains nothing until the grid is larger";
    return F;
  }
  if (std::optional<OccupancyStep> Step =
          nextOccupancyStep(*G, Built.Launched)) {
    explainNextStep(Facts, *Step, F);
    return F;
  }
  F.Details.emplace_back("Fewer registers would add no block.");
  Launch Better = Built.Launched;
  Better.Threads = bestBlock(*G, Better);
  if (std::optional<Occupancy> Fit = computeOccupancy(*G, Better);
      Fit && Fit->Warps > Built.Fit->Warps)
    F.Details.push_back(formatv("Blocks of {} threads would reach {}.",
                                Better.Threads, percent(Fit->fraction())));
  F.Advice =
      "To keep this occupancy as the code grows, put " + Facts.onKernel();
  Facts.adviseBudget(F, registersForBlocks(G->Target, Built.Launched.Threads,
                                           Built.Fit->Blocks));
  return F;
}

/// ptxas ignores launch bounds that ask for more blocks than an SM holds.
bool blocksAreIgnored(const Evidence &Facts, const PtxFunction &Entry) {
  const Gpu *G = findGpu(Facts.Kernel.Target);
  return G && Entry.Threads &&
         Entry.MinBlocks > maxResidentBlocks(*G, *Entry.Threads);
}

/// The cap that the PTX carries. The source's own words describe it where the
/// parse found them.
std::optional<RegisterCap> capInForce(const Evidence &Facts,
                                      const PtxFunction &Entry) {
  bool Ignored = blocksAreIgnored(Facts, Entry);
  if (Facts.Summary && Facts.Summary->Cap && !Ignored)
    return Facts.Summary->Cap;
  if (Entry.MaxRegisters)
    return RegisterCap{*Entry.MaxRegisters,
                       formatv("__maxnreg__({})", *Entry.MaxRegisters)};
  if (!Entry.Threads)
    return std::nullopt;
  if (Entry.MinBlocks && !Ignored)
    return RegisterCap{
        registersForBlocks(Facts.Kernel.Target, *Entry.Threads,
                           *Entry.MinBlocks),
        formatv("__launch_bounds__({}, {})", *Entry.Threads, *Entry.MinBlocks)};
  return RegisterCap{registersForBlocks(Facts.Kernel.Target, *Entry.Threads, 1),
                     formatv("launch bounds of {} threads", *Entry.Threads)};
}

void noteOverriddenCaps(const Evidence &Facts, const RegisterCap &Cap,
                        Finding &F) {
  if (std::optional<unsigned> Flag = Facts.Codegen.MaxRegCount)
    F.Details.push_back(formatv("It overrides -maxrregcount={}.", *Flag));
  for (const RegionReport &Region : Facts.Kernel.Regions) {
    const RegionSummary &R = Region.Source;
    bool CapsItself = Facts.Codegen.Relocatable && R.Kind == Boundary::Call;
    bool IsTheCap =
        Cap.Where.File == R.Begin.File && Cap.Where.Line == R.Begin.Line;
    if (R.MaxRegs && *R.MaxRegs != Cap.Registers && !CapsItself && !IsTheCap)
      F.Details.push_back(
          formatv("It overrides maxregs({}) of region '{}' at {}: a kernel has "
                  "one register count.",
                  *R.MaxRegs, R.Name, Facts.place(lineOf(R.Begin))));
  }
}

/// The registers that go with the next step down in occupancy; 0 when the
/// block can have no more.
unsigned nextLooserBudget(Arch Target, const Figures &Built) {
  for (unsigned Blocks = Built.Fit ? Built.Fit->Blocks : 1; Blocks; --Blocks)
    if (unsigned Budget =
            registersForBlocks(Target, Built.Launched.Threads, Blocks);
        Budget > Built.Registers)
      return Budget;
  return 0;
}

std::optional<Finding> explainCap(const Evidence &Facts) {
  const PtxFunction *Entry = Facts.Ptx.find(Facts.Made.Mangled);
  if (!Entry)
    return std::nullopt;
  const Figures &Built = Facts.Kernel.Built;
  std::optional<RegisterCap> Cap = capInForce(Facts, *Entry);
  std::optional<unsigned> Flag = Facts.Codegen.MaxRegCount;
  Finding F{"cap", Facts.Kernel.Where};
  if (Cap) {
    std::string Origin = Cap->Spelling;
    if (Cap->Where.isValid()) {
      F.Where = lineOf(Cap->Where);
      Origin += " at " + Facts.place(F.Where);
    }
    F.Message = formatv(
        "The cap in force is {} registers{}, from {}; the kernel uses {}.",
        Cap->Registers,
        Cap->Registers == MaxRegistersPerThread ? ", the most there is" : "",
        Origin, Built.Registers);
    F.IsProblem = blocksAreIgnored(Facts, *Entry);
    if (F.IsProblem)
      F.Details.push_back(formatv("ptxas ignores the {} that the launch bounds "
                                  "ask for: an SM of {} cannot hold that many.",
                                  counted(*Entry->MinBlocks, "block"),
                                  Facts.Kernel.TargetName));
    noteOverriddenCaps(Facts, *Cap, F);
  } else if (Flag) {
    F.Message =
        formatv("The cap in force is {} registers, from "
                "-maxrregcount={}; the kernel uses {}.",
                std::max(*Flag, MinRegisterCap), *Flag, Built.Registers);
  } else {
    F.Message = formatv("No cap is in force: ptxas chose {} registers.",
                        Built.Registers);
  }

  if (Cap && Flag && Built.Registers > std::max(*Flag, MinRegisterCap)) {
    F.IsProblem = true;
    F.Advice = "To get the flag's cap, make it the kernel's budget";
    if (Facts.Kernel.Called.hasBody())
      F.Advice += ", " + Facts.onKernel();
    Facts.adviseBudget(F, *Flag);
  } else if (Built.spillBytes() && (Cap || Flag) &&
             nextLooserBudget(Facts.Kernel.Target, Built)) {
    F.Advice = "If the spills cost more than the occupancy gains, try in place "
               "of that cap";
    if (Facts.Kernel.Called.hasBody())
      F.Advice += ", " + Facts.onKernel();
    Facts.adviseBudget(F, nextLooserBudget(Facts.Kernel.Target, Built));
  } else {
    const Spill SpillTo = Facts.Summary ? Facts.Summary->SpillTo : Spill::Local;
    F.Advice =
        Built.spillBytes() ? "Once the spills are gone, keep them away with"
        : SpillTo == Spill::None
            ? "To fail the build on a spill, keep " + Facts.onKernel()
        : SpillTo == Spill::Shared
            ? "To fail the build on any spill, replace 'spill(shared)' with"
            : "To fail the build on a spill, put " + Facts.onKernel();
    Facts.propose(F, {.Kind = DirectiveKind::Kernel, .SpillTo = Spill::None},
                  Facts.Head);
  }
  return F;
}

} // namespace

std::vector<Finding> explainKernel(const Evidence &Facts) {
  std::vector<Finding> Findings;
  explainPressure(Facts, explainLocalMemory(Facts, Findings), Findings);
  for (auto *Explain : {explainGrid, explainOccupancy, explainCap})
    if (std::optional<Finding> F = Explain(Facts))
      Findings.push_back(std::move(*F));
  std::vector<Finding> Ordered;
  for (bool Problems : {true, false})
    copy_if(Findings, std::back_inserter(Ordered),
            [&](const Finding &F) { return F.IsProblem == Problems; });
  return Ordered;
}

} // namespace regopt
