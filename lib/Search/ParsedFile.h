// One file as it is built for one GPU, and what its source says.
#ifndef REGOPT_SEARCH_PARSEDFILE_H
#define REGOPT_SEARCH_PARSEDFILE_H

#include "Model/Rewrite.h"
#include "Toolchain/Job.h"

namespace regopt::search {

struct ParsedFile {
  Job Build;
  CodeTarget Target;
  /// Every kernel, and the outlines.
  RewriteResult Parsed;
  /// How long that took.
  double Seconds = 0;
};

/// For the build's code that runs on Wanted, or else for its newest target.
ParsedFile parseFile(const Job &Build, std::optional<Arch> Wanted,
                     RewriteOptions Options);

llvm::Error firstErrorOf(const Diagnostics &Diags);

/// The build's code that runs on the GPU as it is, or null.
const CodeTarget *targetFor(const Job &Build, Arch Card);
/// The job with that target's pass alone, which is all that a search needs.
Unit unitFor(const Job &Build, const CodeTarget &Target);

} // namespace regopt::search

#endif
