// What regopt and the preloaded library agree on.
#ifndef REGOPT_TOOLCHAIN_OVERLAY_PROTOCOL_H
#define REGOPT_TOOLCHAIN_OVERLAY_PROTOCOL_H

#include <climits>
#include <cstdio>

namespace regopt::overlay {

/// Names a folder with one replacement for each rewritten file.
constexpr const char *FolderVariable = "REGOPT_OVERLAY";
/// Made in that folder when a main file's replacement is opened.
constexpr const char *ServedMarker = "served";
/// An empty file with this suffix marks a replacement as that of a main file.
constexpr const char *MainSuffix = ".main";
/// A replacement with this suffix is for a process that has read a main file.
constexpr const char *GuardSuffix = ".guard";

/// Names a folder in which each compiler that starts leaves a file: its working
/// directory, its path, the number of its arguments, those and its environment,
/// each ended by a zero byte. The file's name starts with the program's.
constexpr const char *TraceVariable = "REGOPT_TRACE";

using Path = char[PATH_MAX];

/// A replacement is named after the original's device and inode, so that every
/// spelling of the original's path leads to it.
template <typename Stat>
bool replacementPath(Path &Result, const char *Folder, const Stat &Original,
                     const char *Suffix = "") {
  return snprintf(Result, sizeof Result, "%s/%llx-%llx%s", Folder,
                  static_cast<unsigned long long>(Original.st_dev),
                  static_cast<unsigned long long>(Original.st_ino),
                  Suffix) < PATH_MAX;
}

} // namespace regopt::overlay

#endif
