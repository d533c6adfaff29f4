// Serves regopt's requests while the program stands at a launch.
#ifndef REGOPT_TOOL_REPLAY_REPLAYER_H
#define REGOPT_TOOL_REPLAY_REPLAYER_H

#include "Launch.h"
#include "Ledger.h"
#include "Replay/Protocol.h"

namespace regopt::replay {

/// Symbol is the kernel's name, and Kernel is loaded in the current context.
/// Library is null unless the launch named a CUkernel.
[[noreturn]] void serve(const Channel &Link, const Launch &Call,
                        const std::string &Symbol, CUfunction Kernel,
                        CUlibrary Library, Ledger &History);

} // namespace regopt::replay

#endif
