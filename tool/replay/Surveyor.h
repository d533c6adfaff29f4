// Runs the probe, and gathers what it notes.
#ifndef REGOPT_TOOL_REPLAY_SURVEYOR_H
#define REGOPT_TOOL_REPLAY_SURVEYOR_H

#include "Replay/Comparer.h"
#include "Snapshot.h"

#include <functional>

namespace regopt::replay {

/// RunProbe repeats the launch with the kernel in Probe, from the start. What
/// that stores to one of its Twins counts for the program's variable.
Survey surveyStores(Device &Gpu, Snapshot &Memory, CUmodule Probe,
                    const std::vector<Comparison> &Twins,
                    const std::function<void()> &RunProbe);

} // namespace regopt::replay

#endif
