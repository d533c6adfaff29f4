#include "GpuOutputs.h"

namespace regopt::replay {

std::vector<double>
GpuOutputs::forgiveNumbers(const Window &In,
                           const std::vector<double> &Allowed) {
  constexpr size_t Bytes = Sites * sizeof(double);
  std::vector<double> Worst(Sites);
  Window Argument = In;
  Gpu.upload(Input, Allowed.data(), Bytes);
  Gpu.upload(Output, Worst.data(), Bytes);
  Gpu.launch("forgiveNumbers", In.Words, {&Argument, &Input, &Output});
  Gpu.download(Worst.data(), Output, Bytes);
  return Worst;
}

void GpuOutputs::keepQueue(size_t Id, const std::vector<Cell> &Cells) {
  const size_t Bytes = Cells.size() * sizeof(Cell);
  if (Queues[Id].Count != Cells.size())
    Queues[Id] = {Gpu.allocate(Bytes), Cells.size()};
  Gpu.upload(Queues[Id].Cells, Cells.data(), Bytes);
}

Tally GpuOutputs::tallyQueue(size_t Id) {
  KeptQueue &Kept = Queues[Id];
  Tally Sum;
  Gpu.upload(Output, &Sum, sizeof(Sum));
  Gpu.launch("tallyQueue", Kept.Count, {&Kept.Cells, &Kept.Count, &Output});
  Gpu.download(&Sum, Output, sizeof(Sum));
  return Sum;
}

void GpuOutputs::forgiveQueue(size_t Id) {
  KeptQueue &Kept = Queues[Id];
  Gpu.launch("forgiveQueue", Kept.Count, {&Kept.Cells, &Kept.Count});
}

} // namespace regopt::replay
