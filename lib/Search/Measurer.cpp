#include "Search/Measurer.h"

#include "Search/Statistics.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/ScopeExit.h"

#include <cmath>

using namespace llvm;

namespace regopt::search {

constexpr size_t FewestTurns = 3;

Error Measurer::learnVariation(unsigned Reruns) {
  while (Reruns--) {
    Expected<Run> Result = Launch.check(nullptr, Tolerance);
    if (!Result)
      return Result.takeError();
    if (Result->Status == Outcome::Built)
      return Error::success();
    if (Result->Status == Outcome::Differs)
      return createStringError(
          "no candidate can be checked, since the program's own kernel gives "
          "another result each time: " +
          Result->Reason +
          "\nnote: tune can allow for rounding in floats and doubles, and for "
          "the order of a queue that atomicAdd fills; 'regopt suggest' needs "
          "no comparison");
    if (Result->Status != Outcome::Ok)
      return createStringError("the program's own kernel fails when its launch "
                               "is repeated: " +
                               Result->Reason);
    KnowsVariation = true;
    LastRerun = std::move(*Result);
  }
  return Error::success();
}

/// When the program starts again, what was learnt of it is lost.
void Measurer::noticeEnd() { KnowsVariation &= Launch.isRunning(); }

void Measurer::record(Trial &Each, const Run &Result) {
  Each.Status = Result.Status;
  Each.Reason = Result.Reason;
  noticeEnd();
}

Error Measurer::verify(Trial &Each) {
  if (!KnowsVariation)
    if (Error E = learnVariation(3))
      return E;
  const double Allowed =
      IsVouchedFor || Each.Code.File != Original.File ? Tolerance : 0;
  Expected<Run> Result = Launch.check(&Each.Code, Allowed);
  // The first reruns may have agreed by chance. Where the program's very code
  // differs, they have.
  const bool IsOwn = IsVouchedFor && Each.Code.File == Original.File;
  for (unsigned Tries = IsOwn ? 10 : 1;
       Tries && Result && Result->Status == Outcome::Differs &&
       Launch.isRunning();
       --Tries) {
    const unsigned Before = LastRerun.Lessons;
    if (Error E = learnVariation(1))
      return E;
    if (IsOwn || LastRerun.Lessons != Before)
      Result = Launch.check(&Each.Code, Allowed);
  }
  if (!Result)
    return Result.takeError();
  record(Each, *Result);
  return Error::success();
}

/// Whether the original has been timed often enough. A slow kernel gets fewer
/// turns, since its times scatter less.
static bool isEnough(ArrayRef<double> Samples, Care Effort) {
  const bool IsQuick = Effort == Care::Quick;
  const size_t Usual = IsQuick ? 3 : 9, Most = IsQuick ? 11 : 51;
  const double Milliseconds = sum_of(Samples), Wanted = IsQuick ? 10 : 50;
  return Samples.size() >= Most ||
         (Samples.size() >= Usual && Milliseconds >= Wanted) ||
         (Samples.size() >= FewestTurns && Milliseconds >= 20 * Wanted);
}

/// Times them in turns, so that a drift of the clocks touches all alike. False
/// when the user interrupts.
Expected<bool> Measurer::takeTurns(MutableArrayRef<Lane> Lanes, Care Effort) {
  constexpr double HopelessRatio = 1.25;
  Lane &Pacer = Lanes.front();
  double Fastest = HUGE_VAL;
  // Turn 0 warms up. For a quick look, the check has done that.
  for (size_t Turn = Effort == Care::Quick;
       Pacer.Runner->isOk() && !isEnough(Pacer.Samples, Effort); ++Turn)
    for (size_t I = 0; I < Lanes.size(); ++I) {
      Lane &Each = Lanes[(I + Turn) % Lanes.size()];
      const bool IsHopeless =
          Effort == Care::Quick && &Each != &Pacer &&
          Each.Samples.size() >= 2 &&
          *min_element(Each.Samples) > Fastest * HopelessRatio;
      if (!Each.Runner->isOk() || IsHopeless)
        continue;
      Expected<Run> Result = Launch.time(Each.Runner->Code);
      if (!Result)
        return Result.takeError();
      if (Result->Status == Outcome::Built)
        return false;
      record(*Each.Runner, *Result);
      if (Turn > 0)
        Each.Samples.push_back(Result->Milliseconds);
      if (Each.Runner->isOk() && &Each != &Pacer)
        Fastest = std::min(Fastest, Result->Milliseconds);
    }
  return true;
}

/// The original runs along, and ties this batch to the others.
Error Measurer::race(ArrayRef<Trial *> Trials, Care Effort) {
  Trial Pacer{{}, Original, Outcome::Ok};
  std::vector<Lane> Lanes = {{&Pacer}};
  for (Trial *Each : Trials)
    if (Each->isOk() &&
        (Each->Code.CodeHash != Original.CodeHash || Each->Code.OtherLaunch))
      Lanes.push_back({Each});
  Expected<bool> IsComplete = takeTurns(Lanes, Effort);
  if (!IsComplete)
    return IsComplete.takeError();
  if (!Pacer.isOk())
    return createStringError("the kernel as written fails when it is timed: " +
                             Pacer.Reason);
  if (!*IsComplete) {
    for (Trial *Each : Trials)
      if (Each->isOk() && Each->Cost == 0)
        Each->Status = Outcome::Built;
    return Error::success();
  }

  const double Pace = summarise(Lanes[0].Samples).Median;
  if (Reference == 0 || Effort == Care::Final)
    Reference = Pace;
  const double Scale = Pace > 0 ? Reference / Pace : 1;
  for (Trial *Each : Trials) {
    if (!Each->isOk())
      continue;
    auto Own = find_if(Lanes, [&](Lane &L) { return L.Runner == Each; });
    Timing Result = summarise((Own == Lanes.end() ? Lanes[0] : *Own).Samples);
    Each->Cost = Result.Median * Scale;
    Each->Noise = Result.Noise * Scale;
  }
  return Error::success();
}

Error Measurer::judge(ArrayRef<Trial *> Trials, Care Effort) {
  Launch.reserve();
  scope_exit Release([&] { Launch.release(); });
  // What the race of those checked so far will take.
  double Owed = 0;
  for (Trial *Each : Trials) {
    if (Effort == Care::Quick && Reference && SecondsLeft() <= Owed)
      break;
    if (Derived && !Derived->assign(*Each, Effort))
      return Error::success();
    noticeEnd();
    const Outcome Before = Each->Status;
    if (Derived && (Before > Outcome::Ok || !Derived->admits(*Each)))
      continue;
    if (Error E = verify(*Each))
      return E;
    Owed += FewestTurns * Reference / 1000;
    if (Derived)
      Derived->learn(*Each);
    if (Each->Status == Outcome::Built)
      Each->Status = Before;
    if (Each->Code.File == Original.File && Each->Status > Outcome::Ok)
      return createStringError(
          "the kernel as compiled from this source does not do what the "
          "program's does (" +
          Each->Reason +
          "); build the program from this source, with these flags");
  }
  if (Derived)
    for (Trial *Each : Trials)
      Derived->suitsAllInputs(*Each);
  if (none_of(Trials, std::mem_fn(&Trial::isOk)))
    return Error::success();
  // The first figure is the one that all others are scaled to.
  return race(Trials, Reference == 0 ? Care::Close : Effort);
}

} // namespace regopt::search
