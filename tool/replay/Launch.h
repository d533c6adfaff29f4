// One kernel launch, whichever driver call made it.
#ifndef REGOPT_TOOL_REPLAY_LAUNCH_H
#define REGOPT_TOOL_REPLAY_LAUNCH_H

#include "Driver.h"
#include "Model/Geometry.h"

#include <optional>
#include <string_view>
#include <vector>

namespace regopt::replay {

/// The headers of CUDA 12.4 lack these.
constexpr auto PreferredClusterAttribute = CUlaunchAttributeID(11);
constexpr auto CarveoutAttribute = CUlaunchAttributeID(14);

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

/// The offset and size of each parameter of a CUfunction or a CUkernel.
std::vector<std::pair<size_t, size_t>> parameterLayout(void *Handle);
/// The buffer that a launch's `extra` names, if it names one.
std::string_view packedArguments(void **Extra);
/// Raises the kernel's limit on dynamic shared memory if it is lower. A graph
/// keeps the limit that held when it was made.
void allowSharedMemory(CUfunction Kernel, int Bytes);

} // namespace regopt::replay

#endif
