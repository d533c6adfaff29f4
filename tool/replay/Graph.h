// What an executable graph does. The driver tells that of a graph alone, which
// the program may change or destroy once it is instantiated, so this is a copy.
#ifndef REGOPT_TOOL_REPLAY_GRAPH_H
#define REGOPT_TOOL_REPLAY_GRAPH_H

#include "Launch.h"
#include "Ledger.h"

#include <variant>

namespace regopt::replay {

/// A kernel node, with its own copy of the arguments.
class KernelNode {
public:
  KernelNode(const CUDA_KERNEL_NODE_PARAMS &From,
             std::vector<CUlaunchAttribute> Attributes);
  KernelNode(KernelNode &&) = default;
  KernelNode &operator=(KernelNode &&) = default;

  /// A CUfunction or a CUkernel.
  void *handle() const {
    return Call.func ? static_cast<void *>(Call.func) : Call.kern;
  }
  Launch launchOn(CUstream Stream) const;

  CUDA_KERNEL_NODE_PARAMS Call;
  std::vector<CUlaunchAttribute> Attributes;

private:
  /// Call points into these.
  std::vector<std::vector<char>> Values;
  std::vector<void *> Pointers;
};

struct CopyNode {
  CUDA_MEMCPY3D Call;
  /// Null for that of the graph's stream.
  CUcontext Context = nullptr;
};
struct FillNode {
  CUDA_MEMSET_NODE_PARAMS Call;
  CUcontext Context = nullptr;
};
struct EventNode {
  CUevent Event;
  bool Waits;
};
struct MemoryNode {
  /// It frees the address when there are no bytes.
  Span Allocation;
};
/// The nodes of the child graph follow it, and then an empty one that ends it.
struct ChildNode {
  size_t Count;
};
/// One that cannot be run apart from its graph.
struct OpaqueNode {
  /// As in "a conditional node".
  const char *What;
};

struct Node {
  std::variant<std::monostate, KernelNode, CopyNode, FillNode,
               CUDA_HOST_NODE_PARAMS, EventNode, MemoryNode, ChildNode,
               OpaqueNode>
      Work;
  /// The indices of the nodes that it depends on.
  std::vector<size_t> After;
  bool IsEnabled = true;
  /// It is in the body of a conditional node.
  bool IsConditional = false;
};

/// The graphs in each conditional node.
using ConditionalBodies = std::map<CUgraphNode, std::vector<CUgraph>>;

class Graph {
public:
  /// Fails the replay when the driver does not list the nodes.
  Graph(CUgraph From, const ConditionalBodies &Bodies);

  const Node &operator[](size_t Index) const { return Nodes[Index]; }
  /// The indices of all nodes, each after those that it depends on, and
  /// otherwise as they were added.
  const std::vector<size_t> &order() const { return Order; }
  /// Those that have to run before a node, in that order.
  std::vector<size_t> ancestorsOf(size_t Index) const;

  /// Null when there is none.
  Node *find(CUgraphNode Handle);
  /// Takes the work of each node from its counterpart in New, as
  /// cuGraphExecUpdate does. False when that leaves in doubt which nodes are
  /// enabled.
  bool update(Graph New);
  /// The same for a child graph. False when the counterparts are in doubt.
  bool updateChild(CUgraphNode Handle, Graph New);

private:
  void read(CUgraph From, const ConditionalBodies &Bodies);
  void embed(CUgraph Inner, size_t Opening, const ConditionalBodies &Bodies);
  bool takeWork(Graph &New, size_t First, size_t Count);

  /// In the order of their adding.
  std::vector<Node> Nodes;
  std::vector<size_t> Order;
  std::map<CUgraphNode, size_t> Indices;
};

} // namespace regopt::replay

#endif
