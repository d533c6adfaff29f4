// Places in the user's files.
#ifndef REGOPT_MODEL_SOURCE_H
#define REGOPT_MODEL_SOURCE_H

#include "Support/Paths.h"

#include <string>

namespace regopt {

/// A byte of a file. File is absolute with symlinks resolved, so that two
/// spellings of one file compare equal; it is empty when there is no place.
/// Line and Column are physical, count from 1 and ignore `#line`.
struct SourcePos {
  std::string File;
  unsigned Offset = 0;
  unsigned Line = 0;
  unsigned Column = 0;

  bool isValid() const { return !File.empty(); }
  bool operator==(const SourcePos &Other) const {
    return Offset == Other.Offset && File == Other.File;
  }
  bool operator<(const SourcePos &Other) const {
    return File != Other.File ? File < Other.File : Offset < Other.Offset;
  }
};

/// Length bytes from Begin.
struct SourceSpan {
  SourcePos Begin;
  unsigned Length = 0;

  bool isValid() const { return Begin.isValid(); }
  unsigned endOffset() const { return Begin.Offset + Length; }
  bool operator==(const SourceSpan &) const = default;
};

} // namespace regopt

#endif
