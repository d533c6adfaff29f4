// Turns candidates into cubins the way the user's build would: the source with
// the directives added goes through the rewriter, and then through nvcc.
#ifndef REGOPT_SEARCH_WORKSHOP_H
#define REGOPT_SEARCH_WORKSHOP_H

#include "Search/Cache.h"
#include "Search/Estimate.h"
#include "Search/Subject.h"
#include "Search/Trial.h"
#include "Toolchain/DeviceCode.h"

namespace regopt::search {

/// The job with that target's pass alone, which is all that a search needs.
Unit unitFor(const Job &Build, const CodeTarget &Target);

class Workshop : public Compiler {
public:
  /// MarkArch confines each directive to the target.
  Workshop(Job Build, CodeTarget Target, const Subject &Kernel,
           RewriteOptions Rewriting, bool MarkArch);

  /// Reads the sources and compiles them as they are. Call it first.
  llvm::Expected<Trial> start();

  Trial compile(const Candidate &Plan, double TimeoutSeconds) override;
  Trial compileWithFlags(const Candidate &Plan, const Words &Flags,
                         double TimeoutSeconds);
  /// A build of the kernel that was made elsewhere.
  llvm::Expected<Trial> adopt(const std::string &CubinFile) const;

  /// As start read them.
  const FileContents &sources() const { return Sources; }
  const PatchStyle &style() const { return Style; }

private:
  llvm::Error readSources();
  /// Adds the pragmas that the rewriter objects to, if any, to Refused.
  llvm::Expected<Artifact> build(const PatchedSource &Patched,
                                 const Words &Flags, double TimeoutSeconds,
                                 std::vector<Pragma> &Refused) const;
  llvm::Error linkAlone(const DeviceCode &Code, Artifact &Built) const;
  llvm::Expected<Binary> describe(const Artifact &Built);

  const Job Build;
  const CodeTarget Target;
  const Subject &Kernel;
  const RewriteOptions Rewriting;
  PatchStyle Style;
  Cache Store;
  std::shared_ptr<ScratchDir> Folder;

  FileContents Sources;
  /// Stands for all that a cubin depends on, less the candidate.
  std::string Fingerprint;
  std::optional<Tenant> AsWritten;
  double OriginalSeconds = 0;
  /// Numbers the cubins in Folder.
  std::atomic<unsigned> Made = 0;
};

} // namespace regopt::search

#endif
