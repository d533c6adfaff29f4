#include "Tune/Rebuild.h"

#include "Binary/Symbols.h"
#include "Tune/RebuildBinaries.h"
#include "Tune/RebuildCode.h"
#include "Tune/RebuildSources.h"
#include "Tune/RebuildTurns.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regopt::tune {
namespace {

/// Indices of parts, in order.
using Selection = SmallVector<size_t>;

/// Where a function gives a string, that is how a build or a run failed, or
/// empty. An error ends the proof.
class Prover {
public:
  explicit Prover(const RebuildSpec &Spec)
      : Spec(Spec), Sources(Spec.Sources, Spec.ClockTick), Runner(Spec),
        Kept(to_vector(seq(Spec.Parts.size()))) {
    Result.WhyDropped.resize(Spec.Parts.size());
  }

  Expected<Proof> run();

private:
  Error keepOriginal();
  Error settle();
  Error goBack();

  Expected<std::string> build(const Selection &Parts);
  Expected<std::string> tryOut(const Selection &Parts);
  Error isolate(const std::string &Fault);
  Error sift(ArrayRef<size_t> Group, const std::string &Fault, Selection &Good);
  Error dropMissing();
  Expected<std::string> measure();
  Expected<std::string> takeTurns(unsigned From, const TurnPlan &Plan);
  Expected<std::string> runOneAfterTheOther(const TurnPlan &Plan);
  bool ranOriginal() const;

  void drop(size_t Part, const Twine &Why) {
    Result.WhyDropped[Part] = Why.str();
    erase(Kept, Part);
  }
  std::vector<TunedKernel> tunedKernels() const;
  double secondsToRun() const {
    return Spec.Time.secondsLeft() - (Spec.InPlace ? 0 : BuildSeconds);
  }

