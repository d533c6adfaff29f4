// The registers that a kernel gets, at the device link, for calling a function
// of another file. Functions go by their signatures, since the symbols of
// static ones differ from build to build.
#ifndef REGOPT_BUILD_EXPORTCOSTS_H
#define REGOPT_BUILD_EXPORTCOSTS_H

#include "Binary/Cubin.h"
#include "Model/Kernel.h"
#include "llvm/ADT/StringMap.h"

namespace regopt {

class CallCosts {
public:
  explicit CallCosts(const Cubin &Code);

  /// With those of its callees. Missing if the cubin has no such function.
  std::optional<unsigned> registersOf(llvm::StringRef Signature) const;

private:
  llvm::StringMap<unsigned> BySignature;
};

/// Finds the code of exported functions in a cubin.
class ExportSymbols {
public:
  ExportSymbols(llvm::ArrayRef<ExportedFunction> Exports, const Cubin &Code);

  /// Each function that may be this one. A constructor has no symbol to go by,
  /// and nvcc and Clang spell some differently. So failing that, they are its
  /// namesakes that are no other export, or else all such functions.
  std::vector<std::string> signaturesOf(const ExportedFunction &Function) const;
  /// The signatures of the kernels that reach it, and of their namesakes.
  std::vector<std::string> kernelsOf(const ExportedFunction &Function) const;

private:
  struct Symbol {
    std::string Name;
    bool IsWeak = false;
  };
  /// By signature.
  std::map<std::string, Symbol> Claimed, Unclaimed;
  /// Their signatures, by template name.
  llvm::StringMap<std::vector<std::string>> Kernels;
};

} // namespace regopt

#endif
