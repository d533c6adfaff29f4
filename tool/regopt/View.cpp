#include "View.h"

#include "Report/Formats.h"
#include "Support/Files.h"
#include "Support/Interrupt.h"
#include "Survey/Timings.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regopt {

static bool isUnusable(const Input &Loaded) {
  return Loaded.Jobs.empty() &&
         (Loaded.Built.empty() || Loaded.Status == ExitUsage);
}

static SurveyRun surveyLoaded(const InputOptions &Inputs, const Input &Loaded,
                              const MeasureOptions &Options) {
  SurveyRun Run{{Loaded.Jobs, Loaded.linkable(Inputs.threads()),
                 defaultRewriteOptions(), Inputs.threads(), Loaded.Built,
                 Loaded.Flags}};
  Run.Database = Loaded.Database;
  Run.Named = Loaded.Named;
  Run.Result = takeSurvey(Run.Input, Options);
  if (pendingInterrupt())
    return {.Status = ExitFailure};

  Run.Status = Loaded.Status;
  for (auto [J, Rewritten] : zip(Loaded.Jobs, Run.Result.Rewrites))
    if (reportRewrite(Rewritten, J) != ExitSuccess)
      Run.Status = ExitFailure;
  for (const std::string &Fault : Run.Result.Faults)
    Run.Status = fail(Fault);
  Run.IsComplete = Run.Status == ExitSuccess;
  Run.Result.Diags.print(errs());
  if (Run.Result.Diags.hasErrors())
    Run.Status = ExitFailure;
  return Run;
}

SurveyRun runSurvey(const InputOptions &Inputs, const MeasureOptions &Options,
                    bool TakesBuilt) {
  const Input Loaded = Inputs.load(TakesBuilt);
  return isUnusable(Loaded) ? SurveyRun{.Status = Loaded.Status}
                            : surveyLoaded(Inputs, Loaded, Options);
}

LaunchOptions::LaunchOptions(Command &Owner)
    : Owner(Owner),
      Threads(
          "threads", cl::sub(Owner), cl::value_desc("N"),
          cl::desc("The block size of your launches (default: what the "
                   "source launches with, its launch bounds, or else 256)")),
      Shared("shared", cl::sub(Owner), cl::value_desc("BYTES"),
             cl::desc("The dynamic shared memory of your launches")) {}

std::optional<LaunchLimits> LaunchOptions::read() const {
  LaunchLimits Given;
  if (Shared.getNumOccurrences())
    Given.DynamicSharedBytes = Shared;
  if (!Threads.getNumOccurrences())
    return Given;
  Given.Threads = Threads;
  if (Threads && Threads <= MaxThreadsPerBlock)
    return Given;
  Owner.usageError("'--threads' has to be from 1 to " +
                   Twine(MaxThreadsPerBlock));
  return std::nullopt;
}

/// Also one that is not among Named, as `-o *.cu` leaves it.
static bool isSource(const std::string &File, ArrayRef<std::string> Named) {
  return sys::fs::exists(File) &&
         (is_contained({".cu", ".cuh", ".cpp", ".cc", ".h", ".hpp"},
                       sys::path::extension(File)) ||
          any_of(Named, [&](const std::string &Input) {
            return sys::fs::equivalent(Input, File);
          }));
}

KernelOption::KernelOption(Command &Owner)
    : list("kernel", cl::sub(Owner), cl::value_desc("NAME"),
           cl::desc("Only these kernels: a name, a functor, the function that "
                    "holds a lambda, FILE:LINE, or a pattern such as 'gemm*'. "
                    "May be repeated")) {}

ViewOptions::ViewOptions(Command &Owner, std::vector<Format> BesidesText)
    : Owner(Owner), Kernels(Owner), Launches(Owner), Runs(Owner),
      Formats(Owner, std::move(BesidesText)),
      Output("o", cl::sub(Owner), cl::value_desc("FILE"),
             cl::desc("Write to FILE; without --format, its suffix chooses")) {}

SurveyRun ViewOptions::survey(const InputOptions &Inputs,
                              MeasureOptions Options, bool TakesBuilt) const {
  if (Runs.empty())
    return runSurvey(Inputs, Options, TakesBuilt);
  if (Options.Launches.Threads || Options.Launches.DynamicSharedBytes)
    return {.Status =
                Owner.usageError("'--run' finds the real launches, so give no "
                                 "'--threads' or '--shared' with it")};
  // A mistake in the input shows before the program has run for long.
  Input Loaded;
  if (!TakesBuilt || Inputs.usesDatabase() || !Inputs.files().empty() ||
      Owner.NvccFlags) {
    Loaded = Inputs.load(TakesBuilt);
    if (isUnusable(Loaded))
      return {.Status = Loaded.Status};
  }
  const std::vector<profile::Profile> Profiles =
      Runs.record(Loaded.Jobs, Loaded.Status);
  if (Profiles.empty())
    return {.Status = Loaded.Status};
  const Timings Launched(Profiles);
  Options.Runs = &Launched;
  // That check needs every kernel of a file.
  Options.ChecksObjects = false;
  return surveyLoaded(Inputs, Loaded, Options);
}

static void printPatch(raw_ostream &OS, const Report &Found) {
  OS << Found.Patch;
  for (const KernelReport &K : Found.Kernels)
    if (const Advice *Whole = K.wholeAdvice(); Whole && !Whole->Flag.empty())
      errs() << "regopt: note: the patch cannot hold this advice for '"
             << K.label() << "': " << Whole->Summary << '\n';
}

int ViewOptions::show(
    const InputOptions &Inputs, Depth Detail, bool Compare,
    function_ref<void(raw_ostream &, const Report &)> PrintText,
    function_ref<void(SurveyRun &, const LaunchLimits &)> Complete) const {
  const std::optional<Format> As = Formats.choose(Output);
  const std::optional<LaunchLimits> Given = Launches.read();
  if (!As || !Given || !Runs.check())
    return ExitUsage;
  if (isSource(Output, Inputs.files()))
    return Owner.usageError("'-o' would overwrite the source '" + Output + "'");

  const bool Explains = Detail == Depth::Lines;
  SurveyRun Run = survey(Inputs,
                         {As == Format::Html ? Depth::Lines : Detail,
                          {Kernels.begin(), Kernels.end()},
                          *Given,
                          Compare,
                          /*ChecksObjects=*/!Explains},
                         /*TakesBuilt=*/!Explains);
  Report &Found = Run.Result.Found;
  for (const UnrewrittenObject &Each : Found.Unrewritten)
    Found.Notes.push_back(Each.inWords() + "; the figures here are with them.");
  if (!Run.IsComplete && Found.Kernels.empty())
    return Run.Status;
  if (Complete)
    Complete(Run, *Given);
  if (pendingInterrupt())
    return ExitFailure;
  auto Print = [&](raw_ostream &OS) {
    if (As == Format::Json)
      printJson(OS, Found, Explains);
    else if (As == Format::Markdown)
      printMarkdown(OS, Found);
    else if (As == Format::Html)
      printHtml(OS, Found);
    else if (As == Format::Sarif)
      printSarif(OS, Found, REGOPT_VERSION);
    else if (As == Format::Patch)
      printPatch(OS, Found);
    else
      PrintText(OS, Found);
  };
  if (Output.empty()) {
    Print(outs());
    return Run.Status;
  }
  std::string Text;
  raw_string_ostream OS(Text);
  Print(OS);
  if (Error E = writeOutput(Output, Text))
    return fail(std::move(E));
  return Run.Status;
}

} // namespace regopt
