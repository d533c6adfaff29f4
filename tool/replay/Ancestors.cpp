#include "Ancestors.h"

#include "Failure.h"

#include <algorithm>

namespace regopt::replay {
namespace {

/// Adds one node to a graph.
struct Adder {
  CUgraph To;
  CUcontext Current;
  std::vector<CUgraphNode> After;
  CUgraphNode Added = nullptr;

  template <typename Function, typename... Rest>
  CUresult add(Function Call, Rest... Arguments) {
    return Call(&Added, To, After.data(), After.size(), Arguments...);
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
    return add(cuGraphAddMemcpyNode, &Copy.Call,
               Copy.Context ? Copy.Context : Current);
  }
  CUresult operator()(const FillNode &Fill) {
    return add(cuGraphAddMemsetNode, &Fill.Call,
               Fill.Context ? Fill.Context : Current);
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
  bool Allocates = false;
  for (size_t Each : Nodes.ancestorsOf(Index)) {
    const Node &Earlier = Nodes[Each];
    requireRepeatable(Earlier, DeviceMayLaunch);
    Adder Add{Part, Current};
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
      Allocates |= Memory->Allocation.Bytes > 0;
    }
  }
  if (Copies.empty())
    return {};

  CUstream Stream = nullptr;
  CUgraphExec Runnable = nullptr;
  require(cuStreamCreate(&Stream, CU_STREAM_NON_BLOCKING), Action);
  // A graph's allocations have their addresses for good, and an upload puts
  // memory behind them.
  if (Allocates)
    require(cuGraphUpload(Whole.Handle, Stream),
            "allocate the memory of its CUDA graph");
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
