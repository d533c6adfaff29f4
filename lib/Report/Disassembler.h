// Finds and runs nvdisasm.
#ifndef REGOPT_REPORT_DISASSEMBLER_H
#define REGOPT_REPORT_DISASSEMBLER_H

#include "Binary/Cubin.h"
#include "Binary/Sass.h"
#include "Support/Scratch.h"
#include "Toolchain/Job.h"

namespace regopt {

/// $REGOPT_NVDISASM, else the one beside nvcc, on PATH, or fetched by build.sh.
/// Empty when there is none or the variable is set and empty.
std::string findNvdisasm(const Toolkit &Tools);

/// The sections of Symbols, or all when there are none.
llvm::Expected<SassModule> disassemble(const std::string &Nvdisasm,
                                       const Cubin &Binary,
                                       llvm::ArrayRef<std::string> Symbols,
                                       const ScratchDir &Folder);

} // namespace regopt

#endif
