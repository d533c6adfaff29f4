#include "Tune/RebuildTurns.h"

#include "Binary/Symbols.h"
#include "Profile/GpuLock.h"
#include "Support/Interrupt.h"
#include "Support/Process.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regopt::tune {

/// The share of the time that the first measurement takes. The rest is for
/// another, after a part is dropped.
constexpr double FirstShare = 0.7;
/// Past this, more turns than usual are not worth the wait.
constexpr double EnoughSeconds = 60;
/// Less would leave many programs no time to start.
constexpr double ShortestCut = 5;

static std::string tooLong(const std::string &Command, double Seconds) {
  return formatv("'{0}' does not end within {1:F0} s", Command, Seconds);
}

Expected<std::string> runCommand(const std::string &Command,
                                 double TimeoutSeconds, Progress *Shown) {
  ProcessSpec Shell{.Argv = {"/bin/sh", "-c", "exec >&2; " + Command},
                    .TimeoutSeconds = TimeoutSeconds};
  if (Shown)
    Shell.OnErrorLine = [&](StringRef Line) {
      Shown->detail(Line.trim().take_front(100));
    };
  Expected<ProcessResult> End = runProcess(Shell);
  if (!End)
    return End.takeError();
  if (pendingInterrupt())
    return createStringError("interrupted");
  if (End->Stopped)
    return tooLong(Command, TimeoutSeconds);
  if (End->succeeded())
    return "";
  return formatv("'{0}' failed with status {1}{2}", Command, End->Status,
                 profile::endOfOutput(*End));
}

double secondsToProve(ArrayRef<profile::Profile> Inputs, double BuildSeconds,
                      bool InPlace, bool InHaste) {
  // A longer input is cut short sooner than it takes the search's time.
  constexpr double LongRun = 15;
  double Turn = 0;
  for (const profile::Profile &Input : Inputs)
    Turn += 2 * std::min(Input.WallSeconds, LongRun);
  const double Profiled = UsualTurns * Turn;
  const double Turns =
      InHaste ? FewestTurns * Turn
              : std::max(Profiled, std::min(2 * Profiled / FirstShare,
                                            EnoughSeconds / 2));
  // Runs vary, and each build waits for the clock to tick.
  return 1.1 * Turns + (BuildSeconds + 1) * (InPlace ? 1 : 2);
}

InputRunner::InputRunner(const RebuildSpec &Spec) : Spec(Spec) {
  for (const profile::Profile &Input : Spec.Inputs)
    Inputs.push_back({Input.Command, kernelsOf(Input),
                      Input.WasCutShort ? Input.WallSeconds : 0});
}

double InputRunner::secondsOf(size_t Input) const {
  return Inputs[Input].CutSeconds > 0 ? Inputs[Input].CutSeconds
                                      : Spec.Inputs[Input].WallSeconds;
}

double InputRunner::patienceFor(size_t Input) const {
  return (MayBuild ? 600 : 30) + 3 * secondsOf(Input);
}

void InputRunner::fitInto(double Seconds) {
  auto Order = to_vector(seq(Inputs.size()));
  std::ranges::sort(Order, {}, [&](size_t I) { return secondsOf(I); });
  double Left = Seconds / (2 * FewestTurns);
  for (const auto &[Done, I] : enumerate(Order)) {
    const double Share = std::max(Left / (Order.size() - Done), ShortestCut);
    if (secondsOf(I) > Share)
      Inputs[I].CutSeconds = Share;
    Left -= secondsOf(I);
  }
}

