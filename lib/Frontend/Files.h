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

/// Files, and one more at an absolute Path. Bytes must outlive the result.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
withFile(llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> Files,
         llvm::StringRef Path, llvm::StringRef Bytes);

} // namespace regopt

#endif
