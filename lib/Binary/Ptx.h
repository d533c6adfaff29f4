// The little that regopt reads from PTX: calls, and uses of local memory.
#ifndef REGOPT_BINARY_PTX_H
#define REGOPT_BINARY_PTX_H

#include "Binary/Frame.h"
#include "Binary/Linkage.h"
#include "Binary/PtxasLog.h"

#include <map>
#include <optional>
#include <set>
#include <vector>

namespace regopt {

struct PtxFunction {
  bool IsKernel = false;
  /// Its first line, with -lineinfo.
  SourceLine Definition;
  std::set<std::string> Calls;
  /// The variables that NVVM could not keep in registers. Spills come later.
  unsigned LocalBytes = 0;
  std::vector<FrameSlot> Slots;
  /// With -lineinfo, the first place of each call. The callee is empty for a
  /// call through a pointer.
  std::map<std::string, LineChain> CallLines;
  bool CallsThroughPointer = false;
  /// It uses dynamic shared memory or `setmaxnreg`.
  bool ForbidsSharedSpills = false;
  /// It uses `setmaxnreg`.
  bool MovesRegisters = false;
  /// From `.maxnreg` or `.local_maxnreg`.
  std::optional<unsigned> MaxRegisters;
  /// From `.maxntid` or `.reqntid`, and `.minnctapersm`.
  std::optional<unsigned> Threads;
  std::optional<unsigned> MinBlocks;
};

class PtxModule {
public:
  /// Reads PTX as NVVM lays it out, with one statement on a line. Text may
  /// hold several files, one after the other.
  explicit PtxModule(llvm::StringRef Text);

  /// By symbol, or by signature when nvcc's hashes differ. Null when the module
  /// does not define it.
  const PtxFunction *find(llvm::StringRef Symbol) const;
  bool defines(llvm::StringRef Symbol) const {
    return Functions.contains(Symbol);
  }
  std::vector<std::string> kernels() const;
  const Linkage &linkage() const { return Symbols; }
  /// The symbols that it calls by name, directly or not, defined here or not.
  std::set<std::string> reachedFrom(llvm::StringRef Symbol) const;
  /// Whether it reaches a call that ptxas makes by the ABI: through a pointer,
  /// recursive, or to a function that is defined elsewhere.
  bool makesAbiCall(llvm::StringRef Symbol) const;
  /// It recurses or calls through a pointer, so nothing bounds its stack.
  bool hasOpenStack(llvm::StringRef Symbol) const;
  /// Whether ptxas would take `spill(shared)` for it, flags aside.
  bool canSpillToShared(llvm::StringRef Symbol) const;
  /// Whether it reaches a `setmaxnreg`.
  bool movesRegisters(llvm::StringRef Symbol) const;

private:
  /// Whether Holds is true of Symbol or of one that it reaches. It gets null
  /// for a function that is not defined here.
  bool anyReached(llvm::StringRef Symbol,
                  llvm::function_ref<bool(llvm::StringRef, const PtxFunction *)>
                      Holds) const;

  std::map<std::string, PtxFunction, std::less<>> Functions;
  std::map<std::string, std::string> BySignature;
  Linkage Symbols;
};

/// Adds to Kernel those of Log's separate functions that it reaches in Module.
void addReachedFunctions(KernelResources &Kernel, const PtxasLog &Log,
                         const PtxModule &Module);

/// `printf`, `assert`, `malloc` or `free` for the symbol that the driver has
/// for it, and otherwise empty.
llvm::StringRef runtimeFunctionOf(llvm::StringRef Symbol);
/// Text less its calls of those. It is good for counting registers alone.
std::string withoutRuntimeCalls(llvm::StringRef Text);

/// Text less what -lineinfo added to it.
std::string withoutLineInfo(llvm::StringRef Text);

/// realPath for line information, whose relative names have no known folder.
std::string resolvedPath(llvm::StringRef Path);

} // namespace regopt

#endif
