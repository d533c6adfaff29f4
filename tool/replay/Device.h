// The replay's own stream and kernels in the program's context.
#ifndef REGOPT_TOOL_REPLAY_DEVICE_H
#define REGOPT_TOOL_REPLAY_DEVICE_H

#include "Difference.h"
#include "Driver.h"

#include <vector>

namespace regopt::replay {

struct Comparison {
  CUdeviceptr Expected;
  CUdeviceptr Actual;
  size_t Bytes;
};

/// What it allocates lasts as long as the process.
class Device {
public:
  /// Its stream takes the settings of Model.
  explicit Device(CUstream Model);

  CUstream stream() const { return Stream; }
  /// Queues a copy that leaves From out of the caches.
  void copy(CUdeviceptr To, CUdeviceptr From, size_t Bytes);
  /// Queues the reading of enough of this memory to fill L2.
  void fillCacheFrom(CUdeviceptr Address, size_t Bytes);

  /// Waits for the stream, and fails when something on it has.
  void finish();
  /// One result for each comparison. Waits.
  std::vector<Difference> compare(const std::vector<Comparison> &Comparisons);

  /// Filled with zeros.
  CUdeviceptr allocate(size_t Bytes);
  /// Both wait.
  void upload(CUdeviceptr To, const void *From, size_t Bytes);
  void download(void *To, CUdeviceptr From, size_t Bytes);
  /// Queues a kernel of Kernels.cu, with up to that many threads.
  void launch(const char *Kernel, size_t Threads,
              std::vector<void *> Arguments);
  /// The same as a node of a graph, but for the arguments.
  CUDA_KERNEL_NODE_PARAMS nodeFor(const char *Kernel, size_t Threads) const;

private:
  CUstream Stream = nullptr;
  CUevent Finished = nullptr;
  CUmodule Module = nullptr;
  CUdeviceptr Results = 0;
  size_t ResultBytes = 0;
};

} // namespace regopt::replay

#endif
