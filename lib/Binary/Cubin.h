// What a cubin records about its functions, read with no external tool.
#ifndef REGOPT_BINARY_CUBIN_H
#define REGOPT_BINARY_CUBIN_H

#include "llvm/Support/Error.h"

#include <map>
#include <optional>
#include <set>

namespace regopt {

/// A section of code: a kernel with its subroutines, or a function that was
/// compiled by itself.
struct CubinFunction {
  /// What `nvdisasm -fun` takes.
  unsigned SymbolIndex = 0;
  bool IsKernel = false;
  /// The largest block that its launch bounds allow.
  std::optional<unsigned> Threads;
  /// The offsets of the instructions that ptxas marked as a spill or a refill,
  /// in local or shared memory.
  std::set<unsigned> Spills;
  std::string Code;
};

struct Cubin {
  /// By symbol.
  std::map<std::string, CubinFunction, std::less<>> Functions;
  bool HasLineInfo = false;
  /// The file with each register count of 255 lowered to 254. nvdisasm refuses
  /// to find live registers in a function with 255, though the last two are
  /// reserved and no instruction names them.
  std::string ForDisassembly;
};

llvm::Expected<Cubin> readCubin(llvm::StringRef Bytes);

} // namespace regopt

#endif
