#include "Explain/Findings.h"

#include "Report/Times.h"
#include "Report/Wording.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regopt {

std::string Evidence::place(const SourceLine &Where) const {
  if (Where.File == Kernel.Where.File)
    return placeOf(Where, Where.File);
  return formatv("{}:{}", sys::path::filename(Where.File), Where.Line);
}

SourceLine Evidence::usersLine(const LineChain &Lines) const {
  for (const SourceLine &Each : Lines)
    if (Each.Line && !Library.contains(Each.File))
      return Each;
  return Kernel.Where;
}

namespace {

void explainFailedLaunch(const Evidence &Facts, const Gpu &G, Finding &F) {
  const Launch &L = Facts.Kernel.Built.Launched;
  if (unsigned Largest = largestBlock(G, L)) {
    F.Message = formatv("A launch with {} threads will fail: at {} registers "
                        "the largest block that works has {}.",
                        L.Threads, L.Registers, Largest);
  } else {
    F.Message = formatv("A launch will fail: it needs {} bytes of shared "
                        "memory and a block may have {}.",
                        L.SharedBytes, maxSharedBytesPerBlock(G));
  }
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
}

std::optional<Finding> explainGrid(const Evidence &Facts) {
  const std::optional<Timing> &Ran = Facts.Kernel.Ran;
  if (!Ran || !Ran->Sizes.front().isTooSmall())
    return std::nullopt;
  const SizeTime &Heaviest = Ran->Sizes.front();
  Finding F{"grid", Facts.Kernel.Where};
  F.Message = formatv("The grid is too small to fill the GPU: with {} it {}.",
                      sizeInWords(Heaviest.Size), whyTooSmall(Heaviest));
  F.Details.emplace_back("No directive for registers can change that.");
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
    F.Details.emplace_back(
        "Room for more blocks gains nothing until the grid is larger.");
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

  F.IsProblem |=
      Cap && Flag && Built.Registers > std::max(*Flag, MinRegisterCap);
  F.Cause = Cap ? "source" : Flag ? "flag" : "";
  return F;
}

std::optional<Finding> explainMovedRegisters(const Evidence &Facts) {
  if (!Facts.Ptx.movesRegisters(Facts.Made.Mangled))
    return std::nullopt;
  return Finding{
      .Kind = "setmaxnreg",
      .Where = Facts.Kernel.Where,
      .Message = formatv("It uses setmaxnreg: each thread starts with {} "
                         "registers, and the warps then trade them.",
                         Facts.Kernel.Built.Registers),
      .Details = {"Leave its budget alone: setmaxnreg waits for ever when a "
                  "cap has taken the registers that it asks for."}};
}

Finding explainDebugBuild(const Evidence &Facts) {
  const unsigned Bytes = Facts.Kernel.Built.StackBytes;
  return {.Kind = "stack",
          .Where = Facts.Kernel.Where,
          .Message = formatv("-G turns optimisation off, and keeps variables "
                             "in memory: {} of stack here.",
                             counted(Bytes, "byte")),
          .Details = {"These figures say little about a build without -G. "
                      "-lineinfo gives a profiler its lines at no such cost."},
          .Cause = "debug",
          .IsProblem = true,
          .Bytes = Bytes,
          .StackBytes = Bytes};
}

} // namespace

std::vector<Finding> explainKernel(const Evidence &Facts) {
  std::vector<Finding> Findings;
  if (Facts.Codegen.DeviceDebug) {
    Findings = {explainDebugBuild(Facts)};
  } else {
    const StackUse Stack = explainLocalMemory(Facts);
    Findings = Stack.Findings;
    append_range(Findings, explainCalls(Facts));
    append_range(Findings, explainPressure(Facts, Stack));
  }
  for (auto *Explain :
       {explainGrid, explainMovedRegisters, explainOccupancy, explainCap})
    if (std::optional<Finding> F = Explain(Facts))
      Findings.push_back(std::move(*F));
  std::ranges::stable_partition(Findings, &Finding::IsProblem);
  return Findings;
}

} // namespace regopt
