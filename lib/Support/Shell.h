// Command lines as text, split the way their readers split them.
#ifndef REGOPT_SUPPORT_SHELL_H
#define REGOPT_SUPPORT_SHELL_H

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace regopt {

enum class Quoting {
  /// Double quotes, and backslashes anywhere.
  DoubleQuotes,
  /// Both kinds of quotes and backslashes, as sh reads them.
  Shell,
  /// The same, and `$NAME` is taken from the environment.
  ShellWithVariables,
};

std::vector<std::string> splitShellCommand(llvm::StringRef Text,
                                           Quoting Rules = Quoting::Shell);

/// The files after the colon of a make rule that a preprocessor wrote.
std::vector<std::string> prerequisitesOf(llvm::StringRef Rule);

} // namespace regopt

#endif
