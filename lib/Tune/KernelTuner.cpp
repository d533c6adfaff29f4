#include "Tune/KernelTuner.h"

#include "Binary/KernelNames.h"
#include "Binary/Symbols.h"
#include "Support/Parallel.h"
#include "Support/Shell.h"
#include "Toolchain/Installation.h"
#include "Tune/RebuildCode.h"
#include "Tune/RebuildSources.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <future>

using namespace llvm;
using namespace regopt::search;

namespace regopt::tune {

namespace {

/// Compiles in the search's turn on the cores.
class SeatedCompiler : public Compiler {
public:
  SeatedCompiler(Compiler &Inner, Schedule::Seat &Seat)
      : Inner(Inner), Seat(Seat) {}

  Trial compile(const Candidate &Plan, double TimeoutSeconds) override {
    const Deadline Time(TimeoutSeconds);
    Trial Built{Plan, {}, Outcome::Failed, "no time was left"};
    Seat.onCore([&] {
      if (const double Left = Time.secondsLeft())
        Built = Inner.compile(Plan, Left);
    });
    return Built;
  }
  void endRound() override { Inner.endRound(); }
  void checkOtherFiles(Trial &Finalist) override {
    Seat.onCore([&] { Inner.checkOtherFiles(Finalist); });
  }

private:
  Compiler &Inner;
  Schedule::Seat &Seat;
};

/// For a search that another follows at once.
struct NoPause : TimeShare {
  explicit NoPause(double Seconds) : Seconds(Seconds) {}
  double afterExploring() const override { return Seconds; }
  Error pause() override { return Error::success(); }
  double Seconds;
};

} // namespace

KernelTuner::KernelTuner(const Assignment &Task, const TuneOptions &Options)
    : Task(Task), Options(Options), Latest(lastMomentOf(Options.Time)),
      Wanted(*Task.File, Task.Seen.Symbol, Options.Asked.Project.Rewriting,
             Options.Shown, Warnings),
      Launches(Task.Seen.Launches) {}

LaunchJudge &KernelTuner::addJudge(replay::ProgramPool &Pool,
                                   const WeightedLaunch &Launch) {
  replay::ProgramSpec Spec{.Command = Launch.Command,
                           .Library = installedLibrary("libRegOptReplay.so"),
                           .Cupti = Options.Cupti,
                           .KernelName = Task.Label,
                           .Filter = &Wanted,
                           .Launch = Launch.Number,
                           .IsFromProfile = Options.Card != 0,
                           .Time = &Latest};
  if (Launch.Milliseconds)
    Spec.Settings[replay::TypicalTimeVariable] =
        utostr(Launch.Milliseconds * 1e6);
  return Judges.emplace_back(
      Pool, std::move(Spec),
      [this] { return Wanted.buildProbe(Original.Code); }, Rules);
}

/// No directive can spare a kernel that runs the very same text.
Error KernelTuner::refuseSharedText() const {
  for (const ParsedFile &File : Kernel->Related->files()) {
    const std::vector<KernelSummary> &All = File.Parsed.Kernels;
    auto IsLaunched = [&](const KernelSummary &Other) {
      return any_of(Options.Launched, [&](const std::string &Symbol) {
        return matchKernels(KernelResources{Symbol, Other.Target}, All)[0] ==
               &Other;
      });
    };
    for (const KernelSummary &Other : All)
      if (Other.Mangled != Kernel->Kernel.Mangled &&
          Kernel->Reach.kinshipOf(Other) == Kinship::Same &&
          (Options.Launched.empty() || IsLaunched(Other)))
        return createStringError(formatv(
            "a directive for '{0}' would also change '{1}' in '{2}', which {3}",
            Kernel->Label, nameKernels(All)[&Other - All.data()].Label,
            displayPath(File.Build.realFile()),
            Options.Launched.empty()
                ? "would not be timed\nnote: only a profile can show that the "
                  "program never launches it; leave out '--launch', and see "
                  "that 'regopt report --run' works"
                : "the program launches too, and which would not be timed"));
  }
  return Error::success();
}

/// Another compile may make other code of the kernel, under the same name. A
/// run need not show that, so the program's files have to rule it out.
Error KernelTuner::refuseUntimedCopy() const {
  if (!Result.changesSource())
    return Error::success();
  const std::string Own = demangledSignature(First.Symbol);
  const bool RunsAnother =
      !Wanted.nearMiss().empty() ||
      count(map_range(Options.Launched, demangledSignature), Own) > 1;
  for (const KernelChange &Each : Result.Winner->Others)
    if (Each.Name == demangledName(Original.Code.Symbol) &&
        (RunsAnother ||
         (Each.CodeHash != Original.Code.CodeHash &&
          !holdOneBuild(Options.Binaries, First.Symbol, Kernel->Card->Target))))
      return createStringError(
          "the program may run '" + Kernel->Label +
          "' as several compiles make it, and only one of them was timed");
  return Error::success();
}

Error KernelTuner::describe(ArrayRef<Geometry> Seen) {
  const KernelFile &File = Wanted.fileForGpu();
  const size_t Index = Wanted.kernelIndex();
  if (Error E = Options.Asked.subject(File, Index, Seen).moveInto(Kernel))
    return E;
  Kernel->Arguments = Task.Seen.Arguments;
  if (Error E = refuseSharedText())
    return E;
  Candidates.emplace(*Kernel, Options.Asked.Project.Rewriting,
                     /*MarkArch=*/true, Options.Asked.Project.Jobs);
  if (Error E = Candidates->start(Latest.timeout()).moveInto(Original))
    return E;
  for (const std::string &Source : make_first_range(Candidates->sources()))
    if (Error E = checkNotOnTrial(Source))
      return E;
  return Error::success();
}

/// A launch that stores what is there already shows wrong values, but not a
/// store that is left out. The kernel's first launch may show both.
Error KernelTuner::makeResultsVisible(replay::ProgramPool &Pool) {
  replay::StoppedLaunch Launch = First;
  LaunchJudge *Shown = &Judges.front();
  if (!Launch.ChangedBytes && Options.Card && Launches[0].Number > 1) {
    Launches.push_back({.Command = Launches[0].Command, .Share = 0});
    Shown = &addJudge(Pool, Launches.back());
    if (Error E = Shown->start().moveInto(Launch))
      return E;
    Launches.back().Size = Launch.Size;
  }
  if (Launch.ChangedBytes)
    return Error::success();
  Expected<bool> Stores = Judges.front().rig().storesAnything();
  if (!Stores)
    return Stores.takeError();
  if (!*Stores)
    return createStringError(
        "this launch changes no memory, so there is nothing to check a "
        "candidate by\nnote: choose another with --launch");
  Warnings
      .warning({}, "this launch of '" + Kernel->Label +
                       "' stores what memory holds already, so a store that a "
                       "candidate leaves out goes unseen")
      .advise("choose another with --launch");
  return Error::success();
}

Error KernelTuner::prepare(replay::ProgramPool &Pool) {
  for (const WeightedLaunch &Each : Launches)
    addJudge(Pool, Each);
  // The program that stands at a launch keeps all others waiting, so what can
  // be compiled before it starts is.
  if (Options.Card) {
    if (Error E = Wanted.aimAt(Options.Card))
      return E;
    if (Error E = describe(Task.Seen.Sizes))
      return E;
    if (Error E = Wanted.compile())
      return E;
  }
  if (!Options.Card || Original.Code.Unreplayable.empty())
    if (Error E = Judges.front().start().moveInto(First))
      return E;
  if (!First.Symbol.empty() &&
      (!Options.Card || First.Size != Launches[0].Size)) {
    Launches[0].Size = First.Size;
    std::vector<Geometry> Seen = {First.Size};
    append_range(Seen, Task.Seen.Sizes);
    Candidates.reset();
    if (Error E = describe(Seen))
      return E;
  }

  if (!Original.Code.Unreplayable.empty())
    return createStringError("cannot replay '" + Kernel->Label +
                             "': " + Original.Code.Unreplayable);
  if (demangledSignature(Original.Code.Symbol) !=
      demangledSignature(First.Symbol))
    return createStringError("cannot tell '" + Kernel->Label +
                             "' from the other instantiations in its file");
  // The original's hash depends on this.
  if ((Kernel->HasDerivedLaunch = First.WasQueried))
    Original = Candidates->compile({}, HUGE_VAL);
  if (Original.Status != Outcome::Built)
    return createStringError(Original.Reason);
  Wanted.warnOfEvidence();
  return makeResultsVisible(Pool);
}

Expected<std::vector<Rival>> KernelTuner::gatherRivals() {
  // Flags compete under the same budget as the directives.
  Candidate Capped;
  if (!Kernel->fitsBudget(Original.Code.Registers))
    Capped.Limit.MaxRegs = *Kernel->MaxRegisters;
  const Words &Flags = Options.RivalFlags;
  std::vector<Rival> Rivals(Flags.size());
  forEachInParallel(Rivals.size(), Options.Asked.Project.Jobs, [&](size_t I) {
    Rivals[I] = {Flags[I], Candidates->compileWithFlags(
                               Capped, splitShellCommand(Flags[I]), HUGE_VAL)};
  });
  for (StringRef Word : Options.RivalCubins) {
    auto [Label, File] = Word.split('=');
    Expected<Trial> Entry =
        Candidates->adopt((File.empty() ? Label : File).str());
    if (!Entry)
      return Entry.takeError();
    Rivals.push_back({Label.str(), std::move(*Entry)});
  }
  return Rivals;
}

/// Four builds race on each launch. Where the program sizes its launches, it is
/// run again for two of them.
double KernelTuner::raceSeconds() {
  double Seconds = 0;
  for (const WeightedLaunch &Each : Launches) {
    const double Once = Each.Milliseconds / 1000;
    Seconds += 0.3 + std::min(50 * Once, 5 + 25 * Once) +
               (First.WasQueried ? 2 * Judges.front().rig().startSeconds() : 0);
  }
  return Seconds;
}

std::string KernelTuner::conditions() const {
  std::set<std::string> Runs;
  for (const WeightedLaunch &Each : Launches)
    Runs.insert(Each.Command + '\n' + Each.Size.encode() + '\n' +
                (Options.Card ? "" : utostr(Each.Number)));
  return formatv("measured\n{0}\n{1}\n{2}\n{3}\n{4:E17}\n{5}\n{6}",
                 absolutePath("."), First.GpuName, Original.Code.CodeHash,
                 Kernel->fitsBudget(Original.Code.Registers), Options.Tolerance,
                 Kernel->Label, join(Runs, "\n"));
}

Error KernelTuner::search(Schedule::Seat &Seat, const Reporter &OnProgress) {
  const Deadline &Time = Options.Time;
  Seat.expect(promiseOf(Task.Seen.Share, Original.Code.Registers,
                        Original.Code.usesLocalMemory()),
              Candidates->wholeSeconds(), raceSeconds());
  Rules = {Kernel->Card, Original.Code, Options.Tolerance, Wanted.vouches(),
           [&] { return Time.secondsLeft() - Seat.afterExploring(); }};
  std::vector<Judge *> ByLaunch;
  append_range(ByLaunch, make_pointer_range(Judges));
  Weighted.emplace(Launches, ByLaunch, Original,
                   !Kernel->fitsBudget(Original.Code.Registers));
  Measured.emplace(*Weighted, Options.Asked.Project.Rewriting.Cache,
                   conditions());
  Expected<std::vector<Rival>> Rivals = gatherRivals();
  if (!Rivals)
    return Rivals.takeError();

  SeatedCompiler Builder(*Candidates, Seat);
  SearchDriver Driver{*Kernel, Original, Builder, Options.Asked.Project.Jobs};
  Driver.OnProgress = [&](unsigned Tried, double) { OnProgress(Tried, 1); };
  std::optional<Verdict> Suggestion;
  NoPause Half(std::isinf(Time.secondsLeft())
                   ? 0
                   : (Time.secondsLeft() + Seat.afterExploring()) / 2);
  Driver.Pace = &Half;
  if (Options.WithSuggest)
    if (Error E = Driver.suggest(Time).moveInto(Suggestion))
      return E;
  Driver.OnProgress = OnProgress;
  Driver.Pace = &Seat;
  return Driver
      .tune(*Measured, Time, std::move(*Rivals),
            Suggestion ? &*Suggestion : nullptr)
      .moveInto(Result);
}

Error KernelTuner::run(replay::ProgramPool &Pool, Schedule::Seat &Seat,
                       const Reporter &OnProgress) {
  Error Fault = prepare(Pool);
  if (!Fault)
    Fault = search(Seat, OnProgress);
  if (!Fault)
    Fault = refuseUntimedCopy();
  if (!Fault)
    for (const LaunchJudge &Each : Judges)
      Each.addWarnings(Kernel->Label, Warnings);
  Judges.clear();
  return Fault;
}

} // namespace regopt::tune
