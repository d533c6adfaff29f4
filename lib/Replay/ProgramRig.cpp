#include "Replay/ProgramRig.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using regopt::search::Outcome;
using regopt::search::Run;

namespace regopt::replay {

Expected<StoppedLaunch> ProgramRig::start() {
  const std::scoped_lock Turn(Pool.turn());
  Loaded.clear();
  const Deadline Watch;
  if (Error E = Pool.start(Spec, Running))
    return E;
  const StoppedLaunch &Now = Running->launch();
  if (!First) {
    First = Now;
    StartSeconds = Watch.elapsed();
  }
  if (Now.Symbol != First->Symbol || Now.Size != First->Size)
    return createStringError("'" + Spec.Command +
                             "' had to be run again, and "
                             "made another launch than before");
  return Now;
}

std::optional<search::ChosenLaunch>
ProgramRig::launchFor(const search::Binary &Code) {
  ProgramSpec Asking = Spec;
  Asking.Settings = {{StandInFileVariable, Code.File},
                     {StandInSymbolVariable, Code.Symbol},
                     {StandInForVariable, First->Symbol}};
  // Earlier launches run the program's own kernel at sizes not meant for it.
  Asking.TimeoutSeconds = 10 + 5 * StartSeconds;
  ProgramPool::Slot Asked;
  const scope_exit End([&] { Pool.end(Asked); });
  Error Fault = Pool.start(Asking, Asked);
  if (!Fault)
    return search::ChosenLaunch{Asked->launch().Size,
                                Asked->launch().Arguments};
  const std::string Why = toString(std::move(Fault));
  if (pendingInterrupt())
    return std::nullopt;
  return search::ChosenLaunch{.WhyNone = Why};
}

Expected<Message> ProgramRig::request(Message Request,
                                      const search::Binary *Code,
                                      double TimeoutSeconds) {
  if (!Running || Running->hasEnded())
    if (Error E = start().takeError())
      return E;
  Pool.noteUse(Running);

  Message Reply = {"ok", "0"};
  const Geometry Size = Code ? Code->OtherLaunch.value_or(First->Size)
                                   .inBlocksOf(Code->BlockThreads)
                             : First->Size;
  if (Code && Loaded.count({Code->File, Size}))
    Reply[1] = Loaded[{Code->File, Size}];
  else if (Code)
    Reply = Running->ask({"load", Code->File, Code->Symbol, Size.encode()},
                         HUGE_VAL);
  if (Reply[0] == "ok") {
    const Deadline Watch;
    if (Code)
      Loaded[{Code->File, Size}] = Reply.back();
    Request.insert(Request.begin() + 1, Reply.back());
    Reply = Running->ask(Request, TimeoutSeconds);
    if (!Code && !OwnSeconds)
      OwnSeconds = Watch.elapsed();
  }
  // Another launch may have written past the program's buffers, into the copy.
  if (!is_contained({"ok", "failed", "differs", "unsure"}, Reply[0]) ||
      (Reply[0] == "differs" && Size != First->Size))
    Pool.end(Running);
  return Reply;
}

double ProgramRig::patienceFor(const search::Binary *Code) const {
  return Code ? 3 + 40 * OwnSeconds : HUGE_VAL;
}

Expected<Message> ProgramRig::survey() {
  if (!Probe && ProbeFailure.empty())
    if (Error E = MakeProbe().moveInto(Probe))
      ProbeFailure = toString(std::move(E));
  if (ProbeFailure.empty()) {
    // It runs twice, with a call at each store, and may have a log to fetch.
    Expected<Message> Reply =
        request({"survey"}, &*Probe, 20 * patienceFor(&*Probe));
    if (!Reply || Reply->front() == "ok" || pendingInterrupt())
      return Reply;
    ProbeFailure = Reply->back();
  }
  // What Ctrl-C has cut short may be tried again.
  if (pendingInterrupt())
    return Message{"failed", std::exchange(ProbeFailure, "")};
  return request({"no-survey"}, nullptr, HUGE_VAL);
}

Expected<bool> ProgramRig::storesAnything() {
  const std::scoped_lock Turn(Pool.turn());
  // The check tells how long to wait for the probe.
  if (Error E = check(nullptr, 0).takeError())
    return E;
  Expected<Message> Reply = survey();
  if (!Reply)
    return Reply.takeError();
  return *Reply == Message{"ok", "1"};
}

/// Ctrl-C kills the program, which is no fault of the candidate's.
static Expected<Run> runFrom(Expected<Message> &Reply) {
  if (pendingInterrupt()) {
    consumeError(Reply.takeError());
    return Run{Outcome::Built};
  }
  if (!Reply)
    return Reply.takeError();
  const std::string &Word = Reply->front();
  if (Word == "ok")
    return Run{};
  return Run{Word == "failed"    ? Outcome::Failed
             : Word == "differs" ? Outcome::Differs
             : Word == "hung"    ? Outcome::Hung
                                 : Outcome::Faulted,
             Reply->back()};
}

Expected<Run> ProgramRig::check(const search::Binary *Code, double Tolerance) {
  const Message Request = {"check", formatv("{0:E17}", Tolerance)};
  Expected<Message> Reply = request(Request, Code, patienceFor(Code));
  if (Reply && Reply->front() == "unsure") {
    Reply = survey();
    if (Reply && Reply->front() == "ok")
      Reply = request(Request, Code, patienceFor(Code));
  }
  Expected<Run> Result = runFrom(Reply);
  if (Result && Result->Status == Outcome::Ok && Reply->size() == 3) {
    to_integer((*Reply)[1], Result->Lessons);
    Result->Allowances = (*Reply)[2];
  }
  return Result;
}

Expected<Run> ProgramRig::time(const search::Binary &Code) {
  Expected<Message> Reply = request({"time"}, &Code, patienceFor(&Code));
  Expected<Run> Result = runFrom(Reply);
  if (double Nanoseconds = 0; Result && Result->Status == Outcome::Ok &&
                              to_float(Reply->back(), Nanoseconds))
    Result->Milliseconds = Nanoseconds / 1e6;
  return Result;
}

} // namespace regopt::replay
