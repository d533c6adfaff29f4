// Serves regopt's requests while the program stands at a launch.
#ifndef REGOPT_TOOL_REPLAY_REPLAYER_H
#define REGOPT_TOOL_REPLAY_REPLAYER_H

#include "Launch.h"
#include "LoadedKernel.h"
#include "Replay/Protocol.h"

namespace regopt::replay {

[[noreturn]] void serve(const Channel &Link, const Launch &Call,
                        const LoadedKernel &Kernel, Ledger &History);

} // namespace regopt::replay

#endif
