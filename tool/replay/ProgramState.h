// Finds all that a launch can read or write.
#ifndef REGOPT_TOOL_REPLAY_PROGRAMSTATE_H
#define REGOPT_TOOL_REPLAY_PROGRAMSTATE_H

#include "Launch.h"
#include "Ledger.h"

namespace regopt::replay {

struct Variable : VariableSymbol {
  Span Where;
};

/// Those of Symbols that Module has, and where. Library may be null.
std::vector<Variable>
locateVariables(CUmodule Module, CUlibrary Library,
                const std::vector<VariableSymbol> &Symbols);

/// The memory that Kernel may write on this device, in ascending order and with
/// no overlap. Reachable is known to be part of it.
std::vector<Span> writableMemory(const Launch &Call, CUfunction Kernel,
                                 const std::vector<Span> &Allocations,
                                 std::vector<Span> Reachable);

} // namespace regopt::replay

#endif
