// Holds a build against the figures that a project accepted.
#ifndef REGOPT_SURVEY_COMPARISON_H
#define REGOPT_SURVEY_COMPARISON_H

#include "Report/Changes.h"
#include "Survey/Survey.h"

namespace regopt {

/// Folder is absolute, with symlinks resolved. The result points into R.
Baseline baselineOf(const Report &R, llvm::StringRef Folder);

/// Leaves in New the Selected kernels, and in Old their entries and those of
/// removed kernels that Filters name. Returns Old's other entries, for an
/// update to keep.
std::vector<BaselineEntry>
takeUnselected(Baseline &Old, Baseline &New,
               llvm::ArrayRef<std::string> Filters,
               const std::set<const KernelReport *> &Selected);

struct Strictness {
  /// The registers that a kernel may gain.
  unsigned Tolerance = 0;
  bool FailsNewSpills = false;
};

/// Spare has more entries to compare with, which are not missed when nothing
/// fits them.
Comparison compareBaselines(const Baseline &Old, const Baseline &New,
                            const Strictness &Rules,
                            llvm::ArrayRef<BaselineEntry> Spare = {});

/// Adds what is wrong whatever the baseline holds: kernels that cannot launch,
/// and objects that were built without regopt.
void addFaults(const Report &R, llvm::StringRef Folder, Comparison &C);

/// Explains the kernels that got worse, and moves each change to the line that
/// causes it. Input is what they were measured from.
void pointAtCauses(SurveyInput Input, const LaunchLimits &Given, Comparison &C);

} // namespace regopt

#endif
