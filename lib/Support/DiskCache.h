// Results that are dear to make, kept on disk from one run to the next.
#ifndef REGOPT_SUPPORT_DISKCACHE_H
#define REGOPT_SUPPORT_DISKCACHE_H

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace regopt {

/// Threads and processes may share it. A cache that is damaged, or cannot be
/// read or written, only misses.
class DiskCache {
public:
  /// One that keeps nothing.
  DiskCache() = default;
  /// In $REGOPT_CACHE_DIR, or else the user's cache folder.
  static DiskCache ofUser();

  bool isEnabled() const { return !Folder.empty(); }

  /// Key is a hash, in hexadecimal.
  std::optional<std::string> find(llvm::StringRef Key) const;
  /// Also evicts old entries.
  void store(llvm::StringRef Key, llvm::StringRef Bytes) const;

private:
  std::string fileFor(llvm::StringRef Key) const;

  std::string Folder;
};

} // namespace regopt

#endif
