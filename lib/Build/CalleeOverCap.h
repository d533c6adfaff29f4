// Explains the error that a kernel calls a function with more registers than it
// may have, which ptxas and nvlink give by mangled names alone.
#ifndef REGOPT_BUILD_CALLEEOVERCAP_H
#define REGOPT_BUILD_CALLEEOVERCAP_H

#include "Binary/KernelNames.h"
#include "Binary/Ptx.h"
#include "Model/Diagnostic.h"
#include "Model/Kernel.h"

namespace regopt {

struct CalleeOverCap {
  /// Symbols.
  std::string Kernel, Callee;
  unsigned Cap = 0, Needed = 0;

  /// None for any other error.
  static std::optional<CalleeOverCap> parse(llvm::StringRef Message);

  /// Each may be null. Called names Source. Module has line information. Region
  /// is the one that the callee was made from.
  void explain(const KernelSummary *Source, const KernelName *Called,
               const RegionSummary *Region, const PtxModule *Module,
               Diagnostics &Diags) const;
};

} // namespace regopt

#endif
