// Launches one kernel in the way, and on the kind of memory, that its argument
// names. -DWRONG, -DROUNDED, -DFAULT and -DHANG plant a defect in the kernel.
#include <cuda.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

constexpr unsigned Count = 1 << 19, Threads = 128, Blocks = 64;
constexpr size_t Bytes = Count * sizeof(float);

namespace {
__constant__ float Weights[4];
__device__ float Offset;
} // namespace
static __device__ unsigned Launches;
__managed__ float Gain;
__device__ float Table[Count];

namespace {
// It updates Data in place, so a replay on memory that was not restored shows.
template <typename Real> __global__ void update(Real *Data, unsigned Size) {
  extern __shared__ float Staged[];
  Staged[threadIdx.x] = Weights[threadIdx.x % 4];
  __syncthreads();
  const unsigned First = blockIdx.x * blockDim.x + threadIdx.x;
  for (unsigned I = First; I < Size; I += gridDim.x * blockDim.x)
    Data[I] = Data[I] * Staged[threadIdx.x ^ 1] * Gain + Offset + Table[I];
  if (First != 0)
    return;
  ++Launches;
#if defined(WRONG)
  Data[0] += 1;
#elif defined(ROUNDED)
  Data[0] *= 1.0000002f;
#elif defined(FAULT)
  Data[size_t(Size) << 24] = 0;
#elif defined(HANG)
  while (*static_cast<volatile float *>(&Offset) != 0) {
  }
#endif
}
} // namespace

extern "C" __global__ void fill(float *Data, unsigned Size) {
  for (unsigned I = threadIdx.x; I < Size; I += blockDim.x)
    Data[I] = 1 + I % 1000 * 0.37f;
}

__global__ void total(const float *Data, float *Sum) {
  atomicAdd(Sum, Data[blockIdx.x * blockDim.x + threadIdx.x]);
}

