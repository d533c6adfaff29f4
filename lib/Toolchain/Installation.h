// The files that are installed beside the running program.
#ifndef REGOPT_TOOLCHAIN_INSTALLATION_H
#define REGOPT_TOOLCHAIN_INSTALLATION_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace regopt {

/// <program>/../lib/Name, whether or not it exists.
std::string installedLibrary(llvm::StringRef Name);

inline std::string pluginPath() { return installedLibrary("RegOpt.so"); }

/// See runWithOverlay.
inline std::string guardPath() { return installedLibrary("regopt/guard.h"); }

/// Clang's resource folder: the copy that comes with regopt, or else that of
/// the Clang that it was built against.
std::string resourceDir();

} // namespace regopt

#endif
