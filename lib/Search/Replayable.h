// What a kernel may do that a replay in another module cannot repeat.
#ifndef REGOPT_SEARCH_REPLAYABLE_H
#define REGOPT_SEARCH_REPLAYABLE_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace regopt::search {

/// The reason as a clause, "it calls ...", or empty when there is none.
std::string whyUnreplayable(llvm::StringRef Ptx, llvm::StringRef Kernel);

} // namespace regopt::search

#endif
