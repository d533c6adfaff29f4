// compile_commands.json.
#ifndef REGOPT_TOOLCHAIN_DATABASE_H
#define REGOPT_TOOLCHAIN_DATABASE_H

#include "Toolchain/Job.h"

namespace regopt {

enum class EntryKind {
  /// Compiles no CUDA.
  Host,
  Nvcc,
  Clang,
};

struct DatabaseEntry {
  /// Absolute.
  std::string Directory;
  /// As the entry spells it.
  std::string File;
  /// Less a leading `regopt`.
  Words Argv;
  /// Empty when the entry names none.
  std::string Output;
  /// Why the entry cannot be used, or empty.
  std::string Fault;

  EntryKind kind() const;
  /// The files that its command leaves, absolute; the object comes first.
  Words outputs() const;
  /// File, absolute.
  std::string path() const { return absolutePath(File, Directory); }
};

/// Where is the file, or the folder that holds it.
std::string databasePath(llvm::StringRef Where);

/// A malformed entry comes back with a Fault, so that the others can be used.
llvm::Expected<std::vector<DatabaseEntry>> readDatabase(llvm::StringRef Where);

std::string formatDatabase(llvm::ArrayRef<DatabaseEntry> Entries);

/// For an entry that is not of kind Host. Thread-safe.
llvm::Expected<Job> planJob(const DatabaseEntry &Entry);

} // namespace regopt

#endif
