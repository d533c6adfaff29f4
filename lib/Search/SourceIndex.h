// What the text of a project's files says, with no preprocessor: which files
// include which, and which might launch a kernel that they do not define.
#ifndef REGOPT_SEARCH_SOURCEINDEX_H
#define REGOPT_SEARCH_SOURCEINDEX_H

#include "Model/Kernel.h"
#include "Toolchain/NvccCommand.h"

#include <map>
#include <set>

namespace regopt::search {

/// Files are named by their real paths.
class SourceIndex {
public:
  /// Reads Files, and what they include from beside them or from IncludeDirs.
  SourceIndex(const Words &Files, Words IncludeDirs);

  /// The files that include File, directly or not.
  std::set<std::string> includersOf(const std::string &File) const;
  bool isIncluded(const std::string &File) const;
  /// The files that declare the kernel by hand, launch it or have its symbol in
  /// a string, and that define no kernel of that name.
  std::set<std::string> launchersOf(const KernelSummary &Kernel) const;

private:
  using Index = std::map<std::string, std::set<std::string>, std::less<>>;

  void read(const std::string &File);
  void follow(llvm::StringRef Name, const std::string &Includer);

  const Words IncludeDirs;
  std::set<std::string> Seen;
  /// By the included file, or by its bare name where it was not found.
  Index Includers;
  /// By name.
  Index Launchers;
};

/// The C++ and CUDA files in Folder, and two levels below it.
Words sourcesUnder(llvm::StringRef Folder);

} // namespace regopt::search

#endif
