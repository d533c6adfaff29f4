// One file that holds a kernel and what it names, copied from the user's files.
// It goes by names, so it may hold too much or too little: only a compile shows
// that it gives the kernel's machine code.
#ifndef REGOPT_FRONTEND_EXCERPT_H
#define REGOPT_FRONTEND_EXCERPT_H

#include "Frontend/Inventory.h"
#include "llvm/Support/Error.h"

namespace regopt {

struct ExcerptRequest {
  /// As in KernelSummary.
  std::string Mangled;
  /// Code that will be added, whose names count as mentioned.
  std::string Additions;
  /// It has all the source's macros and libraries, and the host's templates.
  bool AllHeaders = false;
  /// NVVM specialises a function by what all its callers do.
  bool AllKernels = false;
};

struct Excerpt {
  /// Bytes of a user's file, and where Text has them.
  struct Piece {
    SourceSpan From;
    unsigned At = 0;
  };

  /// For the pass that the inventory is of. It has the lines of the originals.
  std::string Text;
  std::vector<Piece> Pieces;

  /// The offset in Text of a byte of the user's files, if it has that.
  std::optional<unsigned> find(const SourcePos &Where) const;
};

/// Sources are read in place of the files on disk. Thread-safe.
llvm::Expected<Excerpt> makeExcerpt(const Inventory &All,
                                    const ExcerptRequest &Wanted,
                                    const FileContents &Sources);

} // namespace regopt

#endif
