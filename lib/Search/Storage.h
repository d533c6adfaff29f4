// Which variables could live elsewhere: `place` and `park`.
#ifndef REGOPT_SEARCH_STORAGE_H
#define REGOPT_SEARCH_STORAGE_H

#include "Search/Cuts.h"
#include "Search/Subject.h"
#include "Search/Trial.h"

namespace regopt::search {

struct StorageMoves {
  /// Placements that take arrays out of local memory, the likeliest first.
  std::vector<std::vector<Pragma>> Rescues;
  /// Sets of variables that could make room by moving to shared memory,
  /// the likeliest first.
  std::vector<std::vector<Pragma>> Evictions;
  /// Each placement of each array, for the largest arrays first.
  std::vector<Pragma> Placements;
  /// Regions around loops, which park what idles there. The likeliest first.
  std::vector<Pragma> Parks;
};

/// The static shared memory that is left for each thread, at best.
unsigned sharedRoom(const Subject &Kernel, const Binary &Original);

StorageMoves findStorageMoves(const Subject &Kernel, const Binary &Original,
                              llvm::ArrayRef<Block> Blocks);

} // namespace regopt::search

#endif
