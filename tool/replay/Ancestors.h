// Brings memory to where a node of a graph finds it.
#ifndef REGOPT_TOOL_REPLAY_ANCESTORS_H
#define REGOPT_TOOL_REPLAY_ANCESTORS_H

#include "Executables.h"

namespace regopt::replay {

/// Runs the nodes that a kernel node depends on, and no others, as a graph of
/// their own in the current context. Fails the replay when that node or one of
/// these may do otherwise in the program's graph. Returns the memory that they
/// have allocated, which the driver does not count as such.
std::vector<Span> runAncestors(const Executable &Whole, size_t Index,
                               bool DeviceMayLaunch, Ledger &History);

} // namespace regopt::replay

#endif
