// Compiles a file as its build does, and gathers what the tools say about it.
#ifndef REGOPT_REPORT_MEASURE_H
#define REGOPT_REPORT_MEASURE_H

#include "Model/Rewrite.h"
#include "Report/Report.h"
#include "Toolchain/Job.h"

namespace regopt {

enum class Depth {
  /// What ptxas prints.
  Kernels,
  /// And the cost of each region.
  Regions,
  /// And listings and findings.
  Lines
};

struct MeasureOptions {
  Depth Detail = Depth::Regions;
  /// Names, parts of names or patterns; none selects every kernel.
  std::vector<std::string> Filters;
  /// The block size of the launches, for kernels whose bounds allow it.
  std::optional<unsigned> Threads;
  unsigned DynamicSharedBytes = 0;
};

struct Measurement {
  std::vector<KernelReport> Kernels;
  /// The names of the kernels that the filters left out.
  std::vector<std::string> Skipped;
  std::vector<std::string> Notes;
  /// Broken budgets, and faults that leave the other figures good.
  Diagnostics Diags;
  /// Not empty when there are no figures.
  std::string Fault;
};

/// Source is the job's rewrite. Plain, when not null, holds the files without
/// their directives, to compare with. Thread-safe.
Measurement measure(const Job &J, const CodeTarget &Target,
                    const RewriteResult &Source, const FileContents *Plain,
                    const MeasureOptions &Options);

/// Keeps the kernels that a filter names in full or matches as a pattern. A
/// filter that names none that way keeps those whose name contains it.
/// Returns the filters that kept none.
std::vector<std::string> keepSelected(Measurement &M,
                                      llvm::ArrayRef<std::string> Filters);

} // namespace regopt

#endif
