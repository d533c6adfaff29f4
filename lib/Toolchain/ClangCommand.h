// A command in which Clang itself compiles CUDA.
#ifndef REGOPT_TOOLCHAIN_CLANGCOMMAND_H
#define REGOPT_TOOLCHAIN_CLANGCOMMAND_H

#include "Model/Rewrite.h"
#include "Toolchain/Job.h"

namespace regopt {

/// Whether Argv, `[LAUNCHER...] COMPILER ARGS...`, has Clang compile File as
/// CUDA.
bool isClangCuda(llvm::ArrayRef<std::string> Argv, llvm::StringRef File);

/// Those of its inputs for which that holds.
Words clangCudaInputs(llvm::ArrayRef<std::string> Argv,
                      llvm::StringRef Directory);

/// The jobs whose passes are those of nvcc given the same macros, include
/// paths, dialect and targets, so that the rewrite suits both compilers.
llvm::Expected<std::vector<Job>> planClangJobs(llvm::ArrayRef<std::string> Argv,
                                               llvm::StringRef Directory,
                                               const Words &Files);

/// The object file and depfile that Argv makes from File, absolute.
Words clangOutputs(llvm::ArrayRef<std::string> Argv, llvm::StringRef Directory,
                   llvm::StringRef File);

/// What Clang needs, beside the overlay, to compile the rewritten Files.
Words clangOverlayFlags(const Job &J, const FileContents &Files);

} // namespace regopt

#endif
