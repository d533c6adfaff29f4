// The other files that a patch for one kernel bears on: those that compile the
// functions it may edit, and those that may launch the kernels it changes.
#ifndef REGOPT_SEARCH_RELATEDFILES_H
#define REGOPT_SEARCH_RELATEDFILES_H

#include "Search/ParsedFile.h"
#include "Search/SourceIndex.h"
#include "Toolchain/Database.h"

namespace regopt::search {

struct ProjectInput {
  /// Without one, the files around the source count, with the source's flags.
  llvm::ArrayRef<DatabaseEntry> Database;
  /// The files that the user named.
  Words Named;
  RewriteOptions Rewriting;
  unsigned Jobs = 1;
  /// Each is parsed, and compiled twice for a patch that reaches it.
  size_t MostOthers = 64;
  std::shared_ptr<ParsedFiles> Parsed = std::make_shared<ParsedFiles>();

  const ParsedFile &parse(const Job &Build, Arch Wanted) const {
    return Parsed->get(Build, Wanted, Rewriting);
  }
};

class RelatedFiles {
public:
  /// Parses the other compiles that read the files of Functions.
  RelatedFiles(const ParsedFile &Home,
               llvm::ArrayRef<FunctionOutline> Functions,
               const ProjectInput &Input);

  const ParsedFile &home() const { return Files.front(); }
  /// The home first.
  llvm::ArrayRef<ParsedFile> files() const { return Files; }
  /// Why some kernel that Function may be part of cannot be checked, or empty.
  std::string whyUnchecked(const FunctionOutline &Function) const;
  /// The same, for kernels that do not have its text.
  std::string whyCallersUnseen(const FunctionOutline &Function) const;
  /// Whether a file that was not parsed could launch it.
  bool mayBeLaunchedUnseen(const KernelSummary &Kernel) const;
  /// All launches of a kernel of these files, in any file.
  FileLaunches launchesOf(const KernelSummary &Kernel) const;
  /// A file that may launch it and that was not parsed for that, or empty.
  std::string strangerOf(const KernelSummary &Kernel) const;

private:
  void parseOthers(const std::set<std::string> &Edited,
                   const std::string &KernelsFile, const ProjectInput &Input);

  std::vector<ParsedFile> Files;
  /// The main files of the compiles that hold CUDA.
  std::set<std::string> Units;
  std::optional<SourceIndex> Index;
  /// For each file whose includers were looked for, one that could not be
  /// parsed, or empty.
  std::map<std::string, std::string> Unparsed;
  /// The main files that were parsed, by the kernels that they define.
  std::map<SourcePos, std::set<std::string>> Definers;
  /// By the kernel's definition and symbol.
  std::map<std::pair<SourcePos, std::string>, FileLaunches> Launches;
};

} // namespace regopt::search

#endif
