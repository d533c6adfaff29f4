#include "Ancestors.h"

#include "Device.h"
#include "Failure.h"

#include <algorithm>
#include <optional>

namespace regopt::replay {
namespace {

bool isOneRowOnDevice(const CUDA_MEMCPY3D &Copy) {
  auto HasAddress = [](CUmemorytype Type) {
    return Type == CU_MEMORYTYPE_DEVICE || Type == CU_MEMORYTYPE_UNIFIED;
  };
  return HasAddress(Copy.srcMemoryType) && HasAddress(Copy.dstMemoryType) &&
         Copy.Height == 1 && Copy.Depth == 1 &&
         !(Copy.srcY | Copy.srcZ | Copy.dstY | Copy.dstZ);
}

/// Adds one node to a graph. The driver neither fills nor copies memory that
/// the program's graph allocates and frees, so there kernels do that.
struct Adder {
  CUgraph To;
  CUcontext Current;
  /// Null until the graph has allocated.
  const Device *Helper;
  std::vector<CUgraphNode> After;
  CUgraphNode Added = nullptr;

  template <typename Function, typename... Rest>
  CUresult add(Function Call, Rest... Arguments) {
    return Call(&Added, To, After.data(), After.size(), Arguments...);
  }

  CUresult addHelper(const char *Kernel, size_t Threads,
                     std::vector<void *> Arguments) {
    CUDA_KERNEL_NODE_PARAMS Call = Helper->nodeFor(Kernel, Threads);
    Call.kernelParams = Arguments.data();
    return add(cuGraphAddKernelNode, &Call);
  }

  CUresult operator()(const KernelNode &Kernel) {
    allowSharedMemory(Kernel.Call.func, Kernel.Call.sharedMemBytes);
    CUresult Status = add(cuGraphAddKernelNode, &Kernel.Call);
    for (const CUlaunchAttribute &Each : Kernel.Attributes)
      if (!Status)
        Status = cuGraphKernelNodeSetAttribute(Added, Each.id, &Each.value);
    return Status;
  }
  CUresult operator()(const CopyNode &Copy) {
    const CUDA_MEMCPY3D &Call = Copy.Call;
    const CUresult Status =
        add(cuGraphAddMemcpyNode, &Call, Copy.Context ? Copy.Context : Current);
    if (!Status || !Helper || !isOneRowOnDevice(Call))
      return Status;
    CUdeviceptr Into = Call.dstDevice + Call.dstXInBytes,
                From = Call.srcDevice + Call.srcXInBytes;
    size_t Bytes = Call.WidthInBytes;
    return addHelper("copy", Bytes / 16, {&Into, &From, &Bytes});
  }
  CUresult operator()(const FillNode &Fill) {
    CUDA_MEMSET_NODE_PARAMS Call = Fill.Call;
    if (!Helper)
      return add(cuGraphAddMemsetNode, &Call,
                 Fill.Context ? Fill.Context : Current);
    return addHelper("fill", Call.width * Call.height,
                     {&Call.dst, &Call.pitch, &Call.value, &Call.elementSize,
                      &Call.width, &Call.height});
  }
  CUresult operator()(const CUDA_HOST_NODE_PARAMS &Call) {
    return add(cuGraphAddHostNode, &Call);
  }
  CUresult operator()(const EventNode &Use) {
    return add(Use.Waits ? cuGraphAddEventWaitNode : cuGraphAddEventRecordNode,
               Use.Event);
  }
  /// The others only keep the order.
  template <typename Other> CUresult operator()(const Other &) {
    return add(cuGraphAddEmptyNode);
  }
};

} // namespace

static bool isUpdatedByDevice(const KernelNode &Kernel) {
  return std::ranges::count(Kernel.Attributes,
                            CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE,
                            &CUlaunchAttribute::id);
}

static void requireRepeatable(const Node &Earlier, bool DeviceMayLaunch) {
  const std::string Follows = "in its CUDA graph it follows ";
  if (const auto *Opaque = std::get_if<OpaqueNode>(&Earlier.Work))
    fail(Follows + Opaque->What);
  const auto *Kernel = std::get_if<KernelNode>(&Earlier.Work);
  if (Kernel && isUpdatedByDevice(*Kernel))
    fail(Follows + "a node that kernels may change");
  if (Kernel && DeviceMayLaunch)
    fail(Follows + "a kernel that may launch another graph");
}

std::vector<Span> runAncestors(const Executable &Whole, size_t Index,
                               bool DeviceMayLaunch, Ledger &History) {
  constexpr const char *Action = "run the nodes before it in its CUDA graph";
  const Graph &Nodes = Whole.Nodes;
  if (isUpdatedByDevice(std::get<KernelNode>(Nodes[Index].Work)))
    fail("kernels may change its node in the CUDA graph");

  CUcontext Current = nullptr;
  CUgraph Part = nullptr;
  require(cuCtxGetCurrent(&Current), Action);
  require(cuGraphCreate(&Part, 0), Action);
  std::map<size_t, CUgraphNode> Copies;
  std::map<CUdeviceptr, Span> Allocated;
  CUstream Stream = nullptr;
  require(cuStreamCreate(&Stream, CU_STREAM_NON_BLOCKING), Action);
  std::optional<Device> Helper;
  for (size_t Each : Nodes.ancestorsOf(Index)) {
    const Node &Earlier = Nodes[Each];
    requireRepeatable(Earlier, DeviceMayLaunch);
    Adder Add{Part, Current, Helper ? &*Helper : nullptr};
    for (size_t Before : Earlier.After)
      // Two nodes may have edges of several kinds between them.
      if (!std::ranges::count(Add.After, Copies.at(Before)))
        Add.After.push_back(Copies.at(Before));
    require(Earlier.IsEnabled ? std::visit(Add, Earlier.Work)
                              : Add(std::monostate()),
            Action);
    Copies[Each] = Add.Added;
    if (const auto *Memory = std::get_if<MemoryNode>(&Earlier.Work)) {
      Allocated[Memory->Allocation.Address] = Memory->Allocation;
      History.recordAllocation({Memory->Allocation.Address, 0});
      // A graph's allocations have their addresses for good, and an upload
      // puts memory behind them.
      if (Memory->Allocation.Bytes && !Helper) {
        require(cuGraphUpload(Whole.Handle, Stream),
                "allocate the memory of its CUDA graph");
        Helper.emplace(Stream);
      }
    }
  }
  if (Copies.empty())
    return {};

  CUgraphExec Runnable = nullptr;
  require(cuGraphInstantiateWithFlags(&Runnable, Part, 0), Action);
  require(cuGraphLaunch(Runnable, Stream), Action);
  require(cuStreamSynchronize(Stream), Action);

  std::vector<Span> Live;
  for (const auto &[Address, Each] : Allocated)
    if (Each.Bytes)
      Live.push_back(Each);
  return Live;
}

} // namespace regopt::replay
