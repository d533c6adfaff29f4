// How a build differs from a baseline, and that in each format.
#ifndef REGOPT_REPORT_CHANGES_H
#define REGOPT_REPORT_CHANGES_H

#include "Report/Baseline.h"

namespace regopt {

enum class ChangeKind {
  LostRegopt,
  CannotLaunch,
  Spills,
  LocalMemory,
  Occupancy,
  Registers,
  NewSpills,
  NothingCompared,
  Improved,
  Added,
  Removed,
  Toolkit
};

struct Change {
  ChangeKind Kind;
  std::string Message;
  /// The definition. Invalid for a change that has no kernel in this build.
  SourcePos Where;
  /// Names the instantiation and its target across runs.
  std::string Identity;
  const KernelReport *Kernel = nullptr;
  unsigned AddedStackBytes = 0;
  /// The lines that cause it, the likeliest first, where they were looked for.
  std::vector<Note> Causes;

  bool isRegression() const { return Kind < ChangeKind::Improved; }
};

struct Comparison {
  /// Ordered by kind.
  std::vector<Change> Changes;
  /// The kernels and targets that are on both sides.
  unsigned Compared = 0;

  bool fails() const;
  /// "3 kernels compared, 1 worse."
  std::string verdict() const;
};

/// The regressions are left out unless WithRegressions is set.
void printChanges(llvm::raw_ostream &OS, const Comparison &C,
                  bool WithRegressions);
void printMarkdown(llvm::raw_ostream &OS, const Comparison &C,
                   llvm::ArrayRef<std::string> Notes);
/// SARIF 2.1.0. Changes with no place of their own point at BaselineFile.
void printSarif(llvm::raw_ostream &OS, const Comparison &C,
                const std::string &BaselineFile, llvm::StringRef ToolVersion);

} // namespace regopt

#endif
