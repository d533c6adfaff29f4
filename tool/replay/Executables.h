// Follows the program's executable graphs through their updates.
#ifndef REGOPT_TOOL_REPLAY_EXECUTABLES_H
#define REGOPT_TOOL_REPLAY_EXECUTABLES_H

#include "Graph.h"

#include <atomic>
#include <memory>

namespace regopt::replay {

struct Executable {
  CUgraphExec Handle;
  Graph Nodes;
  bool IsForDevice = false;
  /// The driver call after which Nodes may be out of date, or empty.
  std::string LostAt;

  /// Why it is unknown how often the node runs, or nothing.
  std::string whyUncounted(size_t Index) const;
};

struct GraphLaunch {
  CUgraphExec Handle;
  CUstream Stream;
};

/// None when the call launches no graph.
std::optional<GraphLaunch> readGraphLaunch(CUpti_CallbackId Call,
                                           const void *Arguments);

/// Any thread may call any member. As the driver requires, the program uses
/// each graph in one thread at a time.
class Executables {
public:
  /// The call has returned with success. Returns the graph that it has
  /// instantiated, if it has.
  std::shared_ptr<const Executable> recordCall(CUpti_CallbackId Call,
                                               const CUpti_CallbackData &Data);
  /// Null when it was made in a way that is not followed.
  std::shared_ptr<const Executable> find(CUgraphExec Handle);
  /// Whether any kernel may launch a graph.
  bool deviceMayLaunch() const { return DeviceMayLaunch; }

private:
  std::shared_ptr<const Executable> add(CUgraphExec Handle, CUgraph From,
                                        uint64_t Flags);
  /// False when it is none that can be followed.
  bool update(Graph &Nodes, CUpti_CallbackId Call, const void *Arguments);
  bool setNode(Graph &Nodes, CUgraphNode Handle, const CUgraphNodeParams &New);

  std::mutex Guard;
  std::map<CUgraphExec, std::shared_ptr<Executable>> Known;
  ConditionalBodies Bodies;
  std::atomic<bool> DeviceMayLaunch = false;
};

} // namespace regopt::replay

#endif
