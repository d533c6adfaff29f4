// Builds one file for one GPU, and gathers what the tools say about it.
#ifndef REGOPT_SURVEY_MEASURE_H
#define REGOPT_SURVEY_MEASURE_H

#include "Build/GrowthTrial.h"
#include "Report/Report.h"
#include "Survey/Program.h"

namespace regopt {

class Timings;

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
  /// As `--kernel` takes them; none selects every kernel.
  Words Filters;
  /// The user's word, which goes before what the source's launches say.
  LaunchLimits Launches;
  /// Adds the figures of the build without directives.
  bool Compare = false;
  /// Looks at the objects of a compile database, where no filter is given.
  bool ChecksObjects = false;
  /// Keeps to the kernels that ran, and the GPU that ran them.
  const Timings *Runs = nullptr;
};

struct Measurement {
  std::vector<KernelReport> Kernels;
  /// The labels of the kernels that the filters left out.
  Words Skipped;
  Words Notes;
  /// Broken budgets, and faults that leave the other figures good.
  Diagnostics Diags;
  /// With caps, the figures are not those that a build would have.
  Growth Grown;
  /// Not empty when there are no figures.
  std::string Fault;
  std::vector<UnrewrittenObject> Unrewritten;
  /// It is missing or out of date, so it may have been built either way.
  bool HasUncheckedObject = false;
  /// With MeasureOptions::Runs.
  ObjectFacts Object;

  /// Moves the kernels that no filter selects to Skipped.
  void keepSelected(llvm::ArrayRef<std::string> Filters);
};

/// The input with its directives in force, and without them.
struct Builds {
  Builder Shipped, Plain;
};

/// Source is the job's rewrite. Thread-safe.
Measurement measure(const Job &J, const CodeTarget &Target,
                    const RewriteResult &Source, Builds &From,
                    const MeasureOptions &Options, const ObjectFacts &Object);

/// The figures of a kernel of Code. Summary is null where no source is at hand.
KernelReport describeKernel(const KernelResources &Made, const KernelName &Name,
                            const Image &Code, const KernelSummary *Summary,
                            const LaunchLimits &Given);

} // namespace regopt

#endif
