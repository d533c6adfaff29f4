// What regopt and the preloaded library agree on.
#ifndef REGOPT_TOOLCHAIN_OVERLAY_PROTOCOL_H
#define REGOPT_TOOLCHAIN_OVERLAY_PROTOCOL_H

#include <climits>
#include <cstdio>

namespace regopt::overlay {

/// Names a folder with one replacement for each rewritten file.
constexpr const char *FolderVariable = "REGOPT_OVERLAY";
/// Made in that folder when a replacement is opened.
constexpr const char *ServedMarker = "served";

using Path = char[PATH_MAX];

/// A replacement is named after the original's device and inode, so that every
/// spelling of the original's path leads to it.
template <typename Stat>
bool replacementPath(Path &Result, const char *Folder, const Stat &Original) {
  return snprintf(Result, sizeof Result, "%s/%llx-%llx", Folder,
                  static_cast<unsigned long long>(Original.st_dev),
                  static_cast<unsigned long long>(Original.st_ino)) < PATH_MAX;
}

} // namespace regopt::overlay

#endif
