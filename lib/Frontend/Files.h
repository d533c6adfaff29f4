// The files that a rewrite reads: the disk, under the caller's overrides.
#ifndef REGOPT_FRONTEND_FILES_H
#define REGOPT_FRONTEND_FILES_H

#include "Emit/Edit.h"
#include "Model/Rewrite.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace regopt {

/// With a dialect, the files are masked for its parser. Overrides must outlive
/// the result. An empty Directory is the process's own.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
openFiles(const FileContents &Overrides, llvm::StringRef Directory,
          std::optional<Dialect> MaskFor);

} // namespace regopt

#endif
