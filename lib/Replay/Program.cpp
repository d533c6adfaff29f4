#include "Replay/Program.h"

#include "Binary/KernelNames.h"
#include "Profile/Machine.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

#include <cmath>
#include <fstream>
#include <set>

#include <poll.h>
#include <sys/syscall.h>

using namespace llvm;

namespace regopt::replay {

constexpr int TickMilliseconds = 10;

namespace {

/// What the program did before it ended.
struct History {
  bool StartedCuda = false;
  uint64_t Launches = 0;
  std::set<std::string> OtherKernels;
};

} // namespace

static Error explainEnd(const ProgramSpec &Spec, const History &Seen,
                        const ProcessResult &End) {
  constexpr size_t LinesShown = 10, KernelsShown = 8;
  if (const std::string Why = Spec.Filter->nearMiss();
      !Seen.Launches && !Why.empty())
    return createStringError(Why);
  const std::string Kernel = "'" + Spec.KernelName + "'";
  std::string Text = "'" + Spec.Command + "' ";
  if (End.Status)
    Text += "failed with status " + itostr(End.Status) + " before launch " +
            utostr(Spec.Launch) + " of " + Kernel;
  else if (Seen.Launches)
    Text += "ended after launch " + utostr(Seen.Launches) + " of " + Kernel +
            ", so there is no launch " + utostr(Spec.Launch);
  else
    Text += "ended and never launched " + Kernel;

  if (!Seen.Launches && !Seen.OtherKernels.empty()) {
    std::vector<std::string> Names(Seen.OtherKernels.begin(),
                                   Seen.OtherKernels.end());
    if (Names.size() > KernelsShown) {
      Names.resize(KernelsShown);
      Names.emplace_back("...");
    }
    Text += "\nnote: it launched " + join(Names, ", ");
  } else if (!Seen.Launches) {
    if (const std::string Why = whyNoGpu(); !Why.empty())
      Text += "\nnote: tune needs a GPU, and " + Why +
              "; 'regopt suggest' needs none";
    else if (!Seen.StartedCuda)
      Text += "\nnote: it did not start CUDA, or ran it where this environment "
              "does not reach, as in a container";
  }

  const std::string Output = End.Out + End.Err;
  SmallVector<StringRef> Lines;
  StringRef(Output).split(Lines, '\n', -1, /*KeepEmpty=*/false);
  if (!Lines.empty())
    Text += "\nnote: its output ends with:\n  " +
            join(ArrayRef(Lines).take_back(LinesShown), "\n  ");
  return createStringError(Text);
}

static bool isReadable(const Channel &Link) {
  pollfd Event = {Link.descriptor(), POLLIN, 0};
  return poll(&Event, 1, TickMilliseconds) > 0;
}

Program::~Program() {
  Cancel = true;
  if (Ending.valid())
    Ending.wait();
  // The shell is gone, but its child takes a while to give up the GPU and its
  // own file, which the user may be about to rebuild.
  constexpr int PatienceMilliseconds = 10'000;
  Link = Channel();
  pollfd Exit = {Stopped.descriptor(), POLLIN, 0};
  if (Exit.fd >= 0)
    poll(&Exit, 1, PatienceMilliseconds);
}

bool Program::hasEnded() const {
  return Ending.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

Error Program::run(const ProgramSpec &Spec) {
  if (Error E = ScratchDir::create().moveInto(Folder))
    return E;
  const std::string Path = Folder->file("socket");
  std::optional<sockaddr_un> Address = socketAddress(Path);
  if (!Address)
    return createStringError("'" + Path +
                             "' is too long for a socket; set "
                             "TMPDIR to a shorter path");
  Listener = Channel(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (bind(Listener.descriptor(), reinterpret_cast<sockaddr *>(&*Address),
           sizeof(*Address)) != 0 ||
      listen(Listener.descriptor(), SOMAXCONN) != 0)
    return createFileError(Path, errnoAsErrorCode());

  ProcessSpec Shell{.Argv = {"/bin/sh", "-c", Spec.Command},
                    .Environment = {{"CUDA_INJECTION64_PATH", Spec.Library},
                                    {SocketVariable, Path},
                                    {CuptiVariable, Spec.Cupti}},
                    .TimeoutSeconds = Spec.TimeoutSeconds,
                    .Cancel = &Cancel};
  Shell.Environment.insert(Spec.Settings.begin(), Spec.Settings.end());
  Ending = std::async(std::launch::async, [Shell = std::move(Shell)] {
    Expected<ProcessResult> End = runProcess(Shell);
    return End ? std::move(*End)
               : ProcessResult{.Status = 127, .Err = toString(End.takeError())};
  });
  return Error::success();
}

/// None when the program has ended and nobody is left waiting.
std::optional<Channel> Program::nextCaller(const ProgramSpec &Spec) {
  for (bool IsOver = false;; IsOver = hasEnded()) {
    if (Spec.Time && Spec.Time->secondsLeft() <= 0)
      Cancel = true;
    else if (isReadable(Listener))
      break;
    if (IsOver || Cancel)
      return std::nullopt;
  }
  return Channel(
      accept4(Listener.descriptor(), nullptr, nullptr, SOCK_CLOEXEC));
}

Error Program::stopHere(const ProgramSpec &Spec) {
  // Other processes of the program now find nobody to ask, and run on.
  Listener = Channel();
  ucred Peer = {};
  socklen_t Bytes = sizeof(Peer);
  if (getsockopt(Link.descriptor(), SOL_SOCKET, SO_PEERCRED, &Peer, &Bytes) ==
      0)
    Stopped = Channel(syscall(SYS_pidfd_open, Peer.pid, 0));
  uint64_t AllPages = 0, ResidentPages = 0;
  std::ifstream("/proc/" + itostr(Peer.pid) + "/statm") >> AllPages >>
      ResidentPages;
  ResidentBytes = ResidentPages * sysconf(_SC_PAGESIZE);

  const Message Reply = ask({"stop"}, HUGE_VAL);
  if (Reply[0] != "stopped" || Reply.size() != 7)
    return createStringError("cannot replay launch " + Twine(Spec.Launch) +
                             " of '" + Spec.KernelName + "': " + Reply.back());
  Launch.GpuName = Reply[1];
  Launch.Arguments = Reply[4];
  Launch.WasQueried = Reply[5] == "1";
  const auto Size = Geometry::decode(Reply[3]);
  if (!to_integer(Reply[2], Launch.Target) || !Size ||
      !to_integer(Reply[6], Launch.ChangedBytes))
    return createStringError("'" + Spec.Library + "' is not this regopt's");
  Launch.Size = *Size;
  if (!Size->threads() || !Size->blocks())
    return createStringError("launch " + Twine(Spec.Launch) + " of '" +
                             Spec.KernelName + "' has no threads");
  return Error::success();
}

static Expected<bool> isWanted(LaunchFilter &Filter, const std::string &Symbol,
                               const Channel &Caller) {
  if (!Filter.mayBeWanted(Symbol))
    return false;
  Caller.send({"identify"});
  const Message Said = Caller.receive().value_or(Message{""});
  if (Said[0] == "refused")
    return createStringError(Said.back());
  Sighting Launch{Symbol};
  if (Said[0] != "code" || !to_integer(Said[1], Launch.Card))
    return false;
  for (size_t I = 2; I + 1 < Said.size(); I += 2)
    Launch.Code.push_back({Said[I], Said[I + 1]});
  return Filter.isWanted(Launch);
}

Error Program::awaitLaunch(const ProgramSpec &Spec, GpuLock &Lock) {
  History Seen;
  while (std::optional<Channel> Caller = nextCaller(Spec)) {
    const Message Said = Caller->receive().value_or(Message{""});
    if (Said[0] == "refused")
      return createStringError(Said.back());
    if (!std::exchange(Seen.StartedCuda, true))
      Lock.share();
    if (Said[0] != "kernel")
      continue;
    Expected<bool> IsWanted = isWanted(*Spec.Filter, Said.back(), *Caller);
    if (!IsWanted)
      return IsWanted.takeError();
    if (!*IsWanted) {
      Seen.OtherKernels.insert(labelOf(Said.back()));
      Caller->send({"ignore"});
    } else if (++Seen.Launches < Spec.Launch) {
      Caller->send({"pass"});
    } else {
      Launch.Symbol = Said.back();
      Link = std::move(*Caller);
      return stopHere(Spec);
    }
  }
  const ProcessResult End = Ending.get();
  TooFew = End.succeeded() ? Seen.Launches : 0;
  if (!End.Stopped)
    return explainEnd(Spec, Seen, End);
  return createStringError(pendingInterrupt() ? "interrupted"
                           : Cancel ? "the time limit ran out before '" +
                                          Spec.Command + "' got to launch " +
                                          utostr(Spec.Launch) + " of '" +
                                          Spec.KernelName + "'"
                                    : "it takes too long");
}

Expected<std::unique_ptr<Program>> Program::start(const ProgramSpec &Spec,
                                                  GpuLock &Lock) {
  if (!sys::fs::exists(Spec.Library))
    return createStringError("this regopt was built without CUPTI, which tune "
                             "needs ('" +
                             Spec.Library +
                             "' is missing); 'regopt "
                             "suggest' works without it");
  std::unique_ptr<Program> Started(new Program);
  if (Error E = Started->run(Spec))
    return E;
  Error Fault = Started->awaitLaunch(Spec, Lock);
  if (!Lock.isHeldAlone())
    Lock.release();
  if (!Fault)
    return Started;
  if (!Spec.IsFromProfile || !Started->TooFew)
    return Fault;
  consumeError(std::move(Fault));
  ProgramSpec Earlier = Spec;
  Earlier.Launch = Started->TooFew;
  Earlier.IsFromProfile = false;
  return start(Earlier, Lock);
}

Message Program::ask(const Message &Request, double TimeoutSeconds) {
  const auto Start = std::chrono::steady_clock::now();
  Link.send(Request);
  while (!isReadable(Link)) {
    const std::chrono::duration<double> Spent =
        std::chrono::steady_clock::now() - Start;
    if (pendingInterrupt() || Spent.count() > TimeoutSeconds)
      return {"hung", "it did not end within " + itostr(Spent.count()) + " s"};
  }
  return Link.receive().value_or(Message{"faulted", "the program died"});
}

} // namespace regopt::replay
