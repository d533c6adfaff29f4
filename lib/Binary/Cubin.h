// What a cubin records about its functions, read with no external tool.
#ifndef REGOPT_BINARY_CUBIN_H
#define REGOPT_BINARY_CUBIN_H

#include "Binary/Linkage.h"
#include "llvm/Support/Error.h"

#include <map>
#include <optional>
#include <set>
#include <vector>

namespace regopt {

/// A function that was compiled as part of a kernel, at the end of its code.
struct Subroutine {
  std::string Symbol;
  unsigned Offset = 0;
};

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

  /// Once it is linked, a kernel's first three include its callees.
  unsigned Registers = 0;
  unsigned Barriers = 0;
  /// Static, less what the driver reserves.
  unsigned SharedBytes = 0;
  /// With those of its subroutines that are not recursive.
  unsigned FrameBytes = 0;
  /// Of a kernel with its callees; 0 where recursion leaves it open.
  unsigned StackBytes = 0;
  /// In the order of the code.
  std::vector<Subroutine> Subroutines;
  /// The other sections that it calls, or may call through a pointer.
  std::set<std::string> Calls;
};

struct Cubin {
  /// By symbol.
  std::map<std::string, CubinFunction, std::less<>> Functions;
  bool HasLineInfo = false;
  /// The file with each register count of 255 lowered to 254. nvdisasm refuses
  /// to find live registers in a function with 255, though the last two are
  /// reserved and no instruction names them.
  std::string ForDisassembly;

  /// "sm_90a".
  std::string TargetName;
  /// "13.0.88"; empty where an older toolkit left it out.
  std::string ToolkitVersion;
  /// It still awaits the device link.
  bool IsRelocatable = false;
  Linkage Symbols;
};

llvm::Expected<Cubin> readCubin(llvm::StringRef Bytes);

} // namespace regopt

#endif
