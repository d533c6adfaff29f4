#include "Device.h"

#include "Failure.h"

#include <algorithm>
#include <string_view>

namespace regopt::replay {

constexpr std::string_view KernelsPtx =
#include "Kernels.ptx.inc"
    ;

Device::Device() {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it ends in 0.
  require(cuModuleLoadData(&Module, KernelsPtx.data()),
          "load the comparing kernel");
  require(cuStreamCreate(&Stream, CU_STREAM_NON_BLOCKING), "create a stream");
  require(cuEventCreate(&Start, CU_EVENT_DEFAULT), "create an event");
  require(cuEventCreate(&Stop, CU_EVENT_DEFAULT), "create an event");
}

CUdeviceptr Device::allocate(size_t Bytes) {
  constexpr size_t MiB = 1 << 20;
  CUdeviceptr Place = 0;
  if (!Bytes)
    return Place;
  const CUresult Status = cuMemAlloc(&Place, Bytes);
  if (Status == CUDA_ERROR_OUT_OF_MEMORY) {
    size_t Free = 0, Capacity = 0;
    cuMemGetInfo(&Free, &Capacity);
    fail("too little GPU memory for a copy of the program's: " +
         std::to_string(Bytes / MiB) + " MiB are needed and " +
         std::to_string(Free / MiB) + " MiB are free; run a smaller problem");
  }
  require(Status, "allocate device memory");
  require(cuMemsetD8Async(Place, 0, Bytes, Stream), "clear memory");
  return Place;
}

void Device::upload(CUdeviceptr To, const void *From, size_t Bytes) {
  if (Bytes)
    require(cuMemcpyHtoDAsync(To, From, Bytes, Stream), "copy memory");
  finish();
}

void Device::download(void *To, CUdeviceptr From, size_t Bytes) {
  if (Bytes)
    require(cuMemcpyDtoHAsync(To, From, Bytes, Stream), "copy memory");
  finish();
}

void Device::launch(const char *Kernel, size_t Threads,
                    std::vector<void *> Arguments) {
  constexpr size_t Block = 256, MostBlocks = 4096;
  CUfunction Function = nullptr;
  require(cuModuleGetFunction(&Function, Module, Kernel), "find a kernel");
  require(cuLaunchKernel(Function, std::min(Threads / Block + 1, MostBlocks), 1,
                         1, Block, 1, 1, 0, Stream, Arguments.data(), nullptr),
          "launch a kernel of the replay's");
}

void Device::copy(CUdeviceptr To, CUdeviceptr From, size_t Bytes) {
  if (Bytes)
    require(cuMemcpyDtoDAsync(To, From, Bytes, Stream), "copy memory");
}

void Device::startClock() {
  long long Cycles = 100'000;
  launch("linger", 1, {&Cycles});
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
Device::compare(const std::vector<Comparison> &Comparisons) {
  std::vector<Difference> Found(Comparisons.size());
  size_t Bytes = Found.size() * sizeof(Difference);
  if (Bytes > ResultBytes) {
    Results = allocate(Bytes);
    ResultBytes = Bytes;
  }
  upload(Results, Found.data(), Bytes);
  CUdeviceptr Result = Results;
  for (Comparison Each : Comparisons) {
    if (Each.Bytes)
      launch("compare", Each.Bytes / PageBytes * 32,
             {&Each.Expected, &Each.Actual, &Each.Bytes, &Result});
    Result += sizeof(Difference);
  }
  download(Found.data(), Results, Bytes);
  return Found;
}

} // namespace regopt::replay
