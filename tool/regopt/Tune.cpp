// regopt tune
#include "Binary/Symbols.h"
#include "Profile/Machine.h"
#include "Recognizer.h"
#include "Replay/ProgramRig.h"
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

void warn(const Twine &Message, const Twine &Advice = "") {
  Diagnostics Diags;
  Diagnostic &Warning = Diags.warning({}, Message);
  if (!Advice.str().empty())
    Warning.advise(Advice);
  Diags.print(errs());
}

Expected<std::vector<Rival>> gatherRivals(CandidateCompiler &Candidates,
                                          const Subject &Kernel,
                                          const Trial &Original) {
  // Flags compete under the same budget as the directives.
  Candidate Capped;
  if (Original.Code.Registers > Kernel.MaxRegisters.value_or(~0U))
    Capped.Limit.MaxRegs = *Kernel.MaxRegisters;
  std::vector<Rival> Rivals(RivalFlags.size());
  forEachInParallel(Rivals.size(), Self.jobs(), [&](size_t I) {
    Rivals[I] = {RivalFlags[I],
                 Candidates.compileWithFlags(
                     Capped, splitShellCommand(RivalFlags[I]), HUGE_VAL)};
  });
  for (StringRef Word : RivalCubins) {
    auto [Label, File] = Word.split('=');
    Expected<Trial> Entry =
        Candidates.adopt((File.empty() ? Label : File).str());
    if (!Entry)
      return Entry.takeError();
    Rivals.push_back({Label.str(), std::move(*Entry)});
  }
  return Rivals;
}

Expected<Verdict> compete(CandidateCompiler &Candidates, const Subject &Kernel,
                          Measurer &Referee, const Trial &Original) {
  Expected<std::vector<Rival>> Rivals =
      gatherRivals(Candidates, Kernel, Original);
  if (!Rivals)
    return Rivals.takeError();
  ProgressLine Progress;
  SearchDriver Driver{Kernel, Original, Candidates, Self.jobs(),
                      Progress.reporter(false)};
  std::optional<Verdict> Suggestion;
  if (WithSuggest)
    if (Error E = Driver.suggest(Self.deadline()).moveInto(Suggestion))
      return E;
  Driver.OnProgress = Progress.reporter(true);
  return Driver.tune(Referee, Self.deadline(), std::move(*Rivals),
                     Suggestion ? &*Suggestion : nullptr);
}

/// A launch that stores what is there already still shows wrong values.
Error vetIdleLaunch(replay::ProgramRig &Replay) {
  Expected<bool> Stores = Replay.storesAnything();
  if (!Stores)
    return Stores.takeError();
  if (!*Stores)
    return createStringError(
        "this launch changes no memory, so there is nothing to check a "
        "candidate by\nnote: choose another with --launch");
  warn("this launch stores what memory holds already, so a store that a "
       "candidate leaves out goes unseen",
       "choose another with --launch");
  return Error::success();
}

void warnOfEvidence(Recognizer::Evidence Shown) {
  if (Shown == Recognizer::Evidence::PlainCode)
    warn("the program was built without this source's directives",
         "build it with regopt, or the patch has no effect");
  if (Shown == Recognizer::Evidence::SymbolAlone)
    warn("the program's machine code cannot be compared with this source's, "
         "so the two must give the same bits");
}

/// Registers gets the count of the kernel as written.
int tune(const Recognizer &Wanted, replay::ProgramRig &Replay,
         const replay::StoppedLaunch &Launch, unsigned &Registers) {
  const KernelFile &File = Wanted.fileForGpu();
  const size_t Index = Wanted.kernelIndex();
  Expected<Subject> Kernel = Self.subject(
      File, Index,
      {Launch.Size.threads(), Launch.Size.SharedBytes, Launch.WasQueried});
  if (!Kernel)
    return fail(Kernel.takeError());

  CandidateCompiler Candidates(*Kernel, defaultRewriteOptions(),
                               /*MarkArch=*/true, Self.jobs());
  Expected<Trial> Original = Candidates.start();
  if (!Original)
    return fail(Original.takeError());
  if (!Original->Code.Unreplayable.empty())
    return fail("cannot replay '" + Kernel->Label +
                "': " + Original->Code.Unreplayable);
  if (demangledSignature(Original->Code.Symbol) !=
      demangledSignature(Launch.Symbol))
    return fail("cannot tell '" + Kernel->Label +
                "' from the other instantiations in its file");
  Registers = Original->Code.Registers;
  if (!Launch.ChangedBytes)
    if (Error E = vetIdleLaunch(Replay))
      return fail(std::move(E));
  const Recognizer::Evidence Shown = Wanted.evidence();
  warnOfEvidence(Shown);

  DerivedLaunches Derived(
      *Kernel->Card, Original->Code, {Launch.Size, Launch.Arguments},
      [&](const Binary &Code) { return Replay.launchFor(Code); });
  Measurer Referee(Replay, Original->Code, Tolerance,
                   Shown == Recognizer::Evidence::SameCode ||
                       Shown == Recognizer::Evidence::PlainCode,
                   Launch.WasQueried ? &Derived : nullptr);
  Expected<Verdict> Result = compete(Candidates, *Kernel, Referee, *Original);
  if (!Replay.probeFailure().empty())
    warn("what the kernel stores where could not be found, so all of it was "
         "compared bit for bit",
         "a build that notes each store failed: " + Replay.probeFailure());
  if (std::optional<std::string> Varies = Referee.variationWarning();
      Varies && Result)
    warn(*Varies);
  return Result ? Self.deliver(*Kernel, Candidates, *Result, Launch.GpuName)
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
  Recognizer Wanted(Self, *File);
  unsigned Registers = 0;
  replay::ProgramRig Replay({Program, installedLibrary("libRegOptReplay.so"),
                             findCupti(File->Build.Tools.BinDir),
                             Self.kernelName(), &Wanted, LaunchNumber},
                            [&] { return Wanted.buildProbe(Registers); });
  ProgressLine Progress;
  Progress.show("running " + Program);
  Expected<replay::StoppedLaunch> Launch = Replay.start();
  Progress.show("");
  if (!Launch)
    return fail(Launch.takeError());
  return tune(Wanted, Replay, *Launch, Registers);
}

} // namespace
} // namespace regopt::search
