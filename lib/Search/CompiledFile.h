// What a search keeps of one compile, and its form in the cache.
#ifndef REGOPT_SEARCH_COMPILEDFILE_H
#define REGOPT_SEARCH_COMPILEDFILE_H

#include "Build/Build.h"
#include "Search/Trial.h"

namespace regopt::search {

struct CompiledKernel {
  std::string Symbol;
  KernelFigures Figures;
  std::string Code;
  /// Where the functions of its `call` regions start in Code, in bytes.
  std::vector<unsigned> Regions;
  /// Equal for builds with the same code, here and in all that it calls,
  /// whatever else their files hold.
  uint64_t CodeHash = 0;
};

struct CompiledFile {
  std::string Cubin;
  /// Where it was asked for, and for the source as it is written. The latter
  /// has any linked files' too.
  std::string Ptx;
  /// Why the device link could not be done, or empty.
  std::string WhyUnlinked;
  /// All that the compiler printed, and regopt's own warnings.
  std::string Log;
  /// How long it took.
  double Seconds = 0;
  /// By a name that no edit changes.
  std::map<std::string, CompiledKernel> Kernels;
  /// The code of the functions that are compiled apart, by signature.
  std::map<std::string, std::string> Functions;

  /// Made as the cache holds it.
  static std::string entryOf(const Build &Made, llvm::StringRef Ptx,
                             const Diagnostics &Warnings, double Seconds);
  static llvm::Expected<CompiledFile> read(llvm::StringRef Entry);

  void addWarnings(const Diagnostics &Diags);
  /// A warning that Before does not have, wherever it stands, or empty.
  std::string newWarning(const CompiledFile &Before) const;
};

} // namespace regopt::search

#endif
