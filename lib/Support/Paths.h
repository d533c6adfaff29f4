// Paths as files are compared, and as users read them.
#ifndef REGOPT_SUPPORT_PATHS_H
#define REGOPT_SUPPORT_PATHS_H

#include <map>
#include <string>

namespace regopt {

/// File contents by absolute, symlink-free path.
using FileContents = std::map<std::string, std::string>;

/// The path as a user wants to read it: relative to the working directory when
/// it lies below it.
std::string displayPath(const std::string &File);

} // namespace regopt

#endif
