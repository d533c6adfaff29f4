#include "Executables.h"

#include "Streams.h"

namespace regopt::replay {

std::string Executable::whyUncounted(size_t Index) const {
  if (Nodes[Index].IsConditional)
    return "it is in a conditional node of a CUDA graph, where the GPU decides "
           "how often it runs";
  if (IsForDevice)
    return "it is in a CUDA graph that kernels may launch";
  if (!LostAt.empty())
    return "its CUDA graph was changed by a call of " + LostAt +
           " that regopt cannot follow";
  return "";
}

std::optional<GraphLaunch> readGraphLaunch(CUpti_CallbackId Call,
                                           const void *Arguments) {
  std::optional<GraphLaunch> Found;
  switch (Call) {
    ON_CALL(cuGraphLaunch, Found = {Args.hGraph, Args.hStream})
    ON_CALL(cuGraphLaunch_ptsz,
            Found = {Args.hGraphExec, perThread(Args.hStream)})
  default:
    break;
  }
  return Found;
}

template <typename Work>
static bool setWork(Graph &Nodes, CUgraphNode Handle, Work New) {
  Node *Found = Nodes.find(Handle);
  if (Found)
    Found->Work = std::move(New);
  return Found;
}

/// Params is one of the driver's three versions of a kernel node's.
template <typename Params>
static bool setKernel(Graph &Nodes, CUgraphNode Handle, const Params &New) {
  Node *Found = Nodes.find(Handle);
  auto *Kernel = Found ? std::get_if<KernelNode>(&Found->Work) : nullptr;
  if (!Kernel)
    return false;
  CUDA_KERNEL_NODE_PARAMS Call = {
      New.func,         New.gridDimX,  New.gridDimY,  New.gridDimZ,
      New.blockDimX,    New.blockDimY, New.blockDimZ, New.sharedMemBytes,
      New.kernelParams, New.extra};
  if constexpr (requires { New.kern; })
    Call.kern = New.func ? nullptr : New.kern;
  // An update cannot change it.
  Call.ctx = Kernel->Call.ctx;
  *Kernel = {Call, std::move(Kernel->Attributes)};
  return true;
}

static bool setEnabled(Graph &Nodes, CUgraphNode Handle, bool IsEnabled) {
  Node *Found = Nodes.find(Handle);
  if (Found)
    Found->IsEnabled = IsEnabled;
  return Found;
}

bool Executables::setNode(Graph &Nodes, CUgraphNode Handle,
                          const CUgraphNodeParams &New) {
  const CUDA_MEMSET_NODE_PARAMS_v2 &Fill = New.memset;
  switch (New.type) {
  case CU_GRAPH_NODE_TYPE_KERNEL:
    return setKernel(Nodes, Handle, New.kernel);
  case CU_GRAPH_NODE_TYPE_MEMCPY:
    return setWork(Nodes, Handle,
                   CopyNode{New.memcpy.copyParams, New.memcpy.copyCtx});
  case CU_GRAPH_NODE_TYPE_MEMSET:
    return setWork(Nodes, Handle,
                   FillNode{{Fill.dst, Fill.pitch, Fill.value, Fill.elementSize,
                             Fill.width, Fill.height},
                            Fill.ctx});
  case CU_GRAPH_NODE_TYPE_HOST:
    return setWork(Nodes, Handle,
                   CUDA_HOST_NODE_PARAMS{New.host.fn, New.host.userData});
  case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
    return setWork(Nodes, Handle, EventNode{New.eventWait.event, true});
  case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
    return setWork(Nodes, Handle, EventNode{New.eventRecord.event, false});
  case CU_GRAPH_NODE_TYPE_GRAPH:
    return Nodes.updateChild(Handle, {New.graph.graph, Bodies});
  default:
    const Node *Found = Nodes.find(Handle);
    return Found && std::holds_alternative<OpaqueNode>(Found->Work);
  }
}

bool Executables::update(Graph &Nodes, CUpti_CallbackId Call,
                         const void *Arguments) {
  switch (Call) {
    ON_CALL(cuGraphExecUpdate, return Nodes.update({Args.hGraph, Bodies}))
    ON_CALL(cuGraphExecUpdate_v2, return Nodes.update({Args.hGraph, Bodies}))
    ON_CALL(cuGraphExecChildGraphNodeSetParams,
            return Nodes.updateChild(Args.hNode, {Args.childGraph, Bodies}))
    ON_CALL(cuGraphNodeSetEnabled,
            return setEnabled(Nodes, Args.hNode, Args.isEnabled))
    ON_CALL(cuGraphExecNodeSetParams,
            return setNode(Nodes, Args.hNode, *Args.nodeParams))
    ON_CALL(cuGraphExecKernelNodeSetParams,
            return setKernel(Nodes, Args.hNode, *Args.nodeParams))
    ON_CALL(cuGraphExecKernelNodeSetParams_v2,
            return setKernel(Nodes, Args.hNode, *Args.nodeParams))
    ON_CALL(
        cuGraphExecMemcpyNodeSetParams,
        return setWork(Nodes, Args.hNode, CopyNode{*Args.copyParams, Args.ctx}))
    ON_CALL(cuGraphExecMemsetNodeSetParams,
            return setWork(Nodes, Args.hNode,
                           FillNode{*Args.memsetParams, Args.ctx}))
    ON_CALL(cuGraphExecHostNodeSetParams,
            return setWork(Nodes, Args.hNode, *Args.nodeParams))
    ON_CALL(cuGraphExecEventWaitNodeSetEvent,
            return setWork(Nodes, Args.hNode, EventNode{Args.event, true}))
    ON_CALL(cuGraphExecEventRecordNodeSetEvent,
            return setWork(Nodes, Args.hNode, EventNode{Args.event, false}))
  // These nodes are never run.
  case CUPTI_DRIVER_TRACE_CBID_cuGraphExecBatchMemOpNodeSetParams:
  case CUPTI_DRIVER_TRACE_CBID_cuGraphExecExternalSemaphoresSignalNodeSetParams:
  case CUPTI_DRIVER_TRACE_CBID_cuGraphExecExternalSemaphoresWaitNodeSetParams:
    return true;
  default:
    break;
  }
  return false;
}

std::shared_ptr<const Executable>
Executables::add(CUgraphExec Handle, CUgraph From, uint64_t Flags) {
  const bool IsForDevice = Flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH;
  if (IsForDevice)
    DeviceMayLaunch = true;
  return Known[Handle] = std::make_shared<Executable>(
             Executable{Handle, {From, Bodies}, IsForDevice});
}

/// It goes by the name, so as to catch those of drivers yet to come.
static bool isUpdate(std::string_view Call) {
  return Call.starts_with("cuGraphNodeSetEnabled") ||
         (Call.starts_with("cuGraphExec") &&
          !Call.starts_with("cuGraphExecGet") &&
          !Call.starts_with("cuGraphExecDestroy"));
}

std::shared_ptr<const Executable>
Executables::recordCall(CUpti_CallbackId Call, const CUpti_CallbackData &Data) {
  const std::string_view Name = Data.functionName ? Data.functionName : "";
  if (!Name.starts_with("cuGraph"))
    return nullptr;
  const void *Arguments = Data.functionParams;
  std::scoped_lock Lock(Guard);
  // Each takes the executable graph first.
  if (isUpdate(Name))
    if (auto Found = Known.find(*static_cast<const CUgraphExec *>(Arguments));
        Found != Known.end() && !update(Found->second->Nodes, Call, Arguments))
      Found->second->LostAt = Name;

  auto Add = [&](const auto &Args, uint64_t Flags) {
    return add(*Args.phGraphExec, Args.hGraph, Flags);
  };
  // The driver does not repeat what a conditional node holds.
  auto NoteBodies = [&](const auto &Args) {
    const CUDA_CONDITIONAL_NODE_PARAMS &New = Args.nodeParams->conditional;
    if (Args.nodeParams->type == CU_GRAPH_NODE_TYPE_CONDITIONAL)
      Bodies[*Args.phGraphNode] = {New.phGraph_out, New.phGraph_out + New.size};
  };
  switch (Call) {
    ON_CALL(cuGraphInstantiate, return Add(Args, 0))
    ON_CALL(cuGraphInstantiate_v2, return Add(Args, 0))
    ON_CALL(cuGraphInstantiateWithFlags, return Add(Args, Args.flags))
    ON_CALL(cuGraphInstantiateWithParams,
            return Add(Args, Args.instantiateParams->flags))
    ON_CALL(cuGraphInstantiateWithParams_ptsz,
            return Add(Args, Args.instantiateParams->flags))
    ON_CALL(cuGraphExecDestroy, Known.erase(Args.hGraphExec))
    ON_CALL(cuGraphAddNode, NoteBodies(Args))
    ON_CALL(cuGraphAddNode_v2, NoteBodies(Args))
  default:
    break;
  }
  return nullptr;
}

std::shared_ptr<const Executable> Executables::find(CUgraphExec Handle) {
  std::scoped_lock Lock(Guard);
  const auto Found = Known.find(Handle);
  return Found == Known.end() ? nullptr : Found->second;
}

} // namespace regopt::replay
