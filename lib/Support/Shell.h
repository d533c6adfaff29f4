// Command lines as text, split the way their readers split them.
#ifndef REGOPT_SUPPORT_SHELL_H
#define REGOPT_SUPPORT_SHELL_H

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace regopt {

/// As sh splits a simple command: quotes, backslashes and $VARIABLES. nvcc runs
/// its steps through sh, so this is what they really get.
std::vector<std::string> splitShellCommand(llvm::StringRef Line);

/// As nvcc reads an options file: double quotes and backslashes alone.
std::vector<std::string> splitOptionsFile(llvm::StringRef Text);

/// The files after the colon of a make rule that a preprocessor wrote.
std::vector<std::string> prerequisitesOf(llvm::StringRef Rule);

} // namespace regopt

#endif
