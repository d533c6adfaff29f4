// Kernels' names, made to fit a column and still be told apart.
#ifndef REGOPT_REPORT_NAMES_H
#define REGOPT_REPORT_NAMES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace regopt {

/// Printable labels that `--kernel` still takes. One that is wider than Width
/// loses its namespaces, then the arguments that it shares with the other
/// instantiations among Names, and last the others, for which it gets a
/// checksum. The rest may stay wider: it is cut only past 80 columns.
std::vector<std::string> shortenNames(llvm::ArrayRef<std::string> Names,
                                      size_t Width);

/// The error for a `--kernel` that selects none of Labels.
std::string noSuchKernel(llvm::StringRef Filter,
                         std::vector<std::string> Labels,
                         llvm::StringRef Noun = "kernel");

} // namespace regopt

#endif
