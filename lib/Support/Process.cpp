#include "Support/Process.h"

#include "Support/Interrupt.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"

#include <chrono>
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

using namespace llvm;

namespace regopt {
namespace {

class Descriptor {
public:
  explicit Descriptor(int Fd = -1) : Fd(Fd) {}
  Descriptor(const Descriptor &) = delete;
  ~Descriptor() { reset(); }

  int get() const { return Fd; }
  void reset(int New = -1) {
    if (Fd >= 0)
      close(Fd);
    Fd = New;
  }

private:
  int Fd;
};

/// One of the child's output streams.
struct Channel {
  Descriptor Read, Write;

  bool openPipe() {
    int Ends[2];
    if (pipe2(Ends, O_CLOEXEC) != 0)
      return false;
    Read.reset(Ends[0]);
    Write.reset(Ends[1]);
    return fcntl(Ends[0], F_SETFL, O_NONBLOCK) == 0;
  }

  bool openTerminal() {
    constexpr int Flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
    char Name[64];
    termios Mode;
    Read.reset(posix_openpt(Flags | O_NONBLOCK));
    if (Read.get() < 0 || unlockpt(Read.get()) != 0 ||
        ptsname_r(Read.get(), Name, sizeof Name) != 0)
      return false;
    Write.reset(open(Name, Flags));
    if (tcgetattr(Write.get(), &Mode) != 0)
      return false;
    cfmakeraw(&Mode);
    return tcsetattr(Write.get(), TCSANOW, &Mode) == 0;
  }

  void drainInto(std::string &Text) {
    char Buffer[16384];
    while (Read.get() >= 0) {
      ssize_t Count = read(Read.get(), Buffer, sizeof Buffer);
      if (Count > 0)
        Text.append(Buffer, Count);
      else if (Count < 0 && errno == EAGAIN)
        return;
      else if (Count == 0 || errno != EINTR)
        Read.reset();
    }
  }
};

std::vector<char *> pointersTo(std::vector<std::string> &Words) {
  std::vector<char *> Result;
  for (std::string &Word : Words)
    Result.push_back(Word.data());
  Result.push_back(nullptr);
  return Result;
}

std::vector<std::string> environmentFor(const ProcessSpec &Spec) {
  std::vector<std::string> Result;
  for (char **Entry = environ; *Entry; ++Entry)
    if (!Spec.Environment.count(StringRef(*Entry).split('=').first.str()))
      Result.emplace_back(*Entry);
  for (const auto &[Name, Value] : Spec.Environment)
    Result.push_back(Name + "=" + Value);
  return Result;
}

class Child {
public:
  explicit Child(const ProcessSpec &Spec) : Spec(Spec) {}

  Error start();
  ProcessResult finish();

private:
  bool hasExited() const;
  bool mustStop() const;
  void collect(bool AtEnd);
  void stopAndReap();

  const ProcessSpec &Spec;
  const std::chrono::steady_clock::time_point Started =
      std::chrono::steady_clock::now();
  Channel Out, Err;
  pid_t Pid = 0;
  ProcessResult Result;
  size_t ErrDelivered = 0;
};

Error Child::start() {
  auto Failure = [&](const Twine &Why) {
    return createStringError("cannot run '" + Spec.Argv.front() + "': " + Why);
  };
  const std::string Program = findProgram(Spec.Argv.front(), Spec.Directory);
  if (Program.empty())
    return Failure("no such program");
  std::vector<std::string> Words = Spec.Argv, Settings = environmentFor(Spec);
  const std::vector<char *> Argv = pointersTo(Words),
                            Envp = pointersTo(Settings);

  Channel Fault;
  const bool OnTerminal =
      Spec.KeepColour && isatty(STDERR_FILENO) && Err.openTerminal();
  if ((!OnTerminal && !Err.openPipe()) ||
      (!Spec.Foreground && !Out.openPipe()) || !Fault.openPipe() ||
      (Pid = fork()) < 0)
    return Failure(errnoAsErrorCode().message());

  if (Pid == 0) {
    // Other threads may hold locks, so this makes system calls and no more.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (!Spec.Foreground) {
      setpgid(0, 0);
      dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
      dup2(Out.Write.get(), STDOUT_FILENO);
    }
    dup2(Err.Write.get(), STDERR_FILENO);
    if (Spec.Directory.empty() || chdir(Spec.Directory.c_str()) == 0)
      execve(Program.c_str(), Argv.data(), Envp.data());
    const int Code = errno;
    _exit(write(Fault.Write.get(), &Code, sizeof Code) < 0 ? 126 : 127);
  }

