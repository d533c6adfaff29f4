// Compiled candidates, kept on disk from one search to the next.
#ifndef REGOPT_SEARCH_CACHE_H
#define REGOPT_SEARCH_CACHE_H

#include "Support/DiskCache.h"

namespace regopt::search {

/// What one compile gave.
struct Artifact {
  std::string Cubin;
  /// The kernel's name in it.
  std::string Symbol;
  /// What ptxas printed.
  std::string Log;
  std::string Unreplayable;
  bool HasDynamicShared = false;
};

class Cache {
public:
  /// Key is a hash, in hexadecimal.
  std::optional<Artifact> find(llvm::StringRef Key) const;
  void store(llvm::StringRef Key, const Artifact &Built) const;

private:
  DiskCache Entries = DiskCache::ofUser();
};

} // namespace regopt::search

#endif
