// What a stream of the program's says about the work that is put in it.
#ifndef REGOPT_TOOL_REPLAY_STREAMS_H
#define REGOPT_TOOL_REPLAY_STREAMS_H

#include "Driver.h"

namespace regopt::replay {

/// What the stream argument of a `_ptsz` call stands for.
inline CUstream perThread(CUstream Stream) {
  return Stream ? Stream : CU_STREAM_PER_THREAD;
}

/// Whether the work goes into a graph, and not to the GPU.
bool isCapturing(CUstream Stream);

/// It need not be the current one. Null when the stream is not valid.
CUcontext contextOf(CUstream Stream);

/// Makes a context the current one for as long as this lives.
class InContext {
public:
  explicit InContext(CUcontext Context);
  InContext(const InContext &) = delete;
  ~InContext();
};

/// Waits for all that the program has queued in the current context, and in
/// those that it shares its memory with.
void finishEarlierWork();

} // namespace regopt::replay

#endif
