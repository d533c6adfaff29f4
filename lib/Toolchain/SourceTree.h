// A rewritten copy of a project's CUDA sources, under another folder.
#ifndef REGOPT_TOOLCHAIN_SOURCETREE_H
#define REGOPT_TOOLCHAIN_SOURCETREE_H

#include "Model/Rewrite.h"
#include "Toolchain/Database.h"

#include <set>

namespace regopt {

/// The copy mirrors the deepest folder that holds all the sources and changed
/// headers. It has the unchanged headers there too: one of them may include a
/// changed one by a relative path.
class SourceTree {
public:
  /// Destination is absolute. Rewritten has to outlive this.
  SourceTree(std::string Destination, const FileContents &Rewritten)
      : Destination(std::move(Destination)), Rewritten(Rewritten) {}

  /// Headers are as listHeaders gives them.
  void add(const Job &J, const Words &Headers);
  /// Widens the mirrored folder to hold this one.
  void cover(llvm::StringRef Folder);

  /// The text of each copy, by its path. It is an error if one would overwrite
  /// a source.
  llvm::Expected<FileContents> copies() const;
  /// The entries of the jobs that were added read the copies, and all others
  /// stay as they are.
  std::vector<DatabaseEntry>
  redirect(llvm::ArrayRef<DatabaseEntry> Entries) const;

private:
  /// Where the copy of a file or folder goes; none outside the mirrored folder.
  std::optional<std::string> copyOf(llvm::StringRef Path) const;
  std::string redirectPaths(llvm::StringRef List,
                            llvm::StringRef Directory) const;
  Words redirectArguments(const DatabaseEntry &Entry) const;

  std::string Destination;
  const FileContents &Rewritten;
  std::optional<std::string> Root;
  /// Absolute and free of `..`, with symlinks as the compiler met them.
  std::set<std::string> Sources, Files;
};

} // namespace regopt

#endif
