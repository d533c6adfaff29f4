// The Comparer's work, done on the GPU.
#ifndef REGOPT_TOOL_REPLAY_GPUOUTPUTS_H
#define REGOPT_TOOL_REPLAY_GPUOUTPUTS_H

#include "Replay/Comparer.h"
#include "Snapshot.h"

namespace regopt::replay {

class GpuOutputs : public Outputs {
public:
  GpuOutputs(Device &Gpu, Snapshot &Memory) : Gpu(Gpu), Memory(Memory) {}

  uint64_t differingBytes() override { return Memory.compareWithResult(); }
  std::vector<double>
  forgiveNumbers(const Window &In, const std::vector<double> &Allowed) override;
  void keepQueue(size_t Id, const std::vector<Cell> &Cells) override;
  Tally tallyQueue(size_t Id) override;
  void forgiveQueue(size_t Id) override;

private:
  struct KeptQueue {
    CUdeviceptr Cells = 0;
    size_t Count = 0;
  };

  Device &Gpu;
  Snapshot &Memory;
  std::map<size_t, KeptQueue> Queues;
  /// Room for a double for each site.
  CUdeviceptr Input = Gpu.allocate(Sites * sizeof(double));
  CUdeviceptr Output = Gpu.allocate(Sites * sizeof(double));
};

} // namespace regopt::replay

#endif
