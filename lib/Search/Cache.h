// Compiled candidates, kept on disk from one search to the next.
#ifndef REGOPT_SEARCH_CACHE_H
#define REGOPT_SEARCH_CACHE_H

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace regopt::search {

/// What one compile gave.
struct Artifact {
  std::string Cubin;
  /// The kernel's name in it.
  std::string Symbol;
  /// What ptxas printed.
  std::string Log;
  std::string Unreplayable;
};

/// Threads and processes may share it. A cache that cannot be read or written
/// only misses.
class Cache {
public:
  /// In $REGOPT_CACHE_DIR, or the user's cache folder. Evicts old entries.
  Cache();

  /// Key is a hash, in hexadecimal.
  std::optional<Artifact> find(llvm::StringRef Key) const;
  void store(llvm::StringRef Key, const Artifact &Built) const;

private:
  std::string fileFor(llvm::StringRef Key) const;

  /// Empty when there is none.
  std::string Folder;
};

} // namespace regopt::search

#endif
