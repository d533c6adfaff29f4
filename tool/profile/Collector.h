// From CUPTI's records of single launches to the file that regopt reads.
#ifndef REGOPT_PROFILER_COLLECTOR_H
#define REGOPT_PROFILER_COLLECTOR_H

#include "Arguments.h"

#include <mutex>
#include <vector>

namespace regopt::profile {

/// Thread-safe. It calls neither CUPTI nor the driver, so their callbacks may
/// call it.
class Collector {
public:
  /// The records of later CUPTIs, up to that of CUDA 13.2, only add fields at
  /// the end.
  using KernelRecord = CUpti_ActivityKernel9;

  void add(const KernelRecord &Record);
  void addLost(uint64_t Launches);
  void setGpus(std::map<unsigned, GpuRecord> Gpus);
  /// The first one stays.
  void setTrouble(const std::string &Why);
  /// Whether CUPTI has reported the call of that number, or a later one.
  bool hasReached(uint32_t Call);

  /// Brings the file up to date. One thread at a time may call it.
  void write(bool HasEnded, ArgumentLog &Arguments);
  const std::string &folder() const { return Counted.folder(); }

private:
  struct Launch {
    /// The call that made it, and then its start among a graph's kernels.
    std::pair<uint32_t, uint64_t> Order;
    const KernelKey *Kernel;
    Geometry Size;
    uint64_t Nanoseconds;
    unsigned Gpu;
  };

  /// Moves the earliest Count of Launches to Into.
  static void count(std::vector<Launch> &Launches, size_t Count, Records &Into);

  std::mutex Lock;
  Records Counted;
  std::set<KernelKey> Kernels;
  /// Launches on several streams are reported out of order, so the latest wait
  /// here before they get their numbers.
  std::vector<Launch> Waiting;
  /// When the last kernel ended, by context and stream.
  std::map<std::pair<uint32_t, uint32_t>, uint64_t> StreamEnds;
  uint32_t LastCall = 0;
  bool HasChanged = true;

  /// Only write uses these.
  uint64_t Loads = 0;
  std::set<std::string> Binaries;
};

} // namespace regopt::profile

#endif
