// Kernels' names, made to fit a column and still be told apart.
#ifndef REGOPT_REPORT_NAMES_H
#define REGOPT_REPORT_NAMES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace regopt {

/// Printable, and no wider than Width. A name that is too wide loses its
/// namespaces, then the template arguments that it shares with the other
/// instantiations among Names, and last its middle.
std::vector<std::string> shortenNames(llvm::ArrayRef<std::string> Names,
                                      size_t Width);

} // namespace regopt

#endif