  Out.Write.reset();
  Err.Write.reset();
  Fault.Write.reset();
  fcntl(Fault.Read.get(), F_SETFL, 0);
  int Code = 0;
  if (read(Fault.Read.get(), &Code, sizeof Code) <= 0)
    return Error::success();
  waitpid(Pid, nullptr, 0);
  return Failure(std::generic_category().message(Code));
}

/// Leaves the child unreaped, so that its process group cannot be reused.
bool Child::hasExited() const {
  siginfo_t Info = {};
  return waitid(P_PID, Pid, &Info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         Info.si_pid != 0;
}

bool Child::mustStop() const {
  const std::chrono::duration<double> Spent =
      std::chrono::steady_clock::now() - Started;
  return pendingInterrupt() || (Spec.Cancel && *Spec.Cancel) ||
         (Spec.TimeoutSeconds > 0 && Spent.count() > Spec.TimeoutSeconds);
}

void Child::collect(bool AtEnd) {
  Out.drainInto(Result.Out);
  Err.drainInto(Result.Err);
  while (Spec.OnErrorLine && ErrDelivered < Result.Err.size()) {
    const StringRef Rest = StringRef(Result.Err).drop_front(ErrDelivered);
    const size_t Newline = Rest.find('\n');
    if (Newline == StringRef::npos && !AtEnd)
      return;
    const StringRef Line =
        Newline == StringRef::npos ? Rest : Rest.take_front(Newline + 1);
    Spec.OnErrorLine(Line);
    ErrDelivered += Line.size();
  }
}

void Child::stopAndReap() {
  constexpr int PatienceMs = 500;
  const pid_t Whom = Spec.Foreground ? Pid : -Pid;
  if (Result.Stopped) {
    // A polite signal first lets compilers remove their own temporary files.
    kill(Whom, SIGTERM);
    for (int Ms = 0; Ms < PatienceMs && !hasExited(); ++Ms)
      usleep(1000);
  }
  kill(Whom, SIGKILL);
  int Status = 0;
  waitpid(Pid, &Status, 0);
  Result.Signal = WIFSIGNALED(Status) ? WTERMSIG(Status) : 0;
  Result.Status = Result.Signal ? 128 + Result.Signal : WEXITSTATUS(Status);

  // Its children hold the pipe until they are dead, and then write no more.
  pollfd Pipe = {Err.Read.get(), POLLIN, 0};
  if (Result.Signal && Pipe.fd >= 0)
    poll(&Pipe, 1, PatienceMs);
}

ProcessResult Child::finish() {
  // Wakes poll when the child exits. An old kernel waits out the tick.
  const Descriptor Exit(syscall(SYS_pidfd_open, Pid, 0));
  constexpr int TickMs = 10;
  while (!hasExited() && !(Result.Stopped = mustStop())) {
    pollfd Events[] = {{Out.Read.get(), POLLIN, 0},
                       {Err.Read.get(), POLLIN, 0},
                       {Exit.get(), POLLIN, 0}};
    poll(Events, std::size(Events), TickMs);
    collect(/*AtEnd=*/false);
  }
  stopAndReap();
  collect(/*AtEnd=*/true);
  return std::move(Result);
}

} // namespace

Expected<ProcessResult> runProcess(const ProcessSpec &Spec) {
  const DeferInterrupts Deferral;
  if (int Signal = pendingInterrupt())
    return ProcessResult{128 + Signal, Signal, /*Stopped=*/true};
  Child Running(Spec);
  if (Error E = Running.start())
    return E;
  return Running.finish();
}

std::string findProgram(StringRef Name, StringRef Directory) {
  if (Name.empty())
    return "";
  if (Name.contains('/')) {
    std::string Path = absolutePath(Name, Directory);
    return sys::fs::can_execute(Path) ? Path : "";
  }
  ErrorOr<std::string> Path = sys::findProgramByName(Name);
  return Path ? absolutePath(*Path) : "";
}

} // namespace regopt
