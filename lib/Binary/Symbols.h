// nvcc's symbols: their readable names, and the source kernels behind them.
#ifndef REGOPT_BINARY_SYMBOLS_H
#define REGOPT_BINARY_SYMBOLS_H

#include "Binary/NameText.h"
#include "Binary/PtxasLog.h"
#include "Binary/SymbolTree.h"
#include "Model/Kernel.h"
#include "llvm/ADT/ArrayRef.h"

namespace regopt {

/// "ns::step<float>". Neither this nor the signature holds the hashes that nvcc
/// puts into local symbols, so both are the same in every checkout.
std::string demangledName(llvm::StringRef Symbol);
/// "ns::step<float>(float*, int)".
std::string demangledSignature(llvm::StringRef Symbol);

SymbolTree symbolTree(llvm::StringRef Symbol);

/// For each of Compiled, the source kernel on the same target, or null. Tries
/// the symbol, then less and less of it, down to the template's name and its
/// lambdas. Where several kernels fit, one is taken only if all have the same
/// definition, body and budget. Kernels has to be all those of the file: where
/// it lacks one lambda, the numbers of its neighbours are not trusted.
std::vector<const KernelSummary *>
matchKernels(llvm::ArrayRef<KernelResources> Compiled,
             llvm::ArrayRef<KernelSummary> Kernels);

/// The name without template arguments or white space.
std::string templateName(llvm::StringRef Name);

/// The same for two names whose lambdas differ in their numbers alone.
std::string withoutLambdaNumbers(llvm::StringRef Name);

} // namespace regopt

#endif
