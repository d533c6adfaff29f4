#include "Streams.h"

#include "Failure.h"

namespace regopt::replay {

bool isCapturing(CUstream Stream) {
  CUstreamCaptureStatus Status = CU_STREAM_CAPTURE_STATUS_NONE;
  cuStreamIsCapturing(Stream, &Status);
  return Status != CU_STREAM_CAPTURE_STATUS_NONE;
}

static CUgreenCtx greenContextOf(CUstream Stream) {
  CUgreenCtx Green = nullptr;
  return cuStreamGetGreenCtx(Stream, &Green) ? nullptr : Green;
}

CUcontext contextOf(CUstream Stream) {
  CUcontext Context = nullptr;
  // Some drivers' cuStreamGetCtx does not take a green context's stream.
  CUgreenCtx Green = greenContextOf(Stream);
  const CUresult Status = Green ? cuCtxFromGreenCtx(&Context, Green)
                                : cuStreamGetCtx(Stream, &Context);
  return Status ? nullptr : Context;
}

InContext::InContext(CUcontext Context) {
  require(cuCtxPushCurrent(Context), "enter the launch's context");
}

InContext::~InContext() {
  CUcontext Left = nullptr;
  cuCtxPopCurrent(&Left);
}

void finishEarlierWork() {
  constexpr const char *Action = "finish the program's earlier work";
  require(cuCtxSynchronize(), Action);
  if (!greenContextOf(nullptr))
    return;
  // The primary context waits for all green ones too.
  CUdevice Card = 0;
  CUcontext Primary = nullptr;
  require(cuCtxGetDevice(&Card), Action);
  require(cuDevicePrimaryCtxRetain(&Primary, Card), Action);
  const InContext Whole(Primary);
  require(cuCtxSynchronize(), Action);
}

} // namespace regopt::replay
