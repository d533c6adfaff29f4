// What each kernel demands of its launch, as the PTX tells it.
#ifndef REGOPT_BINARY_LAUNCHDEMANDS_H
#define REGOPT_BINARY_LAUNCHDEMANDS_H

#include "llvm/ADT/StringRef.h"

#include <map>
#include <set>
#include <string>

namespace regopt {

/// Of a kernel together with the functions that it calls.
struct LaunchDemands {
  bool ReadsDynamicShared = false;
  /// It uses `setmaxnreg`.
  bool MovesRegisters = false;
  /// It reaches for the grid's barrier, which only a cooperative launch has.
  bool SyncsGrid = false;
  /// It runs in a stack of a fixed size that no compiler checks.
  bool HasOpenStack = false;
  /// What it does that a replay cannot repeat, or empty.
  llvm::StringRef Unreplayable;
  std::set<std::string> Callees;
};

/// By symbol.
std::map<std::string, LaunchDemands> readLaunchDemands(llvm::StringRef Ptx);

} // namespace regopt

#endif
