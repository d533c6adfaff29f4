// The way in. The driver loads the library that CUDA_INJECTION64_PATH names and
// calls InitializeInjection, which has CUPTI time every kernel. The library
// never waits for the GPU, so the program's streams overlap as they always do.
#include "Collector.h"

#include <atomic>
#include <csignal>
#include <thread>

namespace regopt::profile {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

struct Process {
  const pid_t Id = getpid();
  Cupti Api = {};
  Collector Launches;
  ArgumentLog Arguments;
  std::atomic<bool> HasContext = false;
  /// CUPTI's number for the latest call that launched a kernel.
  std::atomic<uint32_t> LastLaunch = 0;

  std::mutex Flushing;
  bool HasEnded = false;

  std::atomic<size_t> BufferBytes = 0;
  std::atomic<Clock::time_point> LastBuffer;
};

} // namespace

/// Never destroyed: CUPTI calls back from its own exit handlers.
static Process &process() {
  static auto *Only = new Process;
  return *Only;
}

/// CUPTI keeps a buffer until each kernel in it has ended, and a process that
/// is killed loses it. So a buffer is sized to last for some milliseconds.
static void CUPTIAPI lendBuffer(uint8_t **Buffer, size_t *Bytes,
                                size_t *MostRecords) {
  constexpr size_t Least = 4 << 10, Most = 1 << 20;
  Process &Self = process();
  const Clock::time_point Now = Clock::now();
  const Clock::duration Lasted = Now - Self.LastBuffer.exchange(Now);
  const size_t Last = Self.BufferBytes;
  *Bytes = std::clamp(Lasted < 5ms    ? Last * 2
                      : Lasted > 20ms ? Last / 2
                                      : Last,
                      Least, Most);
  Self.BufferBytes = *Bytes;
  *Buffer = static_cast<uint8_t *>(std::malloc(*Bytes));
  *MostRecords = 0;
}

