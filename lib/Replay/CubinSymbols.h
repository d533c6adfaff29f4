// The kernels and variables that a cubin defines. The replay library reads the
// program's cubins with it, so it uses nothing of LLVM's.
#ifndef REGOPT_REPLAY_CUBINSYMBOLS_H
#define REGOPT_REPLAY_CUBINSYMBOLS_H

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace regopt::replay {

struct VariableSymbol {
  std::string Symbol;
  /// The same in every build of the source. The symbol is not: nvcc puts hashes
  /// of the file into those with internal linkage.
  std::string Name;
  /// For a static variable under -rdc: its file's name, and a hash of the path.
  std::string File, PathHash;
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
  std::vector<VariableSymbol> Variables;
};

/// Empty when Image is no ELF file.
CubinSymbols readSymbols(std::string_view Image);

/// The indices of each variable that two builds of a program both have. One
/// that cannot be told from its namesakes is left out.
std::vector<std::pair<size_t, size_t>>
pairVariables(const std::vector<VariableSymbol> &Ours,
              const std::vector<VariableSymbol> &Theirs);

} // namespace regopt::replay

#endif
