#include "Graph.h"

#include "Failure.h"

#include <algorithm>
#include <cstring>
#include <queue>

namespace regopt::replay {

KernelNode::KernelNode(const CUDA_KERNEL_NODE_PARAMS &From,
                       std::vector<CUlaunchAttribute> Attributes)
    : Call(From), Attributes(std::move(Attributes)) {
  auto Keep = [&](const void *Value, size_t Bytes) {
    const auto *Begin = static_cast<const char *>(Value);
    return Values.emplace_back(Begin, Begin + Bytes).data();
  };
  if (const std::string_view Packed = packedArguments(From.extra);
      !Packed.empty()) {
    const size_t Bytes = Packed.size();
    // NOLINTBEGIN(performance-no-int-to-ptr): the driver's own keys.
    Pointers = {CU_LAUNCH_PARAM_BUFFER_POINTER, Keep(Packed.data(), Bytes),
                CU_LAUNCH_PARAM_BUFFER_SIZE, Keep(&Bytes, sizeof(Bytes)),
                CU_LAUNCH_PARAM_END};
    // NOLINTEND(performance-no-int-to-ptr)
    Call.kernelParams = nullptr;
    Call.extra = Pointers.data();
    return;
  }
  if (From.kernelParams)
    for (auto [Offset, Bytes] : parameterLayout(handle()))
      Pointers.push_back(Keep(From.kernelParams[Pointers.size()], Bytes));
  Call.kernelParams = Pointers.data();
  Call.extra = nullptr;
}

Launch KernelNode::launchOn(CUstream Stream) const {
  return {handle(),
          {Call.gridDimX, Call.gridDimY, Call.gridDimZ, Call.blockDimX,
           Call.blockDimY, Call.blockDimZ, Call.sharedMemBytes, Stream},
          Attributes,
          Call.kernelParams,
          Call.extra};
}

/// False for what the driver answers about a node that was never given it.
static bool isSet(const CUlaunchAttribute &Attribute) {
  if (const auto &Size = Attribute.value.clusterDim;
      Attribute.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION ||
      Attribute.id == PreferredClusterAttribute)
    return Size.x * Size.y * Size.z > 1;
  if (Attribute.id == CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW)
    return Attribute.value.accessPolicyWindow.num_bytes;
  int Value = 0;
  std::memcpy(&Value, &Attribute.value, sizeof(Value));
  return Value > 0;
}

static KernelNode readKernel(CUgraphNode Handle,
                             const CUDA_KERNEL_NODE_PARAMS &Call) {
  std::vector<CUlaunchAttribute> Attributes;
  for (CUlaunchAttributeID Id :
       {CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW,
        CU_LAUNCH_ATTRIBUTE_COOPERATIVE, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
        CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE,
        CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE,
        PreferredClusterAttribute, CarveoutAttribute})
    if (CUlaunchAttribute Each = {Id};
        !cuGraphKernelNodeGetAttribute(Handle, Id, &Each.value) && isSet(Each))
      Attributes.push_back(Each);
  return {Call, std::move(Attributes)};
}

static decltype(Node::Work) readWork(CUgraphNode Handle, CUgraphNodeType Type) {
  switch (Type) {
  case CU_GRAPH_NODE_TYPE_EMPTY:
    return {};
  case CU_GRAPH_NODE_TYPE_KERNEL:
    if (CUDA_KERNEL_NODE_PARAMS Call = {};
        !cuGraphKernelNodeGetParams(Handle, &Call))
      return readKernel(Handle, Call);
    break;
  case CU_GRAPH_NODE_TYPE_MEMCPY:
    // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization)
    if (CopyNode Copy = {}; !cuGraphMemcpyNodeGetParams(Handle, &Copy.Call))
      return Copy;
    break;
  case CU_GRAPH_NODE_TYPE_MEMSET:
    if (FillNode Fill = {}; !cuGraphMemsetNodeGetParams(Handle, &Fill.Call))
      return Fill;
    break;
  case CU_GRAPH_NODE_TYPE_HOST:
    if (CUDA_HOST_NODE_PARAMS Call = {};
        !cuGraphHostNodeGetParams(Handle, &Call))
      return Call;
    break;
  case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
    if (CUevent Event = nullptr; !cuGraphEventWaitNodeGetEvent(Handle, &Event))
      return EventNode{Event, /*Waits=*/true};
    break;
  case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
    if (CUevent Event = nullptr;
        !cuGraphEventRecordNodeGetEvent(Handle, &Event))
      return EventNode{Event, /*Waits=*/false};
    break;
  case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
    if (CUDA_MEM_ALLOC_NODE_PARAMS Call = {};
        !cuGraphMemAllocNodeGetParams(Handle, &Call))
      return MemoryNode{{Call.dptr, Call.bytesize}};
    break;
  case CU_GRAPH_NODE_TYPE_MEM_FREE:
    if (Span Freed; !cuGraphMemFreeNodeGetParams(Handle, &Freed.Address))
      return MemoryNode{Freed};
    break;
  case CU_GRAPH_NODE_TYPE_CONDITIONAL:
    return OpaqueNode{"a conditional node"};
  case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP:
  case CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL:
  case CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT:
    return OpaqueNode{"a node that signals or waits for work outside it"};
  default:
    break;
  }
  return OpaqueNode{"a node that regopt cannot read"};
}

static std::vector<CUgraphNode> nodesOf(CUgraph From) {
  size_t Count = 0;
  require(cuGraphGetNodes(From, nullptr, &Count), "read a graph");
  std::vector<CUgraphNode> Handles(Count);
  if (Count)
    require(cuGraphGetNodes(From, Handles.data(), &Count), "read a graph");
  return Handles;
}

static std::vector<CUgraphNode> dependenciesOf(CUgraphNode Handle) {
  size_t Count = 0;
  require(cuGraphNodeGetDependencies_v2(Handle, nullptr, nullptr, &Count),
          "read a graph");
  std::vector<CUgraphNode> Handles(Count);
  std::vector<CUgraphEdgeData> Kinds(Count);
  if (Count)
    require(cuGraphNodeGetDependencies_v2(Handle, Handles.data(), Kinds.data(),
                                          &Count),
            "read a graph");
  return Handles;
}

void Graph::embed(CUgraph Inner, size_t Opening,
                  const ConditionalBodies &Bodies) {
  const size_t First = Nodes.size();
  read(Inner, Bodies);
  for (size_t I = First; I < Nodes.size(); ++I)
    if (Nodes[I].After.empty())
      Nodes[I].After = {Opening};
}

void Graph::read(CUgraph From, const ConditionalBodies &Bodies) {
  const std::vector<CUgraphNode> Handles = nodesOf(From);
  // What a node's dependents wait for: itself, or the end of what it holds.
  std::map<CUgraphNode, size_t> Ends;
  for (CUgraphNode Handle : Handles) {
    const size_t Own = Indices[Handle] = Nodes.size();
    CUgraphNodeType Type = CU_GRAPH_NODE_TYPE_CONDITIONAL;
    cuGraphNodeGetType(Handle, &Type);
    Nodes.push_back({readWork(Handle, Type)});
    if (CUgraph Child = nullptr;
        Type == CU_GRAPH_NODE_TYPE_GRAPH &&
        !cuGraphChildGraphNodeGetGraph(Handle, &Child)) {
      embed(Child, Own, Bodies);
      Nodes[Own].Work = ChildNode{Nodes.size() - Own - 1};
    } else if (Type == CU_GRAPH_NODE_TYPE_CONDITIONAL &&
               Bodies.contains(Handle)) {
      for (CUgraph Body : Bodies.at(Handle))
        embed(Body, Own, Bodies);
      for (size_t I = Own + 1; I < Nodes.size(); ++I)
        Nodes[I].IsConditional = true;
    }
    if (Nodes.size() > Own + 1) {
      Node End;
      for (size_t I = Own + 1; I < Nodes.size(); ++I)
        End.After.push_back(I);
      Nodes.push_back(std::move(End));
    }
    Ends[Handle] = Nodes.size() - 1;
  }
  for (CUgraphNode Handle : Handles)
    for (CUgraphNode Earlier : dependenciesOf(Handle))
      Nodes[Indices.at(Handle)].After.push_back(Ends.at(Earlier));
}

Graph::Graph(CUgraph From, const ConditionalBodies &Bodies) {
  read(From, Bodies);
  std::vector<std::vector<size_t>> Dependents(Nodes.size());
  std::vector<size_t> Waiting;
  std::priority_queue<size_t, std::vector<size_t>, std::greater<>> Ready;
  for (size_t I = 0; I < Nodes.size(); ++I) {
    for (size_t Earlier : Nodes[I].After)
      Dependents[Earlier].push_back(I);
    if (!Waiting.emplace_back(Nodes[I].After.size()))
      Ready.push(I);
  }
  while (!Ready.empty()) {
    Order.push_back(Ready.top());
    Ready.pop();
    for (size_t Later : Dependents[Order.back()])
      if (!--Waiting[Later])
        Ready.push(Later);
  }
}

std::vector<size_t> Graph::ancestorsOf(size_t Index) const {
  std::vector<bool> IsNeeded(Nodes.size());
  for (auto At = Order.rbegin(); At != Order.rend(); ++At)
    if (*At == Index || IsNeeded[*At])
      for (size_t Earlier : Nodes[*At].After)
        IsNeeded[Earlier] = true;
  std::vector<size_t> Ancestors = Order;
  std::erase_if(Ancestors, [&](size_t Each) { return !IsNeeded[Each]; });
  return Ancestors;
}

Node *Graph::find(CUgraphNode Handle) {
  const auto Found = Indices.find(Handle);
  return Found == Indices.end() ? nullptr : &Nodes[Found->second];
}

/// The driver pairs nodes by their edges. Where both graphs were built in one
/// order, that is the same as by index; otherwise this does nothing.
bool Graph::takeWork(Graph &New, size_t First, size_t Count) {
  if (New.Nodes.size() != Count)
    return false;
  for (size_t I = 0; I < Count; ++I) {
    std::vector<size_t> Within;
    for (size_t Earlier : Nodes[First + I].After)
      if (Earlier >= First)
        Within.push_back(Earlier - First);
    if (Within != New.Nodes[I].After)
      return false;
  }
  for (size_t I = 0; I < Count; ++I)
    Nodes[First + I].Work = std::move(New.Nodes[I].Work);
  return true;
}

bool Graph::update(Graph New) {
  if (takeWork(New, 0, Nodes.size()))
    return true;
  const bool AllAreEnabled = std::ranges::all_of(Nodes, &Node::IsEnabled);
  *this = std::move(New);
  // Later updates name the nodes of the graph that was instantiated.
  Indices.clear();
  return AllAreEnabled;
}

bool Graph::updateChild(CUgraphNode Handle, Graph New) {
  const Node *Opening = find(Handle);
  const auto *Child =
      Opening ? std::get_if<ChildNode>(&Opening->Work) : nullptr;
  return Child && takeWork(New, Indices.at(Handle) + 1, Child->Count);
}

} // namespace regopt::replay