static void CUPTIAPI readBuffer(CUcontext Context, uint32_t Stream,
                                uint8_t *Buffer, size_t, size_t Filled) {
  Process &Self = process();
  if (getpid() != Self.Id)
    return;
  CUpti_Activity *Record = nullptr;
  while (Filled &&
         Self.Api.GetNextRecord(Buffer, Filled, &Record) == CUPTI_SUCCESS)
    if (Record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
      Self.Launches.add(*reinterpret_cast<Collector::KernelRecord *>(Record));
  if (size_t Dropped = 0;
      Self.Api.GetDropped(Context, Stream, &Dropped) == CUPTI_SUCCESS &&
      Dropped)
    Self.Launches.addLost(Dropped);
  std::free(Buffer);
}

/// False when there is no more to do. The last flush also takes the launches
/// that have not ended, whose times are then lost.
static bool flush(bool IsLast) {
  Process &Self = process();
  // The child of a fork has the exit handler, but no CUDA that it could use.
  if (getpid() != Self.Id)
    return false;
  const std::scoped_lock Guard(Self.Flushing);
  if (Self.HasEnded)
    return false;
  Self.HasEnded = IsLast;
  const uint32_t LastLaunch = Self.LastLaunch;
  Self.Api.FlushAll(IsLast ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
  if (IsLast && !Self.Launches.hasReached(LastLaunch))
    Self.Launches.setTrouble("CUPTI did not report the last launches, as when "
                             "the program runs a profiler of its own");
  Self.Launches.write(IsLast, Self.Arguments);
  return !IsLast;
}

static void flushAtExit() {
  std::atexit([] { flush(/*IsLast=*/true); });
}

static bool exists(const std::string &Path) {
  return access(Path.c_str(), F_OK) == 0;
}

/// A process may be killed, or end through _exit as Python's workers do.
static void flushRegularly() {
  const std::string &Folder = process().Launches.folder();
  const std::string Stop = Folder + "/" + StopFile;
  constexpr Clock::duration Tick = 20ms, LongestPause = 200ms;
  bool MustStop = false;
  for (Clock::duration Pause = Tick;;) {
    std::this_thread::sleep_for(Pause);
    const Clock::time_point Start = Clock::now();
    MustStop = exists(Stop);
    if (!flush(/*IsLast=*/MustStop || !exists(Folder)))
      break;
    // A large profile is written less often, to leave the program its cores.
    Pause = std::clamp((Clock::now() - Start) * 20, Tick, LongestPause);
  }
  if (!MustStop)
    return;
  // regopt stops the command's process group, and then removes the folder. A
  // process that has left the group, as the ranks of mpirun do, must go too.
  while (exists(Folder))
    std::this_thread::sleep_for(Tick);
  raise(SIGKILL);
}

/// The program's signals must not land on the thread.
static void startThread(void (*Work)()) {
  sigset_t All, Before;
  sigfillset(&All);
  pthread_sigmask(SIG_SETMASK, &All, &Before);
  std::thread(Work).detach();
  pthread_sigmask(SIG_SETMASK, &Before, nullptr);
}

static void CUPTIAPI onEvent(void *, CUpti_CallbackDomain Domain,
                             CUpti_CallbackId Event, const void *Data) {
  Process &Self = process();
  if (Domain == CUPTI_CB_DOMAIN_DRIVER_API) {
    const auto &Call = *static_cast<const CUpti_CallbackData *>(Data);
    if (Call.callbackSite != CUPTI_API_EXIT ||
        *static_cast<CUresult *>(Call.functionReturnValue) != CUDA_SUCCESS)
      return;
    Self.LastLaunch = Call.correlationId;
    Self.Arguments.add(Event, Call);
  } else if (Domain == CUPTI_CB_DOMAIN_STATE) {
    const auto &Fault =
        static_cast<const CUpti_StateData *>(Data)->notification;
    Self.Launches.setTrouble(
        "CUPTI gave up: " +
        (Fault.message ? Fault.message : Self.Api.describe(Fault.result)));
  } else if (!Self.HasContext.exchange(true)) {
    Self.Launches.setGpus(listGpus());
    // Exit handlers run last to first, so this one runs before those with which
    // CUPTI and the driver shut down.
    flushAtExit();
  }
}

/// Why the process cannot be followed, or nothing.
static std::string start(Cupti &Api) {
  if (std::string Why = subscribe(Api, onEvent); !Why.empty())
    return Why;
  auto Watch = [&](CUpti_CallbackDomain Domain, CUpti_CallbackId Event) {
    Api.EnableCallback(1, Api.Subscriber, Domain, Event);
  };
  Watch(CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR);
  Watch(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_CREATED);
  for (CUpti_CallbackId Call : {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
                                CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz,
                                CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx,
                                CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz})
    Watch(CUPTI_CB_DOMAIN_DRIVER_API, Call);

  // One buffer for all threads keeps their launches in order.
  uint8_t PerThread = 0;
  size_t Bytes = sizeof PerThread;
  Api.SetAttribute(CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER, &Bytes,
                   &PerThread);
  CUptiResult Status = Api.RegisterCallbacks(lendBuffer, readBuffer);
  if (Status == CUPTI_SUCCESS)
    Status = Api.Enable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  return Status == CUPTI_SUCCESS
             ? ""
             : "CUPTI will not time kernels: " + Api.describe(Status);
}

// NOLINTNEXTLINE(readability-identifier-naming): the driver fixes the name.
extern "C" int InitializeInjection() {
  static std::atomic<bool> HasRun = false;
  Process &Self = process();
  if (Self.Launches.folder().empty() || HasRun.exchange(true))
    return 1;
  const std::string Trouble = start(Self.Api);
  Self.Launches.setTrouble(Trouble);
  Self.Launches.write(/*HasEnded=*/!Trouble.empty(), Self.Arguments);
  if (Trouble.empty()) {
    flushAtExit();
    startThread(flushRegularly);
  }
  return 1;
}

} // namespace regopt::profile
