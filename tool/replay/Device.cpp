#include "Device.h"

#include "Failure.h"
#include "Replay/PageError.h"

#include <algorithm>

#include <KernelsPtx.inc>

namespace regopt::replay {

Device::Device() {
  CUmodule Module = nullptr;
  require(cuModuleLoadData(&Module, KernelsPtx), "load the comparing kernel");
  require(cuModuleGetFunction(&Compare, Module, "compare"), "find a kernel");
  require(cuModuleGetFunction(&Linger, Module, "linger"), "find a kernel");
  require(cuStreamCreate(&Stream, CU_STREAM_NON_BLOCKING), "create a stream");
  require(cuEventCreate(&Start, CU_EVENT_DEFAULT), "create an event");
  require(cuEventCreate(&Stop, CU_EVENT_DEFAULT), "create an event");
}

void Device::copy(CUdeviceptr To, CUdeviceptr From, size_t Bytes) {
  if (Bytes)
    require(cuMemcpyDtoDAsync(To, From, Bytes, Stream), "copy memory");
}

void Device::startClock() {
  long long Cycles = 100'000;
  void *Arguments[] = {&Cycles};
  require(
      cuLaunchKernel(Linger, 1, 1, 1, 1, 1, 1, 0, Stream, Arguments, nullptr),
      "start the clock");
  require(cuEventRecord(Start, Stream), "start the clock");
}

void Device::stopClock() {
  if (CUresult Status = cuEventRecord(Stop, Stream))
    fail(describe(Status));
}

void Device::finish() {
  if (CUresult Status = cuStreamSynchronize(Stream))
    fail(describe(Status));
}

double Device::nanoseconds() {
  finish();
  float Milliseconds = 0;
  require(cuEventElapsedTime(&Milliseconds, Start, Stop), "read the clock");
  return Milliseconds * 1e6;
}

std::vector<Difference>
Device::compare(const std::vector<Comparison> &Comparisons, bool WantError) {
  std::vector<Difference> Found(Comparisons.size());
  size_t Bytes = Found.size() * sizeof(Difference);
  if (!Bytes)
    return Found;
  if (Bytes > ResultBytes) {
    require(cuMemAlloc(&Results, Bytes), "allocate device memory");
    ResultBytes = Bytes;
  }
  require(cuMemcpyHtoDAsync(Results, Found.data(), Bytes, Stream),
          "compare memory");

  constexpr unsigned Threads = 256, BlockBytes = Threads / 32 * PageBytes;
  CUdeviceptr Result = Results;
  int Flag = WantError;
  for (Comparison Each : Comparisons) {
    void *Arguments[] = {&Each.Expected, &Each.Actual, &Each.Bytes, &Flag,
                         &Result};
    unsigned Blocks = std::min<size_t>(Each.Bytes / BlockBytes + 1, 4096);
    if (Each.Bytes)
      require(cuLaunchKernel(Compare, Blocks, 1, 1, Threads, 1, 1, 0, Stream,
                             Arguments, nullptr),
              "compare memory");
    Result += sizeof(Difference);
  }
  require(cuMemcpyDtoHAsync(Found.data(), Results, Bytes, Stream),
          "compare memory");
  finish();
  return Found;
}

} // namespace regopt::replay
