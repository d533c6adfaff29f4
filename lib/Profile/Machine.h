// What this machine has for following a program on the GPU.
#ifndef REGOPT_PROFILE_MACHINE_H
#define REGOPT_PROFILE_MACHINE_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace regopt {

/// The CUPTI library to use with the toolkit whose nvcc is in BinDir.
std::string findCupti(llvm::StringRef BinDir);

/// Why no program can use a GPU here, or empty.
std::string whyNoGpu();

} // namespace regopt

#endif
