// When two builds of a function have the same machine code.
#ifndef REGOPT_BINARY_CODEIDENTITY_H
#define REGOPT_BINARY_CODEIDENTITY_H

#include "llvm/ADT/StringRef.h"

namespace regopt {

/// Code less the places of variables in constant memory, which move with what
/// else the file defines.
std::string withoutVariableOffsets(llvm::StringRef Code);

/// False for code that another `__LINE__` may explain.
bool differsBeyondConstants(llvm::StringRef Old, llvm::StringRef New);

} // namespace regopt

#endif
