// Serves regopt's requests while the program stands at a launch.
#ifndef REGOPT_TOOL_REPLAY_REPLAYER_H
#define REGOPT_TOOL_REPLAY_REPLAYER_H

#include "Launch.h"
#include "LoadedKernel.h"
#include "Replay/Protocol.h"

namespace regopt::replay {

/// A run with a stand-in ends here, since it is only to show the launch.
void reportIfStoodIn(const Channel &Link, const Launch &Call,
                     const LoadedKernel &Kernel);

/// The GPU must be idle. Reachable is memory that the ledger does not have.
[[noreturn]] void serve(const Channel &Link, const Launch &Call,
                        const LoadedKernel &Kernel,
                        std::vector<Span> Reachable);

} // namespace regopt::replay

#endif
