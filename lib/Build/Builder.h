// The files of one build, compiled and device-linked as it would do it.
#ifndef REGOPT_BUILD_BUILDER_H
#define REGOPT_BUILD_BUILDER_H

#include "Build/Build.h"

namespace regopt {

/// Its members are thread-safe and print nothing. It compiles the other files
/// when a link first needs them, and each once.
class Builder {
public:
  /// Jobs are all that may be linked together.
  Builder(std::vector<Job> Jobs, RewriteOptions Rewriting, unsigned Threads);
  ~Builder();

  /// Spares one of the jobs its rewrite. Call it before any build.
  void provide(const Job &J, FileContents Rewritten);

  /// One of the jobs, not linked.
  llvm::Expected<Build> compile(const Job &J, const CodeTarget &Target);
  /// The same for a job under -rdc, but shared with `build`, and as machine
  /// code even where the build makes LTO-IR.
  llvm::Expected<Build> unlinked(const Job &J, CodeTarget Target);
  /// The job with its directives in force, linked where the build links. Code
  /// that needs files that are not at hand comes back unlinked, and says so. It
  /// is an error when a kernel itself keeps the link from succeeding. J has to
  /// be one of the jobs, or a copy of one, and the builder has to outlive the
  /// result.
  llvm::Expected<Build> build(const Job &J, const CodeTarget &Target,
                              const BuildOptions &Options = {});
  /// The same with Files, already rewritten, in place of the job's own, as for
  /// a candidate of a search. J may be any job, and has to outlive the result.
  llvm::Expected<Build> build(const Job &J, const CodeTarget &Target,
                              FileContents Files, const BuildOptions &Options);

  /// The figures of such a build of one of the jobs.
  llvm::Expected<std::vector<KernelResources>>
  figures(const Job &J, const CodeTarget &Target,
          const BuildOptions &Options = {});

  /// Says what the source has to do with Message, the error of a build.
  Diagnostics explainFailure(const Job &J, const CodeTarget &Target,
                             const RewriteResult &Rewritten,
                             llvm::StringRef Message);

private:
  class State;
  using Part = std::shared_ptr<const Build>;
  struct Choice;

  /// Null for a job that does not compile.
  Part partOf(size_t Index, const CodeTarget &Target, bool LineInfo);
  /// The files that Unit needs, and the rest of its program, less itself.
  Choice choosePartners(const Build &Unit);
  llvm::Expected<Build> link(Build Unit, const BuildOptions &Options,
                             bool IsShared);

  std::unique_ptr<State> Known;
};

} // namespace regopt

#endif
