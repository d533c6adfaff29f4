#include "Replay/ProgramRig.h"

#include "Search/Search.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using regopt::search::Outcome;
using regopt::search::Run;

namespace regopt::replay {

Expected<StoppedLaunch> ProgramRig::start() {
  Running.reset();
  Loaded.clear();
  if (Error E = Program::start(Spec, Lock).moveInto(Running))
    return E;
  const StoppedLaunch &Now = Running->launch();
  if (!First)
    First = Now;
  if (Now.Symbol != First->Symbol || Now.Threads != First->Threads)
    return createStringError("'" + Spec.Command +
                             "' had to be run again, and "
                             "made another launch than before");
  return Now;
}

Expected<Message> ProgramRig::request(const char *Verb,
                                      const search::Binary *Code) {
  if (!Running || Running->hasEnded())
    if (Error E = start().takeError())
      return E;

  Message Reply = {"ok", "0"};
  if (Code && Loaded.count(Code->File))
    Reply[1] = Loaded[Code->File];
  else if (Code)
    Reply = Running->ask({"load", Code->File, Code->Symbol}, HUGE_VAL);
  if (Reply[0] == "ok") {
    const search::Deadline Watch;
    if (Code)
      Loaded[Code->File] = Reply.back();
    Reply = Running->ask({Verb, Reply.back()},
                         Code ? 3 + 40 * OwnSeconds : HUGE_VAL);
    if (!Code)
      OwnSeconds = std::max(OwnSeconds, Watch.elapsed());
  }
  if (Reply[0] != "ok" && Reply[0] != "failed")
    Running.reset();
  return Reply;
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
  return Run{Word == "failed" ? Outcome::Failed
             : Word == "hung" ? Outcome::Hung
                              : Outcome::Faulted,
             Reply->back()};
}

Expected<Run> ProgramRig::check(const search::Binary *Code) {
  Expected<Message> Reply = request("check", Code);
  Expected<Run> Result = runFrom(Reply);
  if (Result && Result->Status == Outcome::Ok)
    for (size_t I = 1; I + 2 < Reply->size(); I += 3) {
      search::BufferDifference &Each = Result->Differences.emplace_back();
      to_integer((*Reply)[I], Each.Buffer);
      to_integer((*Reply)[I + 1], Each.Bytes);
      to_float((*Reply)[I + 2], Each.Error);
    }
  return Result;
}

Expected<Run> ProgramRig::time(const search::Binary &Code) {
  Expected<Message> Reply = request("time", &Code);
  Expected<Run> Result = runFrom(Reply);
  if (double Nanoseconds = 0; Result && Result->Status == Outcome::Ok &&
                              to_float(Reply->back(), Nanoseconds))
    Result->Milliseconds = Nanoseconds / 1e6;
  return Result;
}

} // namespace regopt::replay
