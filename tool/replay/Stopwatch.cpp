#include "Stopwatch.h"

#include "Failure.h"

#include <algorithm>
#include <array>

namespace regopt::replay {

/// About what a profiler shows for a kernel that does nothing.
constexpr double ShortestKernel = 1000;

Stopwatch::Stopwatch(Device &Gpu) : Gpu(Gpu) {
  constexpr const char *Action = "set up the clock";
  void *Flag = nullptr;
  require(cuEventCreate(&Start, CU_EVENT_DEFAULT), Action);
  require(cuEventCreate(&Stop, CU_EVENT_DEFAULT), Action);
  require(cuMemHostAlloc(&Flag, sizeof(*Queued), CU_MEMHOSTALLOC_DEVICEMAP),
          Action);
  require(cuMemHostGetDevicePointer(&QueuedOnGpu, Flag, 0), Action);
  Queued = static_cast<unsigned *>(Flag);
  *Queued = 0;
}

double Stopwatch::betweenEvents(const std::function<void()> &Launch) {
  unsigned Turn = *Queued + 1;
  Gpu.launch("linger", 1, {&QueuedOnGpu, &Turn});
  require(cuEventRecord(Start, Gpu.stream()), "start the clock");
  Launch();
  if (CUresult Status = cuEventRecord(Stop, Gpu.stream()))
    fail(describe(Status));
  *Queued = Turn;
  Gpu.finish();
  float Milliseconds = 0;
  require(cuEventElapsedTime(&Milliseconds, Start, Stop), "read the clock");
  return Milliseconds * 1e6;
}

double Stopwatch::time(const std::function<void()> &Launch) {
  const double Whole = betweenEvents(Launch);
  if (!Overhead) {
    std::array<double, 15> Empty;
    for (double &Each : Empty)
      Each = betweenEvents([&] { Gpu.launch("nothing", 1, {}); });
    // A low one, since what disturbs a time only ever adds to it.
    std::ranges::sort(Empty);
    Overhead = std::max(0.0, Empty[Empty.size() / 4] - ShortestKernel);
  }
  return std::max(Whole - *Overhead, ShortestKernel);
}

} // namespace regopt::replay
