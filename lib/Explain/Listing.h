// The source lines behind a kernel, each with what it costs.
#ifndef REGOPT_EXPLAIN_LISTING_H
#define REGOPT_EXPLAIN_LISTING_H

#include "Model/Outline.h"
#include "Report/Report.h"

namespace regopt {

/// Reads each file once.
class SourceFiles {
public:
  /// Empty for a file that cannot be read.
  llvm::ArrayRef<std::string> linesOf(const std::string &File);
  /// Whether a `#line` precedes it, so that the compiler calls it otherwise.
  bool isRenumbered(const SourceLine &Where);

private:
  std::map<std::string, std::vector<std::string>> Files;
};

/// Tells a library's files from the user's, for one kernel.
class LibraryFiles {
public:
  /// Folders hold system headers. Functions are those that the kernel reaches.
  LibraryFiles(std::vector<std::string> Folders,
               llvm::ArrayRef<const FunctionOutline *> Functions);
  bool contains(const std::string &File) const;

private:
  std::vector<std::string> Folders;
  std::map<std::string, bool> IsLibrary;
};

/// Profile with a library's lines left out, so that their code counts for the
/// line that calls it. Code that no other line calls counts for the lambda or
/// functor that K runs, or else keeps them. Lines past the end of their file,
/// where regopt's own helpers are, go too.
KernelProfile withoutLibraryLines(const KernelProfile &Profile,
                                  const KernelReport &K,
                                  const LibraryFiles &Library,
                                  SourceFiles &Sources);

/// K's own file comes first. Those of Functions that left code show their
/// heads.
std::vector<Listing>
listSource(const KernelReport &K, const KernelProfile &Profile,
           llvm::ArrayRef<const FunctionOutline *> Functions,
           SourceFiles &Sources);

} // namespace regopt

#endif
