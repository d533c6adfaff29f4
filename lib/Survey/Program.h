// What the files of a profiled program tell about the sources of its kernels.
#ifndef REGOPT_SURVEY_PROGRAM_H
#define REGOPT_SURVEY_PROGRAM_H

#include "Binary/BuiltFile.h"
#include "Toolchain/Job.h"

namespace regopt {

/// Higher for code that a GPU of kind Card would rather run, and 0 for code
/// that it cannot. Machine code for an older family stands for its PTX.
unsigned preferenceFor(Arch Code, bool IsAssembled, Arch Card);

/// The objects that a build made of one job.
struct ObjectFacts {
  /// Their kernels, by the very symbols that the program has. None where an
  /// object is missing or does not say.
  std::optional<std::set<std::string>> Symbols;
  /// They are known to be part of no file that the program loaded.
  bool IsElsewhere = false;
};

/// The executables and libraries that hold device code.
class ProgramFiles {
public:
  /// Passes over those that cannot be read.
  explicit ProgramFiles(const std::set<std::string> &Paths);

  /// Thread-safe.
  ObjectFacts factsAbout(const Job &J) const;
  /// Those whose code for Card is soon read, unlike that of cuBLAS or PyTorch.
  Words smallOnes(Arch Card) const;

private:
  std::map<std::string, BuiltFile> Files;
  /// Their pieces as they are stored, by size, so that few are ever read.
  std::multimap<size_t, llvm::StringRef> Pieces;
};

} // namespace regopt

#endif
