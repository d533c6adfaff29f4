// The figures that a project accepted, and how a build differs from them.
#ifndef REGOPT_REPORT_BASELINE_H
#define REGOPT_REPORT_BASELINE_H

#include "Report/Report.h"

namespace regopt {

struct BaselineEntry {
  /// The file that was compiled, relative to the baseline's folder.
  std::string File;
  /// The signature.
  std::string Kernel;
  std::string Target;
  unsigned Registers = 0;
  unsigned SpillStores = 0;
  unsigned SpillLoads = 0;
  unsigned Stack = 0;
  /// In whole percent, which tells all warp counts apart.
  std::optional<unsigned> Occupancy;
  /// The definition, for an entry made from a report. It is not stored.
  SourcePos Where;

  auto key() const { return std::tie(File, Kernel, Target); }
};

struct Baseline {
  std::string Toolkit;
  /// Sorted by key, each key once.
  std::vector<BaselineEntry> Entries;

  /// Sorts Entries. Where a file is built in several ways, the worst of each
  /// figure stands for all.
  void normalise();
};

/// Folder is absolute, with symlinks resolved.
Baseline baselineOf(const Report &R, llvm::StringRef Folder);
/// JSON with one kernel on a line.
std::string formatBaseline(const Baseline &B);
llvm::Expected<Baseline> parseBaseline(llvm::StringRef Text);

enum class ChangeKind {
  Spills,
  LocalMemory,
  Occupancy,
  Registers,
  Improved,
  Added,
  Removed,
  Toolkit
};

struct Change {
  ChangeKind Kind;
  std::string Message;
  /// Invalid for a removed kernel and for the toolkit.
  SourcePos Where;
  /// Names the kernel across runs.
  std::string Identity;

  bool isRegression() const { return Kind <= ChangeKind::Registers; }
};

struct Comparison {
  /// Ordered by kind.
  std::vector<Change> Changes;
  /// The kernels and targets that are on both sides.
  unsigned Compared = 0;
};

/// A kernel that moved to another file or changed its parameters is still
/// compared, when only one fits. Tolerance is in registers.
Comparison compareBaselines(const Baseline &Old, const Baseline &New,
                            unsigned Tolerance);

/// SARIF 2.1.0. Changes with no place of their own point at BaselineFile.
void printSarif(llvm::raw_ostream &OS, const Comparison &C,
                const std::string &BaselineFile, llvm::StringRef ToolVersion);

} // namespace regopt

#endif
