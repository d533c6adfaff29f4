#include "Tune/LaunchJudge.h"

#include "Support/Interrupt.h"

using namespace llvm;
using namespace regopt::search;

namespace regopt::tune {

Expected<replay::StoppedLaunch> LaunchJudge::start() {
  if (!Launch)
    if (Error E = Replay.start().moveInto(Launch))
      return E;
  return *Launch;
}

Error LaunchJudge::judge(ArrayRef<Trial *> Trials, Care Effort) {
  if (!Referee) {
    Expected<replay::StoppedLaunch> Own = start();
    if (!Own && pendingInterrupt()) {
      consumeError(Own.takeError());
      return Error::success();
    }
    if (!Own)
      return Own.takeError();
    if (Own->WasQueried)
      Derived.emplace(
          *Rules.Card, Rules.Original, ChosenLaunch{Own->Size, Own->Arguments},
          [this](const Binary &Code) { return Replay.launchFor(Code); },
          Rules.Tolerance ? nullptr : &Rules.SizeMatters);
    Referee.emplace(Replay, Rules.Original, Rules.Tolerance, Rules.IsVouchedFor,
                    Derived ? &*Derived : nullptr);
    Referee->SecondsLeft = Rules.SecondsLeft;
  }
  return Referee->judge(Trials, Effort);
}

void LaunchJudge::addWarnings(StringRef Label, Diagnostics &Warnings) const {
  if (!Replay.probeFailure().empty())
    Warnings
        .warning({}, "what '" + Label +
                         "' stores where could not be found, so all of it was "
                         "compared bit for bit")
        .advise("a build that notes each store failed: " +
                Replay.probeFailure());
  if (Referee && !Referee->allowances().empty())
    Warnings.warning({}, "'" + Label +
                             "' differs from its own rerun, as with atomics; " +
                             Referee->allowances());
}

} // namespace regopt::tune
