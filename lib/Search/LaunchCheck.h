// Whether every launch that works with one build of a kernel works with
// another. It asks the compiled figures, whatever directive changed them.
#ifndef REGOPT_SEARCH_LAUNCHCHECK_H
#define REGOPT_SEARCH_LAUNCHCHECK_H

#include "Binary/LaunchDemands.h"
#include "Model/Kernel.h"
#include "Search/Trial.h"
#include "Target/Gpu.h"

namespace regopt::search {

/// How one of Launches could fail or hang with After, or nothing. A figure that
/// Launches lacks may have any value that works with Before.
std::optional<std::string> findBrokenLaunch(const KernelFigures &Before,
                                            const KernelFigures &After,
                                            const FileLaunches &Launches,
                                            const LaunchDemands &Demands,
                                            const Gpu &Card);

} // namespace regopt::search

#endif
