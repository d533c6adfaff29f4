// The stages after the parse: merge, plan, emit and assemble.
#ifndef REGOPT_REWRITE_PIPELINE_H
#define REGOPT_REWRITE_PIPELINE_H

#include "Emit/Edit.h"
#include "Model/Rewrite.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace regopt {

/// The parses of each target that is compiled. The first of all has the
/// outlines.
struct Parses {
  std::map<Arch, std::vector<std::shared_ptr<const Facts>>> ByTarget;
  std::shared_ptr<const Facts> First;
  /// Directives for other GPUs, in branches that the host pass takes too.
  std::vector<SourceSpan> Idle;
  Diagnostics Diags;
};

struct RewriteJob {
  Dialect Language;
  CodegenOptions Codegen;
  /// How the command spells its main files, by their real paths.
  std::map<std::string, std::string> Spellings;
};

/// Barriers and bounds are right whatever other functions do. The other
/// directives depend on what callees do with their arguments.
bool restsOnCallees(const Facts &Parsed);

/// Parse is called again whenever macros had to be expanded in place.
RewriteResult
runPipeline(const RewriteJob &What, const RewriteOptions &Options,
            llvm::function_ref<Parses(const RewriteOptions &)> Parse);

} // namespace regopt

#endif
