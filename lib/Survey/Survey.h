// What `report`, `explain` and `check` share: rewrite, build and measure all of
// the input.
#ifndef REGOPT_SURVEY_SURVEY_H
#define REGOPT_SURVEY_SURVEY_H

#include "Survey/Measure.h"

namespace regopt {

struct SurveyInput {
  std::vector<Job> Jobs;
  /// Jobs, and those that a device link may join them with.
  std::vector<Job> Linkable;
  RewriteOptions Rewriting;
  unsigned Threads = 1;
  /// The real paths of files that are built already.
  Words Built;
  /// nvcc's flags, which choose the GPU for a file of PTX.
  Words Flags;
};

struct Survey {
  Report Found;
  /// Every file that was asked for, as KernelReport::UnitFile has it.
  std::set<std::string> Files;
  /// The rewrite of each job. One with an error has no figures.
  std::vector<RewriteResult> Rewrites;
  /// Why other files have none, and the filters that select nothing.
  Words Faults;
  Diagnostics Diags;
  /// The object of a file with directives is missing or out of date.
  bool HasUncheckedObject = false;
};

/// An error for each of Filters that selects none of Kernels. Skipped has the
/// labels of more kernels to offer in its place.
Words unmatchedFilters(llvm::ArrayRef<std::string> Filters,
                       llvm::ArrayRef<KernelReport> Kernels, Words Skipped = {},
                       llvm::StringRef Noun = "kernel");

/// Prints nothing. A file that fails does not stop the others.
Survey takeSurvey(const SurveyInput &Input, const MeasureOptions &Options);

} // namespace regopt

#endif
