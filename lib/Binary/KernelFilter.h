// What `--kernel NAME` selects, in every command.
#ifndef REGOPT_BINARY_KERNELFILTER_H
#define REGOPT_BINARY_KERNELFILTER_H

#include "llvm/Support/GlobPattern.h"

#include <string>
#include <vector>

namespace regopt {

struct KernelName {
  /// "ns::step<float>".
  std::string Name;
  std::string Symbol;
};

class KernelFilter {
public:
  /// From the loosest to the closest.
  enum Match {
    None,
    /// The kernel's name contains the text.
    Part,
    /// The text leaves out scopes, or is a pattern that fits.
    Unscoped,
    /// The name, with or without template arguments, the signature or the
    /// symbol.
    Exact
  };

  explicit KernelFilter(std::string Text);
  KernelFilter(const KernelFilter &) = delete;

  Match match(const KernelName &Kernel) const;
  /// The indices of those that match best. Enough is as good as any closer
  /// match: Exact narrows as far as it can, for a command that takes one
  /// kernel.
  std::vector<size_t> select(llvm::ArrayRef<KernelName> Kernels,
                             Match Enough) const;

private:
  const std::string Text, Squeezed;
  std::optional<llvm::GlobPattern> Pattern;
};

/// For each of Kernels, whether one of Filters selects it; all if there is
/// none.
std::vector<bool> selectKernels(llvm::ArrayRef<std::string> Filters,
                                llvm::ArrayRef<KernelName> Kernels);

} // namespace regopt

#endif
