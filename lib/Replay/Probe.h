// Makes the probe: a build of the kernel that notes what it stores where.
#ifndef REGOPT_REPLAY_PROBE_H
#define REGOPT_REPLAY_PROBE_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace regopt::replay {

/// The module with a note, as Marks.h describes it, before each store and
/// atomic of Kernel that may go to global memory. Ptx may be several modules
/// that are linked together, one after the other.
llvm::Expected<std::string> makeProbe(llvm::StringRef Ptx,
                                      llvm::StringRef Kernel);

} // namespace regopt::replay

#endif
