// Expanding a macro for the device alone adds lines, which the user's file
// lacks. This leads back from the one text to the other.
#ifndef REGOPT_REWRITE_ORIGINALLINES_H
#define REGOPT_REWRITE_ORIGINALLINES_H

#include "llvm/ADT/StringRef.h"

#include <map>

namespace regopt {

class OriginalLines {
public:
  /// Expanded must outlive it.
  OriginalLines(llvm::StringRef Original, llvm::StringRef Expanded);

  /// The physical line of the original, for a byte of the expanded text.
  unsigned lineAt(unsigned Offset) const;

private:
  llvm::StringRef Expanded;
  /// The original's line at some offsets. No line is added between two.
  std::map<unsigned, unsigned> Known = {{0, 1}};
};

} // namespace regopt

#endif
