// Paths as files are compared, and as users read them.
#ifndef REGOPT_SUPPORT_PATHS_H
#define REGOPT_SUPPORT_PATHS_H

#include "llvm/ADT/StringRef.h"

#include <map>
#include <string>

namespace regopt {

/// File contents by absolute, symlink-free path.
using FileContents = std::map<std::string, std::string>;

/// Path made absolute against Directory, or the current one if that is empty.
std::string absolutePath(llvm::StringRef Path, llvm::StringRef Directory = "");

/// The same with symlinks resolved, as FileContents has it. A file that does
/// not exist keeps its absolute path.
std::string realPath(llvm::StringRef Path, llvm::StringRef Directory = "");

/// The path as a user wants to read it: relative to the working directory when
/// it lies below it.
std::string displayPath(const std::string &File);

} // namespace regopt

#endif
