// Applies the edits of all targets to one file. Where targets differ, the text
// chooses by `__CUDA_ARCH__`. Every line keeps its number, and every byte that
// no edit covers is kept.
#ifndef REGOPT_EMIT_ASSEMBLE_H
#define REGOPT_EMIT_ASSEMBLE_H

#include "Emit/Edit.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace regopt {

/// A preprocessor line that bears on line numbers.
struct Landmark {
  enum { If, Else, Endif, Line } Kind;
  /// The start of the line after it.
  unsigned Next;
  /// What a `#line` calls that line.
  unsigned Number = 0;
};

struct FileToEdit {
  std::string Path;
  llvm::StringRef Text;
  std::vector<Landmark> Landmarks;
  /// What `__FILE__` must say at the top, when the file moves; else empty.
  std::string NameForLine;
  /// Whole lines to put before all else.
  std::string Guard;
};

/// The last target stands for all that are not listed. Fails when edits
/// overlap.
llvm::Expected<std::string> assemble(const FileToEdit &File,
                                     const std::map<Arch, Edits> &ByTarget,
                                     const std::set<std::string> &MacroNames);

} // namespace regopt

#endif
