// Puts rewritten text into the user's files, or shows it as a patch.
#ifndef REGOPT_SUPPORT_FILES_H
#define REGOPT_SUPPORT_FILES_H

#include "Support/Paths.h"
#include "llvm/Support/Error.h"

namespace regopt {

/// Writes all of Files or none. Each changes in one step, through symlinks, and
/// keeps its permissions and owner. A file that holds the text already is left
/// alone; missing files and folders are made.
llvm::Error replaceFiles(const FileContents &Files);

/// For `-o`: File may also be "-", a device or a pipe.
llvm::Error writeOutput(const std::string &File, llvm::StringRef Text);

/// A unified diff for `patch -p1` or `git apply`; empty when the texts agree.
std::string unifiedDiff(llvm::StringRef Name, llvm::StringRef Old,
                        llvm::StringRef New);

/// The diffs from Old to each of Files. Where one lies outside the working
/// directory, a first line names the folder to apply them in.
std::string rootedDiff(const FileContents &Old, const FileContents &Files);
/// The same from what is on disk.
llvm::Expected<std::string> diffAgainstDisk(const FileContents &Files);

} // namespace regopt

#endif
