// The options that `report`, `explain` and `check` share, and their survey.
#ifndef REGOPT_TOOL_VIEW_H
#define REGOPT_TOOL_VIEW_H

#include "Input.h"
#include "RunOptions.h"
#include "Survey/Survey.h"

namespace regopt {

/// A survey whose errors have been printed.
struct SurveyRun {
  SurveyInput Input;
  Survey Result;
  /// As in Input.
  std::vector<DatabaseEntry> Database;
  Words Named;
  int Status = ExitSuccess;
  /// No file is missing from the result.
  bool IsComplete = false;
};

SurveyRun runSurvey(const InputOptions &Inputs, const MeasureOptions &Options,
                    bool TakesBuilt);

/// `--threads` and `--shared`.
class LaunchOptions {
public:
  explicit LaunchOptions(Command &Owner);

  /// None when it has printed a usage error.
  std::optional<LaunchLimits> read() const;

private:
  Command &Owner;
  NumberOption<NumberKind::Threads> Threads;
  NumberOption<NumberKind::Bytes> Shared;
};

/// `--kernel`, for a command that takes several.
struct KernelOption : llvm::cl::list<std::string> {
  explicit KernelOption(Command &Owner);
};

/// Those, with `--kernel`, `--run`, `--format` and `-o`.
class ViewOptions {
public:
  ViewOptions(Command &Owner, std::vector<Format> BesidesText);

  /// Measures Inputs and prints the result. Returns the exit status. Complete
  /// may add to the survey, and gets the launches that the user has named.
  int show(
      const InputOptions &Inputs, Depth Detail, bool Compare,
      llvm::function_ref<void(llvm::raw_ostream &, const Report &)> PrintText,
      llvm::function_ref<void(SurveyRun &, const LaunchLimits &)> Complete =
          nullptr) const;
  bool namesKernels() const { return !Kernels.empty(); }

private:
  /// Runs the programs first, if there are any.
  SurveyRun survey(const InputOptions &Inputs, MeasureOptions Options,
                   bool TakesBuilt) const;

  Command &Owner;
  KernelOption Kernels;
  LaunchOptions Launches;
  RunOptions Runs;
  FormatOption Formats;
  llvm::cl::opt<std::string> Output;
};

} // namespace regopt

#endif