  const RebuildSpec &Spec;
  PatchedSources Sources;
  SwappedBinaries Binaries;
  InputRunner Runner;
  Selection Kept;
  /// For each part.
  std::vector<BuiltKernel> Originals;
  std::set<std::string> OriginalFiles;
  bool CanSwap = true, HasBuilt = false, HasFitted = false;
  bool HadTunedCode = false, FailsAnyway = false;
  /// What the last build had, if it succeeded.
  std::optional<Selection> Built;
  double BuildSeconds = 0;
  Proof Result;
};

BuiltKernel kernelIn(ArrayRef<profile::Profile> Runs, const PatchPart &Part) {
  const std::string Signature = demangledSignature(Part.Symbol);
  BuiltKernel Found{Part.Symbol};
  for (const profile::Profile &Run : Runs)
    for (const profile::KernelTime &Kernel : Run.Kernels)
      if (demangledSignature(Kernel.Symbol) == Signature) {
        // Of two static kernels with one name, it is the one that was tuned.
        if (Found.Figures.empty() || Kernel.Symbol == Part.Symbol)
          Found.Symbol = Kernel.Symbol;
        Found.Figures.emplace(Kernel.Registers, Kernel.StaticSharedBytes);
        for (const profile::LaunchGroup &Group : Kernel.Groups)
          Found.Blocks.insert(Group.Size.threads());
      }
  return Found;
}

std::set<std::string> filesOf(ArrayRef<profile::Profile> Runs) {
  std::set<std::string> All;
  for (const profile::Profile &Run : Runs)
    for (const std::string &File : Run.Binaries)
      All.insert(realPath(File));
  return All;
}

std::string likelyCause(Presence Found, const PatchPart &Part) {
  if (Found != Presence::Other)
    return "the build has to go through regopt, as with "
           "-DCMAKE_CUDA_COMPILER_LAUNCHER=regopt or NVCC='regopt nvcc'; see "
           "docs/builds.md";
  if (Part.MustMatch)
    return "the kernel has other code; either the patch's other parts "
           "change it, or the build lacks the flags that tune was given";
  return "the kernel has other code; the build has to go through "
         "regopt, with the flags that tune was given";
}

Error failsAnyway(const std::string &Fault) {
  return createStringError("even without the patch, " + Fault);
}

std::vector<TunedKernel> Prover::tunedKernels() const {
  std::vector<TunedKernel> All;
  for (size_t Part : Kept)
    All.push_back({demangledSignature(Spec.Parts[Part].Symbol),
                   Spec.Parts[Part].IsDemanded});
  return All;
}

Error Prover::keepOriginal() {
  Spec.Shown.step("keeping a copy of the program");
  OriginalFiles = filesOf(Spec.Inputs);
  for (const PatchPart &Part : Spec.Parts) {
    BuiltKernel &Kernel = Originals.emplace_back(kernelIn(Spec.Inputs, Part));
    for (const std::string &File : OriginalFiles) {
      if (!namesKernel(File, Kernel.Symbol))
        continue;
      if (Error E = Binaries.add(File))
        return E;
      Kernel.Files.push_back(Binaries.originalOf(File));
    }
    CanSwap &= !Kernel.Files.empty();
  }
  return Error::success();
}

Expected<std::string> Prover::build(const Selection &Parts) {
  if (Built == Parts)
    return "";
  if (pendingInterrupt())
    return createStringError("interrupted");
  Spec.Shown.step(Parts.empty() ? "building without the patch"
                  : Parts.size() == Spec.Parts.size()
                      ? "building with the patch"
                      : formatv("building with {0} of the patch's {1} parts",
                                Parts.size(), Spec.Parts.size())
                            .str());
  Built.reset();
  if (Error E =
          Sources.write(Parts.empty() ? FileContents() : Spec.Patched(Parts)))
    return E;
  HasBuilt = true;
  const double Start = Spec.Time.elapsed();
  Expected<std::string> Fault = runCommand(Spec.BuildCommand, 0, &Spec.Shown);
  BuildSeconds = Spec.Time.elapsed() - Start;
  if (Fault && Fault->empty())
    Built = Parts;
  FailsAnyway = Parts.empty() && !Built;
  return Fault;
}

Expected<std::string> Prover::tryOut(const Selection &Parts) {
  if (Expected<std::string> Fault = build(Parts); !Fault || !Fault->empty())
    return Fault;
  if (!std::exchange(HasFitted, true)) {
    Runner.fitInto(secondsToRun());
    if (Binaries.areOriginal())
      Runner.allowBuilds();
  }
  Spec.Shown.step("running the rebuilt program");
  return Runner.start();
}

/// Group fails when it is added to Good. Moves those of it that work there.
Error Prover::sift(ArrayRef<size_t> Group, const std::string &Fault,
                   Selection &Good) {
  if (Group.size() == 1 || secondsToRun() < BuildSeconds) {
    for (size_t Part : Group)
      drop(Part,
           (Group.size() == 1 ? "with it, " : "with it and other parts, ") +
               Fault);
    return Error::success();
  }
  const ArrayRef<size_t> Front = Group.take_front(Group.size() / 2);
  for (ArrayRef<size_t> Half : {Front, Group.drop_front(Front.size())}) {
    Selection Tried = Good;
    append_range(Tried, Half);
    const bool IsKnown = Tried.size() >= Group.size() &&
                         ArrayRef(Tried).take_back(Group.size()) == Group;
    Expected<std::string> Own = IsKnown ? Fault : tryOut(Tried);
    if (!Own)
      return Own.takeError();
    if (Own->empty())
      Good = Tried;
    else if (Error E = sift(Half, *Own, Good))
      return E;
  }
  return Error::success();
}

/// Drops the parts that make the build or an input fail.
Error Prover::isolate(const std::string &Fault) {
  const bool BuildFailed = !Built;
  Selection Good;
  if (Error E = sift(Selection(Kept), Fault, Good))
    return E;
  if (!Good.empty())
    return Error::success();
  Expected<std::string> Own = BuildFailed ? build({}) : tryOut({});
  if (!Own)
    return Own.takeError();
  return Own->empty() ? Error::success() : failsAnyway(*Own);
}

/// Drops the parts whose code the rebuilt program does not have.
Error Prover::dropMissing() {
  const std::set<std::string> Files = filesOf(Runner.firstProfiles());
  for (size_t Part : Selection(Kept)) {
    BuiltKernel Kernel = kernelIn(Runner.firstProfiles(), Spec.Parts[Part]);
    for (const std::string &File : Files) {
      const bool IsKept = !Binaries.originalOf(File).empty();
      if ((IsKept || !OriginalFiles.contains(File)) &&
          namesKernel(File, Kernel.Symbol)) {
        Kernel.Files.push_back(File);
        CanSwap &= IsKept;
      }
    }
    Expected<Presence> Found =
        presenceOf(Spec.Parts[Part], Originals[Part], Kernel);
    if (!Found)
      return Found.takeError();
    HadTunedCode |= *Found == Presence::Tuned;
    if (*Found == Presence::Tuned)
      continue;
    const bool IsUntouched =
        !Kernel.Files.empty() && Binaries.areOriginal() && CanSwap;
    drop(Part, "the rebuilt program does not contain the tuned code\nnote: " +
                   (IsUntouched
                        ? "'" + Spec.BuildCommand + "' did not change '" +
                              displayPath(Kernel.Files.front()) +
                              "'; it has to build, and install, what --run runs"
                        : likelyCause(*Found, Spec.Parts[Part])));
  }
  Result.LacksTunedCode = !HadTunedCode;
  return Error::success();
}

bool Prover::ranOriginal() const {
  for (const TunedKernel &Kernel : tunedKernels())
    for (const InputRuns &Input : Runner.inputs()) {
      const KernelRuns &Run = Input.Before.Profiled.back();
      if (Run.contains(Kernel.Signature) &&
          Input.Reference.contains(Kernel.Signature) &&
          !std::ranges::includes(Input.Reference.at(Kernel.Signature).Figures,
                                 Run.at(Kernel.Signature).Figures))
        return false;
    }
  return !Binaries.wereWritten();
}

/// It ends early, and clears CanSwap, if a swap does not bring back the
/// original.
Expected<std::string> Prover::takeTurns(unsigned From, const TurnPlan &Plan) {
  for (unsigned Turn = From; Turn <= Plan.Turns; ++Turn) {
    if (Turn > FewestTurns && secondsToRun() < Plan.SecondsEach)
      break;
    Spec.Shown.step(formatv("timing the program, turn {0}", Turn));
    // Each goes first in every other turn, so that a drift touches both alike.
    for (bool Original : {Turn % 2 == 0, Turn % 2 == 1}) {
      if (Error E = Binaries.show(Original))
        return E;
      Expected<std::string> Fault = Runner.catchUp(Original, Turn, Plan);
      if (!Fault || (!Original && !Fault->empty()))
        return Fault;
      // The original may not work with the other files of the new build.
      CanSwap = !Original || (Fault->empty() && ranOriginal());
      if (!CanSwap)
        return "";
    }
  }
  return "";
}

Expected<std::string> Prover::runOneAfterTheOther(const TurnPlan &Plan) {
  Spec.Shown.step("timing the rebuilt program");
  Expected<std::string> Fault =
      Runner.catchUp(/*Original=*/false, Plan.Turns, Plan);
  if (!Fault || !Fault->empty())
    return Fault;
  Fault = build({});
  if (Fault && Fault->empty()) {
    Spec.Shown.step("timing the original program");
    Runner.forget(/*Original=*/true);
    Fault = Runner.catchUp(/*Original=*/true, Plan.Turns, Plan);
  }
  if (Fault && !Fault->empty())
    return failsAnyway(*Fault);
  return Fault;
}

Expected<std::string> Prover::measure() {
  CanSwap = CanSwap && Binaries.startSwapping();
  Expected<std::string> Fault = [&]() -> Expected<std::string> {
    if (!CanSwap)
      return "";
    TurnPlan Plan = Runner.plan(secondsToRun());
    Expected<std::string> Fault = takeTurns(1, Plan);
    if (!Fault || !Fault->empty() || !CanSwap ||
        all_of(judge(Runner.inputs(), tunedKernels(), /*BlameAll=*/false),
               std::mem_fn(&std::string::empty)))
      return Fault;
    // A few more turns cost less than a part that noise has dropped.
    const unsigned Done = Runner.inputs().front().After.Profiled.size();
    Plan.Turns = std::min(2 * Done, MostTurns);
    if (secondsToRun() <
        BuildSeconds + (Plan.Turns - Done + FewestTurns) * Plan.SecondsEach)
      return "";
    return takeTurns(Done + 1, Plan);
  }();
  if (Error E = Binaries.stopSwapping())
    return joinErrors(Fault.takeError(), std::move(E));
  Result.IsInTurns = CanSwap;
  if (!Fault || CanSwap)
    return Fault;
  const double Builds = (Spec.InPlace ? 2 : 0) * BuildSeconds;
  return runOneAfterTheOther(Runner.plan(secondsToRun() - Builds));
}

/// Drops parts until the rest holds.
Error Prover::settle() {
  for (size_t Before = 0; !Kept.empty() && Kept.size() != Before;) {
    Before = Kept.size();
    Expected<std::string> Fault = tryOut(Kept);
    if (!Fault)
      return Fault.takeError();
    if (Error E = Fault->empty() ? dropMissing() : isolate(*Fault))
      return E;
    if (Kept.size() != Before)
      continue;

    Fault = measure();
    if (!Fault)
      return Fault.takeError();
    // What fails only at times cannot be traced to a part.
    const std::vector<std::string> Why =
        Fault->empty() ? judge(Runner.inputs(), tunedKernels(),
                               /*BlameAll=*/secondsToRun() < BuildSeconds)
                       : std::vector<std::string>(
                             Before, "in one run with the patch, " + *Fault);
    for (const auto &[Part, Reason] : zip(Selection(Kept), Why))
      if (!Reason.empty())
        drop(Part, Reason);
  }
  if (Kept.empty())
    return Error::success();
  for (const InputRuns &Input : Runner.inputs())
    Result.Inputs.push_back(proofOf(Input, tunedKernels()));
  if (!Spec.InPlace)
    return Error::success();
  Expected<std::string> Fault = build(Kept);
  if (!Fault)
    return Fault.takeError();
  return Fault->empty() ? Error::success() : createStringError(*Fault);
}

/// The sources go back first, since all that was built from the patch is then
/// out of date, whatever happens next.
Error Prover::goBack() {
  if (Built && Built->empty())
    return Error::success();
  Error Faults = Sources.restore();
  if (!HasBuilt)
    return Faults;
  std::string Trouble;
  if (!Faults && !pendingInterrupt() && !FailsAnyway) {
    Spec.Shown.step("building without the patch");
    Binaries.watch();
    Expected<std::string> Fault = runCommand(Spec.BuildCommand, 0, &Spec.Shown);
    Trouble = Fault ? *Fault : toString(Fault.takeError());
    // The build may leave it to the next run to compile the program.
    if (Trouble.empty())
      return joinErrors(std::move(Faults),
                        Binaries.putBack(/*KeepWritten=*/true));
    // It may have been stopped in the middle of a file.
    Faults = Sources.restore();
  }
  const std::string Stuck = toString(Binaries.putBack(/*KeepWritten=*/false));
  const bool IsBack = Stuck.empty() && CanSwap;
  Spec.Shown.step("");
  for (const std::string &Warning : {pendingInterrupt() ? "" : Trouble, Stuck})
    if (!Warning.empty())
      errs() << "regopt: warning: " << Warning << '\n';
  if (!Faults)
    errs() << "regopt: note: the sources " << (IsBack ? "and the program " : "")
           << "are as they were; the next build clears the patch from "
           << (IsBack ? "the other files that it makes\n" : "what it makes\n");
  return Faults;
}

Expected<Proof> Prover::run() {
  Error Faults = keepOriginal();
  if (!Faults)
    Faults = settle();
  if (!Faults && pendingInterrupt())
    Faults = createStringError("interrupted");
  if (!Faults && Spec.InPlace && !Kept.empty()) {
    Faults = Sources.keep();
    if (!Faults)
      return std::move(Result);
  }
  Error Left = goBack();
  // After Ctrl-C no error is printed, and the user has to learn of this one.
  if (Left && pendingInterrupt())
    errs() << "regopt: error: " << toStringWithoutConsuming(Left) << '\n';
  if (Error All = joinErrors(std::move(Faults), std::move(Left)))
    return All;
  return std::move(Result);
}

} // namespace

Expected<Proof> prove(const RebuildSpec &Spec) {
  Expected<Proof> Result = Prover(Spec).run();
  Spec.Shown.step("");
  return Result;
}

} // namespace regopt::tune
