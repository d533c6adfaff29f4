// Which variables could give up their registers and live in shared memory.
#ifndef REGOPT_SEARCH_EVICTIONS_H
#define REGOPT_SEARCH_EVICTIONS_H

#include "Search/Cuts.h"

namespace regopt::search {

/// Sets of placements, the likeliest first. Each takes at most Room bytes of a
/// thread.
std::vector<std::vector<Pragma>>
findEvictions(llvm::ArrayRef<const OutlineVariable *> Movable,
              llvm::ArrayRef<Block> Blocks, unsigned Room);

} // namespace regopt::search

#endif
