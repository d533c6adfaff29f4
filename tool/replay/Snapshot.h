// The program's memory as it was before the launch, and as the program's own
// kernel leaves it.
#ifndef REGOPT_TOOL_REPLAY_SNAPSHOT_H
#define REGOPT_TOOL_REPLAY_SNAPSHOT_H

#include "Device.h"
#include "Ledger.h"

namespace regopt::replay {

class Snapshot {
public:
  /// Copies Memory aside, on the device. No two spans may overlap.
  Snapshot(Device &Gpu, const std::vector<Span> &Memory);

  /// Takes memory as it is now for the right result, and returns how many
  /// bytes have changed. Only the part of each buffer that changed is copied.
  size_t keepResult();
  /// Queues the undoing of what the right result changes.
  void undoResult();
  /// Undoes every change, which takes a pass over all of the memory.
  void undoAll();
  /// Queues the reading of the copy, until L2 holds none of Memory. Where that
  /// is smaller than L2, the program does not push it out either.
  void pushOutOfCache();
  /// How many bytes differ from the right result.
  uint64_t compareWithResult();
  /// Queues a copy of the right result for Part, which lies in one span.
  void copyResult(CUdeviceptr To, Span Part);
  std::vector<Span> spans() const;
  /// Where the old value of a byte of Memory is kept.
  CUdeviceptr savedCopyOf(CUdeviceptr Address) const;

private:
  struct Buffer {
    Span Live;
    CUdeviceptr Before = 0;
    /// The part that the right result changes, and what it holds then.
    size_t Begin = 0, End = 0;
    CUdeviceptr After = 0;
  };

  std::vector<Difference> changes();
  const Buffer &bufferAt(CUdeviceptr Address) const;

  Device &Gpu;
  std::vector<Buffer> Buffers;
};

} // namespace regopt::replay

#endif
