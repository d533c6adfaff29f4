// What a kernel needs of its launch, as its PTX tells it.
#ifndef REGOPT_SEARCH_NEEDS_H
#define REGOPT_SEARCH_NEEDS_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace regopt::search {

/// What the kernel does that a replay cannot repeat, or nothing.
std::string whyUnreplayable(llvm::StringRef Ptx, llvm::StringRef Kernel);

bool usesDynamicShared(llvm::StringRef Ptx, llvm::StringRef Kernel);

} // namespace regopt::search

#endif
