// A rewritten copy of a project's CUDA sources, under another folder.
#ifndef REGOPT_TOOLCHAIN_SOURCETREE_H
#define REGOPT_TOOLCHAIN_SOURCETREE_H

#include "Model/Rewrite.h"
#include "Toolchain/Database.h"

#include <set>

namespace regopt {

/// The copy mirrors the deepest folder that holds all the sources and changed
/// headers. It has the unchanged headers there too: one of them may include a
/// changed one by a relative path. A library of the toolkit in which a header
/// changes is copied to a folder apart.
class SourceTree {
public:
  /// Destination is absolute. Rewritten has to outlive this.
  SourceTree(std::string Destination, const FileContents &Rewritten)
      : Destination(std::move(Destination)), Rewritten(Rewritten) {}

  /// Included is as listHeaders gives it.
  void add(const Job &J, const Words &Included);
  /// Widens the mirrored folder to hold this one.
  void cover(llvm::StringRef Folder);

  /// The text of each copy, by its path. It is an error if one would overwrite
  /// a source.
  llvm::Expected<FileContents> copies() const;
  /// The entries of the jobs that were added read the copies, and all others
  /// stay as they are.
  std::vector<DatabaseEntry>
  redirect(llvm::ArrayRef<DatabaseEntry> Entries) const;
  /// What a compile of the copy needs first in its include path, if anything.
  std::optional<std::string> toolkitFolder() const;

private:
  /// Returns the others.
  Words takeToolkitHeaders(const Job &J, Words Headers);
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
  /// The name to include each by, by real path.
  std::map<std::string, std::string> FromToolkit;
};

} // namespace regopt

#endif
