#include "Report/Baseline.h"
#include "Report/Terminal.h"
#include "Report/Wording.h"
#include "Support/Files.h"
#include "Support/Scratch.h"
#include "View.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

#include <filesystem>

using namespace llvm;

namespace regopt {
namespace {

int run();

Command Self({"check", "Fail when a kernel got worse than in a baseline",
              "INPUT --baseline FILE [--update] [--format text|sarif]",
              R"(
Fails when a kernel spills more, uses more local memory, has lower occupancy, or
has more registers than the tolerance allows. What the baseline already holds
does not fail. New and removed kernels and a change of toolkit are listed. The
baseline's entries for files that are not in INPUT are left alone.
)",
              R"(
# Accept today's figures, and commit the file
regopt check -p build --baseline registers.json --update
# In CI
regopt check -p build --baseline registers.json
regopt check -p build --baseline registers.json --format sarif > regopt.sarif
)"},
             run);

InputOptions Inputs(Self);
cl::opt<std::string> File("baseline", cl::sub(Self), cl::value_desc("FILE"),
                          cl::desc("The accepted figures"));
cl::opt<bool> Update("update", cl::sub(Self),
                     cl::desc("Write this build's figures to the baseline"));
NumberOption<>
    Tolerance("tolerance", cl::sub(Self), cl::init(2), cl::value_desc("N"),
              cl::desc("Registers that a kernel may gain (default: 2)"));
FormatOption Formats(Self, {Format::Sarif});

/// An update never replaces a file that is not a baseline.
Expected<Baseline> readBaseline() {
  if (!sys::fs::exists(File)) {
    if (Update)
      return Baseline();
    return createStringError("there is no baseline '" + File +
                             "'; '--update' makes it");
  }
  Expected<std::string> Text = readFile(File);
  if (!Text)
    return Text.takeError();
  if (Update && Text->empty())
    return Baseline();
  Expected<Baseline> Old = parseBaseline(*Text);
  if (!Old)
    return createStringError(
        "cannot read the baseline '" + File +
        "': " + toString(Old.takeError()) +
        "\nTo start afresh, delete it and run '--update'.");
  return Old;
}

/// Takes out of Old the entries of files that exist and were not asked for.
/// With the whole of a build folder, every file was asked for.
std::vector<BaselineEntry> takeOthers(Baseline &Old, const Survey &Result,
                                      const std::filesystem::path &Folder) {
  std::vector<BaselineEntry> Others;
  erase_if(Old.Entries, [&](const BaselineEntry &E) {
    std::string Path = (Folder / E.File).lexically_normal().string();
    bool IsOther = !Inputs.files().empty() && !Result.Files.count(Path) &&
                   sys::fs::exists(Path);
    if (IsOther)
      Others.push_back(E);
    return IsOther;
  });
  return Others;
}

void printChanges(raw_ostream &OS, const Comparison &C) {
  for (const Change &Each : C.Changes) {
    if (Each.Kind == ChangeKind::Improved)
      printWrapped(OS, "better:  ", Each.Message, Tone::Good);
    else if (Each.Kind == ChangeKind::Added)
      printWrapped(OS, "new:     ", Each.Message);
    else if (Each.Kind == ChangeKind::Removed)
      printWrapped(OS, "removed: ", Each.Message);
    else if (Each.Kind == ChangeKind::Toolkit)
      printWrapped(OS, "toolkit: ", Each.Message, Tone::Warn);
    else if (Update)
      printWrapped(OS, "worse:   ", Each.Message, Tone::Warn);
  }
}

/// Returns how many kernels got worse.
size_t reportRegressions(const Comparison &C) {
  Diagnostics Diags;
  std::set<std::string> Worse;
  for (const Change &Each : C.Changes)
    if (Each.isRegression()) {
      Diags.error(Each.Where, Each.Message);
      Worse.insert(Each.Identity);
    }
  if (!C.Compared && any_of(C.Changes, [](const Change &Each) {
        return Each.Kind == ChangeKind::Added;
      }))
    Diags.warning({}, "no kernel of this build is in the baseline, so nothing "
                      "was checked; was it made for other files or targets?");
  Diags.print(errs());
  return Worse.size();
}

int run() {
  const std::optional<Format> As = Formats.choose();
  if (!As)
    return ExitUsage;
  if (File.empty())
    return Self.usageError("'--baseline FILE' is missing");
  if (Update && As == Format::Sarif)
    return Self.usageError("'--update' has no SARIF to print");
  if (Inputs.files().empty() && !Inputs.usesDatabase())
    return Inputs.load().Status;
  Expected<Baseline> Old = readBaseline();
  if (!Old)
    return fail(Old.takeError());
  const SurveyRun Run = runSurvey(Inputs, {Depth::Kernels});
  const Survey &Result = Run.Result;
  // A file that failed would read as removed kernels.
  if (!Run.IsComplete)
    return Run.Status;

  std::error_code Ignored;
  const std::filesystem::path Path =
      std::filesystem::weakly_canonical(absolutePath(File), Ignored);
  Baseline New = baselineOf(Result.Found, Path.parent_path().string());
  const bool IsFirst = Old->Toolkit.empty();
  std::vector<BaselineEntry> Others =
      takeOthers(*Old, Result, Path.parent_path());
  const Comparison Changes = compareBaselines(*Old, New, Tolerance);

  raw_ostream &OS = outs();
  if (Update) {
    append_range(New.Entries, Others);
    New.normalise();
    if (Error E = replaceFiles({{absolutePath(File), formatBaseline(New)}}))
      return fail(std::move(E));
    if (!IsFirst)
      printChanges(OS, Changes);
    printWrapped(
        OS, "", File + " holds " + counted(New.Entries.size(), "kernel") + ".");
    return Run.Status;
  }

  const size_t Worse = reportRegressions(Changes);
  if (As == Format::Sarif) {
    printSarif(OS, Changes, Path.string(), REGOPT_VERSION);
  } else {
    printChanges(OS, Changes);
    std::string Verdict = formatv("{} compared, {} worse.",
                                  counted(Changes.Compared, "kernel"), Worse);
    if (!Changes.Changes.empty())
      Verdict += " '--update' accepts this build.";
    printWrapped(OS, "", Verdict, Worse ? Tone::Bad : Tone::Plain);
  }
  return Worse ? ExitFailure : Run.Status;
}

} // namespace
} // namespace regopt
