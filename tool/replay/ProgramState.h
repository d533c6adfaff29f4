// Finds all that a launch can read or write.
#ifndef REGOPT_TOOL_REPLAY_PROGRAMSTATE_H
#define REGOPT_TOOL_REPLAY_PROGRAMSTATE_H

#include "Launch.h"
#include "Ledger.h"

namespace regopt::replay {

struct Variable {
  Span Where;
  bool IsConstant = false;
};

/// By stable name.
using Variables = std::map<std::string, Variable>;

/// Where Module keeps each of Symbols. Library may be null.
Variables locateVariables(CUmodule Module, CUlibrary Library,
                          const std::map<std::string, VariableSymbol> &Symbols);

/// The memory that Kernel may write on this device, in ascending order and with
/// no overlap.
std::vector<Span> writableMemory(const Launch &Call, CUfunction Kernel,
                                 const std::vector<Span> &Allocations,
                                 const Variables &Globals);

} // namespace regopt::replay

#endif
