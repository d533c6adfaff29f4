// nvcc's symbols: their readable names, and the source kernels behind them.
#ifndef REGOPT_BINARY_SYMBOLS_H
#define REGOPT_BINARY_SYMBOLS_H

#include "Binary/PtxasLog.h"
#include "Model/Kernel.h"
#include "llvm/ADT/ArrayRef.h"

namespace regopt {

/// "ns::step<float>". Neither this nor the signature holds the hashes that nvcc
/// puts into local symbols, so both are the same in every checkout.
std::string demangledName(llvm::StringRef Symbol);
/// "ns::step<float>(float*, int)".
std::string demangledSignature(llvm::StringRef Symbol);

/// For each of Compiled, the source kernel on the same target, or null. Tries
/// the mangled name, the signature, the name, and last the name without
/// template arguments, which differ for extended lambdas. Where several kernels
/// fit, one is taken only if all have the same definition and budget.
std::vector<const KernelSummary *>
matchKernels(llvm::ArrayRef<KernelResources> Compiled,
             llvm::ArrayRef<KernelSummary> Kernels);

/// The name without template arguments or white space.
std::string templateName(llvm::StringRef Name);

/// "ns::step<ns::Tile>" as "step<Tile>".
std::string withoutScopes(llvm::StringRef Name);

} // namespace regopt

#endif
