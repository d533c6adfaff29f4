#include "Device.h"

#include "Failure.h"

#include <algorithm>
#include <string_view>

namespace regopt::replay {

constexpr std::string_view KernelsPtx =
#include "Kernels.ptx.inc"
    ;

/// A driver takes no PTX of a later version than its own, and nvcc writes its
/// latest. These kernels need nothing that is new.
static std::string ptxForAnyDriver() {
  return ".version 8.4\n.target sm_70\n" +
         std::string(KernelsPtx.substr(KernelsPtx.find(".address_size")));
}

Device::Device(CUstream Model) {
  require(cuModuleLoadData(&Module, ptxForAnyDriver().c_str()),
          "load the comparing kernel");
  require(cuStreamCreate(&Stream, CU_STREAM_NON_BLOCKING), "create a stream");
  cuStreamCopyAttributes(Stream, Model);
  require(cuEventCreate(&Finished,
                        CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING),
          "create an event");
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

CUDA_KERNEL_NODE_PARAMS Device::nodeFor(const char *Kernel,
                                        size_t Threads) const {
  constexpr size_t Block = 256, MostBlocks = 4096;
  CUfunction Function = nullptr;
  require(cuModuleGetFunction(&Function, Module, Kernel), "find a kernel");
  const unsigned Blocks = std::min(Threads / Block + 1, MostBlocks);
  return {Function, Blocks, 1, 1, Block, 1, 1};
}

void Device::launch(const char *Kernel, size_t Threads,
                    std::vector<void *> Arguments) {
  const CUDA_KERNEL_NODE_PARAMS Call = nodeFor(Kernel, Threads);
  require(cuLaunchKernel(Call.func, Call.gridDimX, 1, 1, Call.blockDimX, 1, 1,
                         0, Stream, Arguments.data(), nullptr),
          "launch a kernel of the replay's");
}

/// With a kernel, since the driver copies only what it counts as allocated.
void Device::copy(CUdeviceptr To, CUdeviceptr From, size_t Bytes) {
  if (Bytes)
    launch("copy", Bytes / 16, {&To, &From, &Bytes});
}

void Device::fillCacheFrom(CUdeviceptr Address, size_t Bytes) {
  CUdevice Card = 0;
  int CacheBytes = 0;
  cuCtxGetDevice(&Card);
  cuDeviceGetAttribute(&CacheBytes, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, Card);
  size_t Count = std::min(Bytes, size_t(2) * CacheBytes) / 16;
  launch("touch", Count, {&Address, &Count});
}

/// It sleeps, and leaves the cores to the compiler.
void Device::finish() {
  CUresult Status = cuEventRecord(Finished, Stream);
  if (!Status)
    Status = cuEventSynchronize(Finished);
  if (Status)
    fail(describe(Status));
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
