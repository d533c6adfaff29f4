// One kernel launch, whichever driver call made it.
#ifndef REGOPT_TOOL_REPLAY_LAUNCH_H
#define REGOPT_TOOL_REPLAY_LAUNCH_H

#include "Model/Geometry.h"

#include <optional>
#include <string_view>
#include <vector>

#include <cupti.h>

namespace regopt::replay {

/// It points into the intercepted call's arguments, and lives no longer.
struct Launch {
  /// A CUfunction or a CUkernel.
  void *Handle = nullptr;
  /// Without attributes.
  CUlaunchConfig Config = {};
  /// Those that shape the launch, and none that tie it to other work.
  std::vector<CUlaunchAttribute> Attributes;
  void **Parameters = nullptr;
  void **Extra = nullptr;
  /// The call adds a node to a graph.
  bool IsGraphNode = false;

  /// Whether it goes into a graph and not to the GPU.
  bool isRecorded() const;
  Geometry size() const;
  /// Queues the launch with another kernel and size, on another stream.
  CUresult repeat(CUfunction Kernel, const Geometry &Size,
                  CUstream Stream) const;
  /// The bytes of each argument.
  std::vector<std::string_view> arguments(CUfunction Kernel) const;
  /// Of the arguments, less the addresses, which differ from run to run.
  uint64_t digestOfArguments(CUfunction Kernel) const;
};

/// None when the call launches no kernel.
std::optional<Launch> readLaunch(CUpti_CallbackId Call, const void *Arguments);

/// The offset and size of each parameter.
std::vector<std::pair<size_t, size_t>> parameterLayout(CUfunction Kernel);

} // namespace regopt::replay

#endif
