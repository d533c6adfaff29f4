// Places as line information names them.
#ifndef REGOPT_BINARY_SOURCELINE_H
#define REGOPT_BINARY_SOURCELINE_H

#include "Model/Source.h"

#include <vector>

namespace regopt {

struct SourceLine {
  std::string File;
  unsigned Line = 0;

  /// A relative name fits any path that ends in it.
  bool isIn(llvm::StringRef Path) const;
  bool isAt(const SourcePos &At) const {
    return Line == At.Line && isIn(At.File);
  }
  auto operator<=>(const SourceLine &) const = default;
};

/// An instruction's line, and then the lines of the calls that led to it.
using LineChain = std::vector<SourceLine>;

} // namespace regopt

#endif