#define CHECK(Call)                                                            \
  if (int Status = (Call)) {                                                   \
    std::fprintf(stderr, "%s: error %d\n", #Call, Status);                     \
    std::exit(1);                                                              \
  }

static void *mapVirtualMemory() {
  CUmemAllocationProp Kind = {CU_MEM_ALLOCATION_TYPE_PINNED};
  Kind.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  CUmemAccessDesc Access = {Kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUmemGenericAllocationHandle Handle;
  CUdeviceptr Address;
  CHECK(cuMemCreate(&Handle, Bytes, &Kind, 0));
  CHECK(cuMemAddressReserve(&Address, Bytes, 0, 0, 0));
  CHECK(cuMemMap(Address, Bytes, 0, Handle, 0));
  CHECK(cuMemSetAccess(Address, Bytes, &Access, 1));
  return reinterpret_cast<void *>(Address);
}

static float *allocate(const std::string &Mode, cudaStream_t Stream) {
  void *Data = nullptr;
  size_t Pitch, Free, Capacity;
  if (Mode == "managed") {
    CHECK(cudaMallocManaged(&Data, Bytes));
  } else if (Mode == "pitched") {
    CHECK(cudaMallocPitch(&Data, &Pitch, 4000, Bytes / 4000 + 1));
  } else if (Mode == "pool") {
    CHECK(cudaMallocAsync(&Data, 4 * Bytes, Stream));
    CHECK(cudaFreeAsync(Data, Stream));
    CHECK(cudaMallocAsync(&Data, Bytes, Stream));
  } else if (Mode == "pinned") {
    CHECK(cudaMallocHost(&Data, Bytes));
  } else if (Mode == "registered") {
    void *Host = std::malloc(Bytes);
    CHECK(cudaHostRegister(Host, Bytes, cudaHostRegisterMapped));
    CHECK(cudaHostGetDevicePointer(&Data, Host, 0));
  } else if (Mode == "mapped") {
    Data = mapVirtualMemory();
  } else if (Mode == "symbol") {
    CHECK(cudaGetSymbolAddress(&Data, Table));
  } else if (Mode == "full") {
    CHECK(cudaMemGetInfo(&Free, &Capacity));
    CHECK(cudaMalloc(&Data, Free / 3 * 2));
  } else {
    CHECK(cudaMalloc(&Data, 8 * Bytes));
    CHECK(cudaFree(Data));
    CHECK(cudaMalloc(&Data, Bytes));
  }
  return static_cast<float *>(Data);
}

static void launchFromCubin(const char *File, float *Data) {
  struct {
    float *Data;
    unsigned Size;
  } Packed = {Data, Count / 2};
  size_t PackedBytes = sizeof(float *) + sizeof(unsigned);
  void *Extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &Packed,
                   CU_LAUNCH_PARAM_BUFFER_SIZE, &PackedBytes,
                   CU_LAUNCH_PARAM_END};
  CUmodule Module;
  CUfunction Kernel;
  CHECK(cuModuleLoad(&Module, File));
  CHECK(cuModuleGetFunction(&Kernel, Module, "fill"));
  CHECK(cuLaunchKernel(Kernel, 1, 1, 1, Threads, 1, 1, 0, 0, nullptr, Extra));
}

static void launch(const std::string &Mode, cudaStream_t Stream, float *Data) {
  unsigned Size = Count, Shared = Threads * sizeof(float);
  void *Arguments[] = {&Data, &Size};
  void *Kernel = reinterpret_cast<void *>(update<float>);
  cudaGraph_t Graph;
  if (Mode == "cooperative") {
    CHECK(cudaLaunchCooperativeKernel(Kernel, Blocks, Threads, Arguments,
                                      Shared, Stream));
  } else if (Mode == "extended") {
    cudaLaunchAttribute Priority = {cudaLaunchAttributePriority};
    cudaLaunchConfig_t Config = {Blocks, Threads, Shared, Stream, &Priority, 1};
    CHECK(cudaLaunchKernelExC(&Config, Kernel, Arguments));
  } else if (Mode == "shared") {
    CHECK(cudaFuncSetAttribute(
        Kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000));
    update<<<Blocks, Threads, 60000, Stream>>>(Data, Size);
  } else if (Mode == "capture" || Mode == "node") {
    if (Mode == "capture") {
      CHECK(cudaStreamBeginCapture(Stream, cudaStreamCaptureModeGlobal));
      update<<<Blocks, Threads, Shared, Stream>>>(Data, Size);
      CHECK(cudaStreamEndCapture(Stream, &Graph));
    } else {
      cudaKernelNodeParams Call = {Kernel, Blocks, Threads, Shared, Arguments};
      cudaGraphNode_t Node;
      CHECK(cudaGraphCreate(&Graph, 0));
      CHECK(cudaGraphAddKernelNode(&Node, Graph, nullptr, 0, &Call));
    }
    cudaGraphExec_t Runnable;
    CHECK(cudaGraphInstantiate(&Runnable, Graph));
    CHECK(cudaGraphLaunch(Runnable, Stream));
  } else if (Mode == "atomics") {
    total<<<Count / Threads - 1, Threads, 0, Stream>>>(Data, Data + Count - 1);
  } else {
    update<<<Blocks, Threads, Shared, Stream>>>(Data, Size);
  }
}

int main(int Argc, char **Argv) {
  const std::string Mode = Argc > 1 ? Argv[1] : "plain";
  const float HostWeights[] = {0.5f, 1.5f, 2.5f, 3.5f}, HostOffset = 7;
  CHECK(cudaMemcpyToSymbol(Weights, HostWeights, sizeof(HostWeights)));
  CHECK(cudaMemcpyToSymbol(Offset, &HostOffset, sizeof(HostOffset)));
  Gain = 1.25f;

  cudaStream_t Stream = 0;
  if (Mode != "plain")
    CHECK(cudaStreamCreateWithFlags(&Stream, cudaStreamNonBlocking));
  float *Data = allocate(Mode, Stream);
  if (Mode == "driver")
    launchFromCubin(Argv[2], Data);
  fill<<<1, 1024, 0, Stream>>>(Data, Count);

  if (Mode == "threads")
    std::thread([] {
      void *Other;
      CHECK(cudaMalloc(&Other, Bytes));
      for (int Value = 0;; ++Value)
        if (cudaMemset(Other, Value, Bytes) || cudaStreamSynchronize(0))
          return;
    }).detach();
  for (int Step = 0; Step < 3; ++Step) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    launch(Mode, Stream, Data);
  }
  CHECK(cudaDeviceSynchronize());
}
