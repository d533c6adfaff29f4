// The kernels and variables that a cubin defines. The replay library reads the
// program's cubins with it, so it uses nothing of LLVM's.
#ifndef REGOPT_REPLAY_CUBINSYMBOLS_H
#define REGOPT_REPLAY_CUBINSYMBOLS_H

#include <map>
#include <string>
#include <string_view>

namespace regopt::replay {

struct VariableSymbol {
  std::string Symbol;
  bool IsConstant = false;
};

/// Hashes of a function's machine code, as text.
struct CodeHashes {
  std::string Whole;
  /// Less the constants and offsets, some of which a device link fills in.
  std::string Unlinked;

  bool operator==(const CodeHashes &) const = default;
};

struct CubinSymbols {
  std::map<std::string, CodeHashes> Functions;
  /// By a name that is the same in every build of the source. The symbols are
  /// not: nvcc puts a hash of the file into those with internal linkage.
  std::map<std::string, VariableSymbol> Variables;
};

/// Empty when Image is no ELF file.
CubinSymbols readSymbols(std::string_view Image);

} // namespace regopt::replay

#endif
