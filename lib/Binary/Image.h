// A cubin with the figures of its kernels, whatever made it.
#ifndef REGOPT_BINARY_IMAGE_H
#define REGOPT_BINARY_IMAGE_H

#include "Binary/Cubin.h"
#include "Binary/PtxasLog.h"
#include "llvm/ADT/ArrayRef.h"

#include <memory>

namespace regopt {

struct Image {
  std::string Bytes;
  Cubin Binary;
  /// By symbol. Spills and stack include each callee that the cubin holds.
  std::map<std::string, KernelResources, std::less<>> Kernels;
};

/// Printed is what ptxas said as it made this code, as far as that is at hand.
/// A function that it leaves out has its spills counted in the machine code.
llvm::Expected<std::shared_ptr<const Image>>
readImage(std::string Bytes, llvm::ArrayRef<const PtxasLog *> Printed = {});

} // namespace regopt

#endif
