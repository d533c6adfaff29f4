// Most of a parse goes into the toolkit's headers, and the libraries that a
// file includes first. Those that are read again and again are kept
// precompiled.
#ifndef REGOPT_FRONTEND_PREAMBLE_H
#define REGOPT_FRONTEND_PREAMBLE_H

#include "Model/Facts.h"
#include "Support/DiskCache.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace regopt {

/// How to parse one pass, with and without a precompiled start.
struct PreambleUser {
  /// All that the meaning of a header depends on, but for the files. Clang
  /// checks those.
  std::string Settings;
  /// The `#include` lines of libraries that the main file starts with.
  std::string LeadingIncludes;
  /// Precompiles the toolkit's headers and then the given lines. It returns
  /// none when they cannot be kept.
  llvm::function_ref<std::optional<std::string>(llvm::StringRef)> Precompile;
  /// Parses after the given precompiled start, or from the top if it is empty.
  llvm::function_ref<Facts(llvm::StringRef)> Parse;
};

/// A start is precompiled the second time that it is met, so that a compile
/// that never recurs pays nothing.
Facts parseAfterPreamble(const PreambleUser &User, const DiskCache &Cache);

} // namespace regopt

#endif
