// INPUT: `FILE... -- NVCC_FLAGS`, or `[FILE...] -p BUILD_DIR`.
#ifndef REGOPT_TOOL_INPUT_H
#define REGOPT_TOOL_INPUT_H

#include "Launcher/Rewriting.h"
#include "Options.h"
#include "Support/Parallel.h"
#include "Toolchain/Database.h"

namespace regopt {

struct Input {
  /// With -p, one for each distinct way that a file is built. A header given as
  /// FILE brings in the entries that include it.
  std::vector<Job> Jobs;
  /// The FILE words, absolute and with symlinks resolved.
  Words Named;
  /// With -p: all usable entries of the database.
  std::vector<DatabaseEntry> Database;
  /// Not ExitSuccess when load printed an error. Jobs still holds what could be
  /// planned: go on with those, and exit with this.
  int Status = ExitSuccess;
  /// The FILE words that name built files, by their real paths, and the flags.
  Words Built, Flags;

  /// Jobs, and the entries that a device link may join them with.
  std::vector<Job> linkable(unsigned Threads) const;
};

/// `-j N`.
class ThreadsOption {
public:
  explicit ThreadsOption(Command &Owner);
  /// At least 1.
  unsigned count() const;

private:
  NumberOption<> Count;
};

/// Gives a command FILE..., `-p`, `-j` and `-- NVCC_FLAGS`. Define it after the
/// Command.
class InputOptions {
public:
  explicit InputOptions(Command &Owner);

  /// Prints its own errors. Jobs is empty only when Status says failure, or
  /// all files are built ones and the command takes those.
  Input load(bool TakesBuilt = false) const;
  unsigned threads() const { return Threads.count(); }
  bool usesDatabase() const { return !BuildDir.empty(); }
  const std::string &buildDir() const { return BuildDir; }
  llvm::ArrayRef<std::string> files() const { return Files; }

private:
  Input loadFromFlags(const Words &Sources) const;
  Input loadFromDatabase(const Words &Sources) const;

  Command &Owner;
  llvm::cl::list<std::string> Files;
  llvm::cl::opt<std::string> BuildDir;
  ThreadsOption Threads;
};

/// Reads the usable entries and prints what is wrong with the others. Returns
/// the exit status so far.
int loadDatabase(llvm::StringRef Where, std::vector<DatabaseEntry> &Entries);

} // namespace regopt

#endif
