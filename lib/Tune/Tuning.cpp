#include "Tune/Tuning.h"

#include "Search/Ordering.h"
#include "Support/Interrupt.h"
#include "Support/Parallel.h"
#include "Tune/RebuildCode.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace regopt::search;

namespace regopt::tune {

Tuning::Tuning(ArrayRef<Assignment> Tasks, ArrayRef<profile::Profile> Inputs,
               const TuneOptions &Options)
    : Inputs(Inputs), Options(Options) {
  for (const Assignment &Task : Tasks)
    Kernels.push_back({Task, nullptr, Task.WhyNot});
}

static Patch patchOf(ArrayRef<const KernelOutcome *> Parts) {
  std::vector<Finding> Findings;
  for (const KernelOutcome *Each : Parts)
    Findings.push_back(Each->Tuner->finding());
  return Patch(Findings);
}

std::vector<KernelOutcome *> Tuning::parts() {
  std::vector<KernelOutcome *> Parts;
  for (KernelOutcome &Each : Kernels)
    if (Each.isInPatch())
      Parts.push_back(&Each);
  return Parts;
}

Patch Tuning::patch() const {
  std::vector<const KernelOutcome *> Parts;
  for (const KernelOutcome &Each : Kernels)
    if (Each.isInPatch())
      Parts.push_back(&Each);
  return patchOf(Parts);
}

static bool shareCompile(const Assignment &A, const Assignment &B) {
  return A.File->Build.realFile() == B.File->Build.realFile();
}

static bool shareFile(const KernelOutcome &A, const KernelOutcome &B) {
  const FileContents &Theirs = B.Tuner->compiler().sources();
  return shareCompile(A.Task, B.Task) ||
         any_of(A.Tuner->compiler().sources(),
                [&](const auto &Own) { return Theirs.contains(Own.first); });
}

/// Whether the kernel's machine code can be read from the program's files.
static bool showsItsCode(const KernelTuner &Tuner,
                         ArrayRef<profile::Profile> Inputs) {
  return Tuner.isVouchedFor() && any_of(Inputs, [&](const auto &Input) {
           return any_of(Input.Binaries, [&](const std::string &File) {
             return namesKernel(File, Tuner.firstLaunch().Symbol);
           });
         });
}

/// Winners that were found apart may not keep their code together. The least
/// valuable that is involved goes, until they do. A proof can check that as it
/// builds, which saves a compile.
void Tuning::dropConflicts() {
  const Deadline Latest = lastMomentOf(Options.Time);
  for (bool HasDropped = true; HasDropped && !pendingInterrupt();) {
    const std::vector<KernelOutcome *> Parts = parts();
    std::vector<std::vector<const KernelOutcome *>> Near(Parts.size());
    Words Faults(Parts.size());
    forEachInParallel(Parts.size(), Options.Asked.Project.Jobs, [&](size_t I) {
      for (const KernelOutcome *Other : Parts)
        if (shareFile(*Parts[I], *Other))
          Near[I].push_back(Other);
      if (Near[I].size() == 1)
        return;
      KernelTuner &Own = *Parts[I]->Tuner;
      const Patch Merged = patchOf(Near[I]);
      if (Merged.sources() != patchOf(to_vector(reverse(Near[I]))).sources()) {
        Faults[I] = "a source changed during the search";
      } else if (!Parts[I]->MustMatch) {
        Options.Shown.step("compiling the winners together");
        Faults[I] = toString(Own.compiler().checkTogether(
            Merged.sources(), Merged.files(), *Own.finding().Result.Winner,
            Latest.timeout()));
      }
    });
    const auto Faulty = find_if(Faults, [](auto &Why) { return !Why.empty(); });
    if ((HasDropped = Faulty != Faults.end()))
      (*find(Parts, Near[Faulty - Faults.begin()].back()))->WhyDropped =
          "it does not go with the other kernels' directives: " + *Faulty;
  }
}

void Tuning::search() {
  std::vector<KernelOutcome *> Open;
  for (KernelOutcome &Each : Kernels)
    if (Each.Task.File)
      Open.push_back(&Each);
  auto Promise = [](const KernelOutcome *Each) {
    return promiseOf(Each->Task.Seen.Share, Each->Task.Seen.Registers, false);
  };
  sortByFalling(Open, Promise);
  const bool MayMerge = any_of(Open, [&](const KernelOutcome *A) {
    return any_of(Open, [&](const KernelOutcome *B) {
      return A != B && shareCompile(A->Task, B->Task);
    });
  });

  replay::ProgramPool Pool;
  Schedule Plan(to_vector(map_range(Open, Promise)), Options.Asked.Project.Jobs,
                Options.Time, [&](double CompileSeconds, bool InHaste) {
                  if (Options.BuildCommand.empty())
                    return MayMerge ? CompileSeconds : 0;
                  // A build also compiles the host's code, and links. The first
                  // may have had far more to do than later ones will.
                  const double BuildSeconds =
                      std::clamp(Options.BuildSeconds, 1.5 * CompileSeconds + 2,
                                 4 * CompileSeconds + 2);
                  return secondsToProve(Inputs, BuildSeconds, Options.InPlace,
                                        InHaste);
                });
  Options.Shown.step(Open.size() == 1
                         ? "tuning " + Open[0]->Task.Label
                         : "tuning " + utostr(Open.size()) + " kernels");
  std::mutex Reporting;
  std::vector<std::pair<unsigned, double>> States(Open.size(), {0, 1});
  auto Report = [&](size_t I, unsigned Tried, double Speed) {
    const std::scoped_lock Held(Reporting);
    States[I] = {Tried, Speed};
    Words Speeds;
    for (double Each : make_second_range(States))
      Speeds.push_back(formatv("{0:F2}x", Each));
    Options.Shown.detail(formatv("{0} tried, best {1}",
                                 sum_of(make_first_range(States)),
                                 join(Speeds, " ")));
  };

  std::vector<std::jthread> Threads;
  for (size_t I = 0; I < Open.size(); ++I)
    Threads.emplace_back([&, I] {
      KernelOutcome &Each = *Open[I];
      if (Plan.seat(I).begin()) {
        Each.Tuner = std::make_unique<KernelTuner>(Each.Task, Options);
        Each.WhyNot = toString(
            Each.Tuner->run(Pool, Plan.seat(I), std::bind_front(Report, I)));
      } else {
        Each.WhyNot = "no time was left for it";
      }
      if (Each.WhyNot.empty())
        Plan.seat(I).leave();
      else
        Plan.seat(I).giveUp();
    });
  Threads.clear();
  WasInterrupted = Plan.wasInterrupted();
  RanOutOfTime = any_of(Open, [](auto *Each) { return !Each->Tuner; });
}

Error Tuning::prove() {
  const std::vector<KernelOutcome *> All = parts();
  if (All.empty())
    return Error::success();
  std::vector<PatchPart> Parts;
  for (const KernelOutcome *Each : All) {
    const auto &[Kernel, Candidates, Result] = Each->Tuner->finding();
    Parts.push_back({Kernel.Label, Each->Tuner->firstLaunch().Symbol,
                     Result.Winner->Code.File, Result.Winner->Code.Symbol,
                     !Kernel.fitsBudget(Result.Original.Code.Registers),
                     Each->MustMatch, Result.Winner->Code.BlockThreads});
  }
  const Patch Whole = patch();
  if (Error E = Whole.checkCurrent())
    return E;
  auto Patched = [&](ArrayRef<size_t> Kept) {
    return patchOf(map_to_vector(Kept,
                                 [&](size_t I) -> const KernelOutcome * {
                                   return All[I];
                                 }))
        .files();
  };
  if (Error E = tune::prove({Options.BuildCommand, Options.Cupti, Inputs, Parts,
                             Whole.sources(), Patched, Options.InPlace,
                             Options.Time, Options.Shown})
                    .moveInto(Proven))
    return E;
  for (auto [Each, Why] : zip(All, Proven->WhyDropped))
    Each->WhyDropped = Why;
  return Error::success();
}

bool Tuning::wasCutShort() const {
  return WasInterrupted || RanOutOfTime ||
         any_of(Kernels, [](const KernelOutcome &Each) {
           return Each.hasVerdict() && Each.Tuner->finding().Result.WasCutShort;
         });
}

Error Tuning::run() {
  const DeferInterrupts Deferral;
  search();
  const bool Proves = !Options.BuildCommand.empty() && !WasInterrupted;
  for (KernelOutcome *Each : parts())
    Each->MustMatch = Proves && showsItsCode(*Each->Tuner, Inputs);
  dropConflicts();
  if (pendingInterrupt())
    return createStringError("interrupted");
  if (Error E = Proves ? prove() : Error::success()) {
    if (pendingInterrupt())
      return E;
    WhyUnproven = toString(std::move(E));
  }
  if (!wasCutShort() && WhyUnproven.empty() &&
      !(Proven && Proven->LacksTunedCode))
    for (const KernelOutcome &Each : Kernels)
      if (Each.hasVerdict())
        Each.Tuner->journal().close();
  return Error::success();
}

} // namespace regopt::tune
