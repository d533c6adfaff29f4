// The winners as a patch, and what its reader should know.
#ifndef REGOPT_SEARCH_PATCH_H
#define REGOPT_SEARCH_PATCH_H

#include "Search/CandidateCompiler.h"
#include "Search/SearchDriver.h"

namespace regopt::search {

/// What the search of one kernel came to.
struct Finding {
  const Subject &Kernel;
  const CandidateCompiler &Candidates;
  const Verdict &Result;

  /// What its patch changes besides the speed of the kernel.
  Diagnostics sideEffects() const;
};

class Patch {
public:
  /// Their compilers must outlive it.
  explicit Patch(llvm::ArrayRef<Finding> Findings);

  /// The files that the searches read, as they read them.
  const FileContents &sources() const { return Sources; }
  /// The files that change, with their new text.
  const FileContents &files() const { return Files; }
  /// Against sources, so that it undoes no edit made since. Where a file lies
  /// outside the working directory, a first line names the folder to apply it
  /// in.
  std::string diff() const;
  /// Fails if a file is no longer what the search read.
  llvm::Error checkCurrent() const;

private:
  FileContents Sources, Files;
  std::vector<const CandidateCompiler *> Origins;
};

} // namespace regopt::search

#endif
