// Expanding a macro or copying a function for the device alone adds lines,
// which the user's file lacks. This leads back from the one text to the other.
#ifndef REGOPT_REWRITE_ORIGINALLINES_H
#define REGOPT_REWRITE_ORIGINALLINES_H

#include "Model/Rewrite.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace regopt {

/// Moves the places in Result from the Expanded files to the Originals.
void restoreLines(RewriteResult &Result, const FileContents &Expanded,
                  llvm::vfs::FileSystem &Originals);

} // namespace regopt

#endif
