// The kernels and variables that a cubin defines.
#ifndef REGOPT_TOOL_REPLAY_CUBINSYMBOLS_H
#define REGOPT_TOOL_REPLAY_CUBINSYMBOLS_H

#include <map>
#include <set>
#include <string>
#include <string_view>

namespace regopt::replay {

struct VariableSymbol {
  std::string Symbol;
  bool IsConstant = false;
};

struct CubinSymbols {
  std::set<std::string> Functions;
  /// By a name that is the same in every build of the source. The symbols are
  /// not: nvcc puts a hash of the file into those with internal linkage.
  std::map<std::string, VariableSymbol> Variables;
};

/// Empty when Image is no ELF file.
CubinSymbols readSymbols(std::string_view Image);

} // namespace regopt::replay

#endif
