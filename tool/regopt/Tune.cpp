// regopt tune
#include "Binary/Symbols.h"
#include "Replay/ProgramRig.h"
#include "Searching.h"
#include "Support/Shell.h"
#include "Toolchain/Installation.h"

using namespace llvm;

namespace regopt::search {
namespace {

int run();

SearchCommand Self(
    {"tune", "Find the fastest directives for a kernel, on the GPU",
     "INPUT --kernel NAME --run 'COMMAND' [--maxregs N] [-i]",
     R"(It runs your program as it is, stops it at a launch of the kernel, and replays
each candidate on that launch's arguments and memory. A candidate must leave the
same memory as the program's own kernel. The program is killed at the end. The
patch goes to standard output and the table to standard error. Directives that
are there already stay. Ctrl-C keeps the best so far.)",
     R"(regopt tune step.cu --kernel step --run './app 512' -- -arch=sm_90
regopt tune -p build --kernel step --run build/app --launch 10 -i
# Results may differ by rounding
regopt tune -p build --kernel step --run build/app --tolerance 1e-6)"},
    run);

cl::opt<std::string>
    Program("run", cl::sub(Self), cl::value_desc("COMMAND"),
            cl::desc("A shell command that launches the kernel"));
NumberOption<>
    LaunchNumber("launch", cl::sub(Self), cl::value_desc("N"), cl::init(1),
                 cl::desc("Stop at the kernel's Nth launch (default: 1)"));
cl::opt<double> Tolerance(
    "tolerance", cl::sub(Self), cl::value_desc("ERROR"),
    cl::desc(
        "Allow this relative error in floats and doubles (default: none)"));
cl::opt<bool>
    WithSuggest("with-suggest", cl::sub(Self),
                cl::desc("Also time what 'regopt suggest' would pick"));
cl::list<std::string> RivalFlags(
    "rival-flags", cl::sub(Self), cl::value_desc("FLAGS"),
    cl::desc("Also time the source with these nvcc flags; repeatable"));
cl::list<std::string> RivalCubins(
    "rival-cubin", cl::sub(Self), cl::value_desc("[LABEL=]FILE"),
    cl::desc("Also check and time the kernel in this cubin; repeatable"));

/// Which of the named kernels the symbol is, if any.
std::optional<size_t> identify(const KernelFile &File, StringRef Symbol) {
  const std::vector<KernelSummary> &Kernels = File.Parsed.Kernels;
  const KernelSummary *Match = matchKernels(
      KernelResources{Symbol.str(), Kernels.front().Target}, Kernels)[0];
  if (!Match || !is_contained(File.Named, Match - Kernels.data()))
    return std::nullopt;
  return Match - Kernels.data();
}

void warn(const Twine &Message, const Twine &Advice = "") {
  Diagnostics Diags;
  Diagnostic &Warning = Diags.warning({}, Message);
  if (!Advice.str().empty())
    Warning.advise(Advice);
  Diags.print(errs());
}

Expected<std::vector<Rival>> gatherRivals(Workshop &Shop, const Subject &Kernel,
                                          const Trial &Original) {
  // Flags compete under the same budget as the directives.
  Candidate Capped;
  if (Original.Code.Registers > Kernel.MaxRegisters.value_or(~0U))
    Capped.Limit.MaxRegs = *Kernel.MaxRegisters;
  std::vector<Rival> Rivals(RivalFlags.size());
  forEachInParallel(Rivals.size(), Self.jobs(), [&](size_t I) {
    Rivals[I] = {RivalFlags[I],
                 Shop.compileWithFlags(Capped, splitShellCommand(RivalFlags[I]),
                                       HUGE_VAL)};
  });
  for (StringRef Word : RivalCubins) {
    auto [Label, File] = Word.split('=');
    Expected<Trial> Entry = Shop.adopt((File.empty() ? Label : File).str());
    if (!Entry)
      return Entry.takeError();
    Rivals.push_back({Label.str(), std::move(*Entry)});
  }
  return Rivals;
}

Expected<Verdict> compete(Workshop &Shop, const Subject &Kernel,
                          Measurer &Referee, const Trial &Original) {
  Expected<std::vector<Rival>> Rivals = gatherRivals(Shop, Kernel, Original);
  if (!Rivals)
    return Rivals.takeError();
  ProgressLine Progress;
  Contest Field{Kernel, Original, Shop, Self.jobs(), Progress.reporter(false)};
  std::optional<Verdict> Suggestion;
  if (WithSuggest)
    if (Error E = Field.suggest(Self.deadline()).moveInto(Suggestion))
      return E;
  Field.OnProgress = Progress.reporter(true);
  return Field.tune(Referee, Self.deadline(), std::move(*Rivals),
                    Suggestion ? &*Suggestion : nullptr);
}

int tune(const KernelFile &File, Rig &Replay,
         const replay::StoppedLaunch &Launch) {
  const std::optional<size_t> Index = identify(File, Launch.Symbol);
  if (!Index)
    return fail("'" + demangledName(Launch.Symbol) + "' is not built for " +
                File.Target.Real);
  Expected<Subject> Kernel =
      Self.subject(File, *Index, {Launch.Threads, Launch.DynamicSharedBytes});
  if (!Kernel)
    return fail(Kernel.takeError());

  Workshop Shop(*Kernel, defaultRewriteOptions(), /*MarkArch=*/true,
                Self.jobs());
  Expected<Trial> Original = Shop.start();
  if (!Original)
    return fail(Original.takeError());
  if (!Original->Code.Unreplayable.empty())
    return fail("cannot replay '" + Kernel->Kernel.Name +
                "': " + Original->Code.Unreplayable);
  if (!Launch.ChangedBytes)
    warn("this launch changes no memory, so it says little about a candidate",
         "choose another with --launch");

  Measurer Referee(Replay, Original->Code,
                   Tolerance.getNumOccurrences()
                       ? std::optional<double>(Tolerance)
                       : std::nullopt);
  Expected<Verdict> Result = compete(Shop, *Kernel, Referee, *Original);
  if (std::optional<std::string> Varies = Referee.variationWarning())
    warn(*Varies);
  return Result ? Self.deliver(*Kernel, Shop, *Result, Launch.GpuName)
                : fail(Result.takeError());
}

int run() {
  if (Program.empty())
    return Self.usageError(
        "name a command that launches the kernel with '--run'");
  if (!LaunchNumber)
    return Self.usageError("'--launch' counts from 1");
  if (!(Tolerance >= 0 && Tolerance < 1))
    return Self.usageError(
        "'--tolerance' takes a relative error from 0 to below 1");

  int Status = ExitSuccess;
  const std::optional<KernelFile> File = Self.load(std::nullopt, Status);
  if (!File)
    return Status;
  replay::ProgramRig Replay(
      {Program, installedLibrary("libRegOptReplay.so"),
       replay::findCupti(File->Build.Tools.BinDir), Self.kernelName(),
       [&](StringRef Symbol) { return identify(*File, Symbol).has_value(); },
       LaunchNumber});
  ProgressLine Progress;
  Progress.show("running " + Program);
  Expected<replay::StoppedLaunch> Launch = Replay.start();
  Progress.show("");
  if (!Launch)
    return fail(Launch.takeError());
  const std::optional<KernelFile> ForGpu = Self.retarget(*File, Launch->Target);
  return ForGpu ? tune(*ForGpu, Replay, *Launch) : ExitFailure;
}

} // namespace
} // namespace regopt::search
