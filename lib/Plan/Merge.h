// The facts of all the parses for one target, with one entry for each
// directive.
#ifndef REGOPT_PLAN_MERGE_H
#define REGOPT_PLAN_MERGE_H

#include "Model/Facts.h"
#include "llvm/ADT/ArrayRef.h"

namespace regopt {

struct MergedFacts {
  std::map<SourcePos, Site> KernelSites;
  std::map<SourcePos, MarkFacts> Marks;
  /// The instantiations of each kernel, or the template when it has none.
  std::map<SourcePos, std::vector<KernelFacts>> Kernels;
  std::vector<ExportFacts> Exports;
};

/// Takes the parses for one target.
MergedFacts merge(llvm::ArrayRef<const Facts *> Parses);

} // namespace regopt

#endif
