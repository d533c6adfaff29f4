// The program's kernel in the current context, and which machine code it is.
#ifndef REGOPT_TOOL_REPLAY_LOADEDKERNEL_H
#define REGOPT_TOOL_REPLAY_LOADEDKERNEL_H

#include "Ledger.h"
#include "Replay/Protocol.h"

namespace regopt::replay {

struct LoadedKernel {
  /// Modules load lazily, so this one may not have been in the context yet.
  LoadedKernel(void *Handle, bool IsLibraryKernel, std::string Symbol);

  /// The protocol's `code` message.
  Message identify(Ledger &History) const;
  /// Repeats what the program has set on this kernel. A setting that To cannot
  /// take shows when it is launched.
  void copySettings(CUfunction To, Ledger &History) const;

  void *Handle;
  std::string Symbol;
  CUfunction Function = nullptr;
  /// Null unless the launch named a CUkernel.
  CUlibrary Library = nullptr;
};

/// Of the current context's GPU: 90 for sm_90.
int currentArch();

} // namespace regopt::replay

#endif
