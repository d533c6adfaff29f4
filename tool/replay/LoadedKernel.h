// The program's kernel in the current context, and which machine code it is.
#ifndef REGOPT_TOOL_REPLAY_LOADEDKERNEL_H
#define REGOPT_TOOL_REPLAY_LOADEDKERNEL_H

#include "Ledger.h"
#include "Replay/Protocol.h"

namespace regopt::replay {

struct LoadedKernel {
  /// Handle is a CUfunction or a CUkernel. Modules load lazily, so this one
  /// may not have been in the context yet.
  LoadedKernel(void *Handle, Ledger &History);

  /// The protocol's `code` message.
  Message identify() const;
  /// Repeats what the program has set on this kernel. A setting that To cannot
  /// take shows when it is launched.
  void copySettings(CUfunction To) const;

  Ledger &History;
  std::string Symbol;
  CUfunction Function = nullptr;
  CUmodule Module = nullptr;
  /// Null unless the program took the kernel from a library.
  CUkernel Kernel = nullptr;
  CUlibrary Library = nullptr;
};

/// Of a CUfunction or a CUkernel. Null when Handle is neither.
const char *symbolOf(void *Handle);

/// Of the current context's GPU: 90 for sm_90.
int currentArch();

} // namespace regopt::replay

#endif
