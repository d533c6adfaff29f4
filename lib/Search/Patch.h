// The winner as a patch, and what its reader should know.
#ifndef REGOPT_SEARCH_PATCH_H
#define REGOPT_SEARCH_PATCH_H

#include "Search/CandidateCompiler.h"
#include "Search/SearchDriver.h"

namespace regopt::search {

class Patch {
public:
  /// All three must outlive it.
  Patch(const Subject &Kernel, const CandidateCompiler &Candidates,
        const Verdict &Result);

  /// The files that change, with their new text.
  const FileContents &files() const { return Files; }
  /// Against the sources as the search read them, so that it undoes no edit
  /// made since. Where a file lies outside the working directory, a first line
  /// names the folder to apply it in.
  std::string diff() const;
  /// What it changes besides the speed of the kernel that was searched.
  Diagnostics sideEffects() const;
  /// Changes no file if one is no longer what the search read.
  llvm::Error apply() const;

private:
  const Subject &Kernel;
  const CandidateCompiler &Candidates;
  const Trial &Original, &Winner;
  FileContents Files;
};

} // namespace regopt::search

#endif
