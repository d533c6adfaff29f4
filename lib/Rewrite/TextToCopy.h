// Writes statements again, so that they mean the same on the same lines.
#ifndef REGOPT_REWRITE_TEXTTOCOPY_H
#define REGOPT_REWRITE_TEXTTOCOPY_H

#include "Model/Reshaping.h"
#include "llvm/Support/VirtualFileSystem.h"

#include <map>

namespace regopt {

class TextToCopy {
public:
  /// By offset in the text: how many bytes go, and what stands for them.
  using Replacements = std::map<unsigned, std::pair<unsigned, std::string>>;

  /// An error says why the preprocessor would not allow a copy. Where must
  /// outlive the result.
  static llvm::Expected<TextToCopy> read(const CopiedText &Where,
                                         llvm::vfs::FileSystem &Files);

  /// Whole lines. Tag tells its labels from those of the other copies.
  std::string copy(const std::string &Tag, Replacements Changes = {}) const;

private:
  explicit TextToCopy(const CopiedText &Where) : Where(&Where) {}

  const CopiedText *Where;
  std::string Text;
  /// Those that it defines or undefines.
  std::vector<std::string> Macros;
};

} // namespace regopt

#endif
