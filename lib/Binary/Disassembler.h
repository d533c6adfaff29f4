// Finds and runs nvdisasm.
#ifndef REGOPT_BINARY_DISASSEMBLER_H
#define REGOPT_BINARY_DISASSEMBLER_H

#include "Binary/Cubin.h"
#include "Binary/Sass.h"

namespace regopt {

/// $REGOPT_NVDISASM, else the one in the toolkit's BinDir or on PATH.
/// Empty when there is none or the variable is set and empty.
std::string findNvdisasm(const std::string &BinDir);

/// The sections of Symbols, or all when there are none.
llvm::Expected<SassModule> disassemble(const std::string &Nvdisasm,
                                       const Cubin &Binary,
                                       llvm::ArrayRef<std::string> Symbols);

} // namespace regopt

#endif