TurnPlan InputRunner::plan(double Seconds) const {
  double Profiled = 0, Plain = 0;
  for (size_t I = 0; I < Inputs.size(); ++I) {
    Profiled += 2 * secondsOf(I);
    Plain += Inputs[I].CutSeconds > 0 ? 0 : 2 * secondsOf(I);
  }
  Seconds += Profiled / 2;
  TurnPlan Plan;
  Plan.HasPlainRuns = UsualTurns * (Profiled + Plain) <= FirstShare * Seconds;
  Plan.SecondsEach = Profiled + (Plan.HasPlainRuns ? Plain : 0);
  auto Fits = [&](unsigned Turns) {
    return Turns * Plan.SecondsEach <=
           (Turns <= UsualTurns
                ? Seconds
                : std::min(FirstShare * Seconds, EnoughSeconds));
  };
  while (Plan.Turns < MostTurns && Fits(Plan.Turns + 1))
    ++Plan.Turns;
  return Plan;
}

Expected<profile::Profile> InputRunner::record(size_t Input) {
  const InputRuns &Own = Inputs[Input];
  Spec.Shown.detail(Own.Command);
  return Spec.Record(Own.Command, Spec.Cupti,
                     Own.CutSeconds > 0 ? Own.CutSeconds : patienceFor(Input));
}

std::string InputRunner::add(size_t Input, Runs &Side,
                             const profile::Profile &Run) {
  if (Run.WasCutShort && Inputs[Input].CutSeconds == 0)
    return tooLong(Run.Command, Run.WallSeconds);
  Side.Profiled.push_back(kernelsOf(Run));
  Side.ProfiledSeconds.push_back(Run.WallSeconds);
  return Spec.Inputs[Input].Failure.empty() ? Run.Failure : "";
}

void InputRunner::forget(bool Original) {
  for (InputRuns &Input : Inputs)
    (Original ? Input.Before : Input.After) = {};
}

Expected<std::string> InputRunner::start() {
  forget(/*Original=*/true);
  forget(/*Original=*/false);
  First.clear();
  while (First.size() < Inputs.size()) {
    const size_t I = First.size();
    InputRuns &Input = Inputs[I];
    Expected<profile::Profile> Run = record(I);
    if (!Run)
      return Run.takeError();
    // A start that does not reach the tuned kernels shows nothing.
    const KernelRuns Seen = kernelsOf(*Run);
    const profile::Profile &Whole = Spec.Inputs[I];
    const double Longest = Whole.WasCutShort ? Whole.WallSeconds : 0;
    if (Run->WasCutShort && Input.CutSeconds != Longest &&
        any_of(Spec.Parts, [&](const PatchPart &Part) {
          const std::string Name = demangledSignature(Part.Symbol);
          return Input.Reference.contains(Name) && !Seen.contains(Name);
        })) {
      Input.CutSeconds *= 2;
      if (Input.CutSeconds >= Whole.WallSeconds)
        Input.CutSeconds = Longest;
      continue;
    }
    if (std::string Fault = add(I, Input.After, *Run); !Fault.empty())
      return Fault;
    First.push_back(std::move(*Run));
  }
  return "";
}

Expected<std::string> InputRunner::catchUp(bool Original, unsigned Turns,
                                           const TurnPlan &Plan) {
  for (const auto &[I, Input] : enumerate(Inputs)) {
    Runs &Side = Original ? Input.Before : Input.After;
    while (Side.Profiled.size() < Turns) {
      Expected<profile::Profile> Run = record(I);
      if (!Run)
        return Run.takeError();
      if (std::string Fault = add(I, Side, *Run); !Fault.empty())
        return Fault;
    }
    while (Plan.HasPlainRuns && Input.CutSeconds == 0 &&
           Side.PlainSeconds.size() < Turns) {
      Spec.Shown.detail(Input.Command);
      GpuLock Lock;
      Lock.holdAlone();
      const Deadline Watch;
      Expected<std::string> Fault = runCommand(Input.Command, patienceFor(I));
      if (!Fault || (!Fault->empty() && Spec.Inputs[I].Failure.empty()))
        return Fault;
      Side.PlainSeconds.push_back(Watch.elapsed());
    }
  }
  return "";
}

} // namespace regopt::tune
