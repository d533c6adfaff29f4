// What `--kernel NAME` selects, in every command.
#ifndef REGOPT_BINARY_KERNELFILTER_H
#define REGOPT_BINARY_KERNELFILTER_H

#include "Binary/KernelNames.h"
#include "llvm/Support/GlobPattern.h"

#include <string>
#include <vector>

namespace regopt {

class KernelFilter {
public:
  /// From the loosest to the closest.
  enum Match {
    None,
    /// The kernel's name contains the text.
    Part,
    /// The text leaves out scopes, or is a pattern that fits, a name that was
    /// shortened, a functor's type or the function that holds a lambda.
    Unscoped,
    /// The label or the name, with or without template arguments, the
    /// signature, the symbol, or `FILE:LINE`.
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
  Match matchPlace(const KernelName &Kernel) const;
  Match matchName(const KernelName &Kernel) const;
  bool matchesByTags(const KernelName &Kernel) const;

  const std::string Text, Squeezed;
  /// Where Text is `FILE:LINE`; otherwise Line is 0.
  std::string File, RealFile;
  unsigned Line = 0;
  std::optional<llvm::GlobPattern> Pattern;
};

/// For each of Kernels, whether one of Filters selects it; all if there is
/// none.
std::vector<bool> selectKernels(llvm::ArrayRef<std::string> Filters,
                                llvm::ArrayRef<KernelName> Kernels);

/// Name, in quotes where a shell needs them.
std::string shellWord(llvm::StringRef Name);

/// "--kernel 'step<float>'", to be pasted into a shell. It selects Kernel and
/// as few others of All as can be.
std::string kernelOption(const KernelName &Kernel,
                         llvm::ArrayRef<KernelName> All);

} // namespace regopt

#endif
