// Compiles one file the way the user's build would, with directives added: it
// goes through the rewriter, nvcc and any device link. Results are kept on
// disk.
#ifndef REGOPT_SEARCH_FILECOMPILER_H
#define REGOPT_SEARCH_FILECOMPILER_H

#include "Build/Builder.h"
#include "Search/ParsedFile.h"
#include "Search/SharedWork.h"

namespace regopt::search {

/// What all compiles of one search have in common.
struct CompileContext {
  /// The files that patches edit, as they are written.
  const FileContents &Sources;
  Builder &Program;
  /// Program has one file.
  bool IsAlone;
  RewriteOptions Rewriting;
};

struct CompileRequest {
  /// More flags for the compiler.
  Words Flags;
  /// 0 for no limit.
  double TimeoutSeconds = 0;
  /// Other threads may want the same, now or later.
  bool IsShared = false;
  /// Gets the pragmas that the rewriter objects to.
  std::vector<Pragma> *Refused = nullptr;
  bool KeepsPtx = false;
  /// If set, ptxas gets this, and NVVM does not run.
  std::string Ptx;
};

/// Several threads may use it at once.
class FileCompiler {
public:
  /// What Context refers to must outlive it. Work is that of Build, or of the
  /// file that Build is an excerpt of.
  FileCompiler(Job Build, CodeTarget Target, CompileContext Context,
               std::shared_ptr<SharedWork> Work);
  FileCompiler(const Job &Build, const CodeTarget &Target,
               const CompileContext &Context)
      : FileCompiler(Build, Target, Context, SharedWork::of(Build, Target)) {}

  /// Parsed is the rewrite of the source as it is written. It may be over its
  /// budgets, since it is what the search is to improve.
  llvm::Expected<CompiledFile> asWritten(const RewriteResult &Parsed,
                                         double TimeoutSeconds) const;
  llvm::Expected<CompiledFile> compile(const PatchedSource &Patched,
                                       const CompileRequest &Request) const;

  const std::shared_ptr<SharedWork> &work() const { return Work; }

private:
  llvm::Expected<std::string> build(const PatchedSource &Patched,
                                    const CompileRequest &Request) const;
  /// The warnings with which the user's build would withhold directives from
  /// the device link. Made spares a compile of Rewritten.
  Diagnostics withheldIn(const RewriteResult &Rewritten, const Build *Made,
                         const BuildOptions &Options) const;

  const Job J;
  const CodeTarget Target;
  const CompileContext Context;
  const std::shared_ptr<SharedWork> Work;
  /// The same as the context's, less a cache that cannot be trusted.
  RewriteOptions Caching;
  /// Has the file with no directive in force.
  std::unique_ptr<Builder> Plain;
};

} // namespace regopt::search

#endif
