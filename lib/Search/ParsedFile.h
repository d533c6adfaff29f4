// One file as it is built for one GPU, and what its source says.
#ifndef REGOPT_SEARCH_PARSEDFILE_H
#define REGOPT_SEARCH_PARSEDFILE_H

#include "Model/Rewrite.h"
#include "Toolchain/Job.h"

#include <mutex>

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

/// Parses each compile once, however many kernels bear on it. Thread-safe.
class ParsedFiles {
public:
  /// Options must be the same in all calls.
  const ParsedFile &get(const Job &Build, Arch Wanted,
                        const RewriteOptions &Options);

private:
  std::mutex Mutex;
  std::map<std::pair<Words, Arch>, std::pair<std::once_flag, ParsedFile>> Known;
};

/// Equal for two compiles of one file with the same tools and flags.
Words identityOf(const Job &Build);

llvm::Error firstErrorOf(const Diagnostics &Diags);

/// The build's code that runs on the GPU as it is, or null.
const CodeTarget *targetFor(const Job &Build, Arch Card);
/// The job with that target's pass alone, which is all that a search needs.
Unit unitFor(const Job &Build, const CodeTarget &Target);

} // namespace regopt::search

#endif
