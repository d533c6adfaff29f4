// Times a kernel as a profiler would: from its first block to its last.
#ifndef REGOPT_TOOL_REPLAY_STOPWATCH_H
#define REGOPT_TOOL_REPLAY_STOPWATCH_H

#include "Device.h"

#include <functional>
#include <optional>

namespace regopt::replay {

class Stopwatch {
public:
  explicit Stopwatch(Device &Gpu);

  /// In nanoseconds, of the kernel that Launch puts in the stream. Waits.
  double time(const std::function<void()> &Launch);

private:
  double betweenEvents(const std::function<void()> &Launch);

  Device &Gpu;
  CUevent Start = nullptr, Stop = nullptr;
  /// The last turn that is all queued, where both the host and the GPU see it.
  volatile unsigned *Queued = nullptr;
  CUdeviceptr QueuedOnGpu = 0;
  /// What the events and the launch add. None until it is first needed, when
  /// regopt has the GPU to itself.
  std::optional<double> Overhead;
};

} // namespace regopt::replay

#endif
