// Finds the nvcc command behind scripts such as Kokkos's nvcc_wrapper.
#ifndef REGOPT_TOOLCHAIN_WRAPPER_H
#define REGOPT_TOOLCHAIN_WRAPPER_H

#include "Toolchain/NvccCommand.h"

namespace regopt {

/// The words of a command that name a C, C++ or CUDA source.
Words sourcesOf(llvm::ArrayRef<std::string> Argv);

/// Argv is `[LAUNCHER...] COMPILER ARGS...`. This is the command that nvcc gets
/// from it, or none if it is for another compiler. A wrapper is run with
/// `--dryrun` to see that. Thread-safe.
llvm::Expected<std::optional<NvccCommand>>
nvccBehind(llvm::ArrayRef<std::string> Argv, llvm::StringRef Directory);

/// Kokkos has CMake put a script before the C++ compiler, which hands Kokkos's
/// users to nvcc_wrapper. A compile database leaves that script out, and it
/// stands aside for a launcher. This puts it back into such a command.
Words withKokkosLauncher(Words Argv, llvm::StringRef Directory);

} // namespace regopt

#endif
