#include "Binary/KernelFilter.h"
#include "Report/Terminal.h"
#include "Report/Wording.h"
#include "Support/Files.h"
#include "Support/Scratch.h"
#include "Survey/Comparison.h"
#include "View.h"
#include "llvm/Support/FileSystem.h"

#include <filesystem>

using namespace llvm;

namespace regopt {
namespace {

int run();

Command Self({"check", "Fail when a kernel got worse than in a baseline",
              "INPUT --baseline FILE [--update] [--format text|markdown|sarif]",
              R"(
Fails when a kernel spills more, uses more local memory, has lower occupancy, or
has more registers than the tolerance allows. What the baseline already holds
does not fail. New and removed kernels and a change of toolkit are listed. The
baseline's entries for files that are not in INPUT are left alone.

It also fails when a kernel cannot launch, when nothing could be compared, and,
with -p, when the build made an object without regopt. A FILE may also be what
was built: an executable, a library, an object, a cubin, a fatbin or PTX.
)",
              R"(
# Accept today's figures, and commit the file
regopt check -p build --baseline registers.json --update
# In CI
regopt check -p build --baseline registers.json
regopt check -p build --baseline registers.json --format sarif > regopt.sarif
# What ships
regopt check build/app --baseline registers.json
)"},
             run);

InputOptions Inputs(Self);
cl::opt<std::string> File("baseline", cl::sub(Self), cl::value_desc("FILE"),
                          cl::desc("The accepted figures"));
cl::opt<bool> Update("update", cl::sub(Self),
                     cl::desc("Write this build's figures to the baseline"));
KernelOption Kernels(Self);
NumberOption<>
    Tolerance("tolerance", cl::sub(Self), cl::init(2), cl::value_desc("N"),
              cl::desc("Registers that a kernel may gain (default: 2)"));
cl::opt<bool> FailNewSpills(
    "fail-new-spills", cl::sub(Self),
    cl::desc("Fail when a kernel that is not in the baseline spills"));
LaunchOptions Launches(Self);
FormatOption Formats(Self, {Format::Markdown, Format::Sarif});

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

/// A lambda is followed among its neighbours, so `--kernel` selects only after
/// all have been measured.
std::set<const KernelReport *> selectedOf(const Report &R) {
  std::set<const KernelReport *> Selected;
  for (auto [K, IsSelected] :
       zip(R.Kernels, selectKernels(Kernels, namesOf(R.Kernels))))
    if (IsSelected)
      Selected.insert(&K);
  return Selected;
}

int update(Baseline New, const std::vector<BaselineEntry> &Others,
           Comparison Changes, bool IsFirst) {
  append_range(New.Entries, Others);
  New.normalise();
  if (Error E = replaceFiles({{absolutePath(File), formatBaseline(New)}}))
    return fail(std::move(E));
  // No baseline accepts the first two kinds.
  Diagnostics Diags;
  erase_if(Changes.Changes, [&](const Change &Each) {
    if (Each.Kind <= ChangeKind::CannotLaunch)
      Diags.warning(Each.Where, Each.Message);
    return IsFirst || Each.Kind <= ChangeKind::CannotLaunch ||
           Each.Kind == ChangeKind::NothingCompared;
  });
  Diags.print(errs());
  printChanges(outs(), Changes, /*WithRegressions=*/true);
  printWrapped(outs(), "",
               File + " holds " + counted(New.Entries.size(), "kernel") + ".");
  return ExitSuccess;
}

Words notesOn(const Survey &Result) {
  Words Notes;
  for (const KernelReport &K : Result.Found.Kernels)
    if (const std::string Note = "Not final: " + K.NotFinal + ".";
        !K.NotFinal.empty() && !is_contained(Notes, Note))
      Notes.push_back(Note);
  if (Result.HasUncheckedObject)
    Notes.emplace_back("Some objects are missing or out of date, so it is not "
                       "known whether their build uses regopt; build first.");
  return Notes;
}

void printVerdict(const Comparison &C, const Words &Notes) {
  printChanges(outs(), C, /*WithRegressions=*/false);
  for (const std::string &Note : Notes)
    printWrapped(outs(), "", Note, Tone::Faint);
  std::string Verdict = C.verdict();
  if (!C.Changes.empty() && C.Changes.front().Kind > ChangeKind::CannotLaunch &&
      C.Compared)
    Verdict += " '--update' accepts this build.";
  printWrapped(outs(), "", Verdict, C.fails() ? Tone::Bad : Tone::Plain);
}

int run() {
  const std::optional<Format> As = Formats.choose();
  const std::optional<LaunchLimits> Given = Launches.read();
  if (!As || !Given)
    return ExitUsage;
  if (File.empty())
    return Self.usageError("'--baseline FILE' is missing");
  if (Update && As != Format::Text)
    return Self.usageError("'--update' prints only text");
  if (Inputs.files().empty() && !Inputs.usesDatabase())
    return Inputs.load().Status;
  Expected<Baseline> Old = readBaseline();
  if (!Old)
    return fail(Old.takeError());
  const SurveyRun Run = runSurvey(
      Inputs,
      {.Detail = Depth::Kernels, .Launches = *Given, .ChecksObjects = true},
      /*TakesBuilt=*/true);
  // A file that failed would read as removed kernels.
  if (!Run.IsComplete)
    return Run.Status;

  std::error_code Ignored;
  const std::filesystem::path Path =
      std::filesystem::weakly_canonical(absolutePath(File), Ignored);
  const std::string Folder = Path.parent_path().string();
  const Report &Found = Run.Result.Found;
  if (const Words Faults = unmatchedFilters(Kernels, Found.Kernels);
      !Faults.empty())
    return fail(Faults.front());
  Baseline New = baselineOf(Found, Folder);
  std::vector<BaselineEntry> Others = takeOthers(*Old, Run.Result, Folder);
  // A built file holds the kernels that a baseline lists under their sources.
  std::vector<BaselineEntry> Spare;
  if (!Run.Input.Built.empty() && !Update)
    Spare = Others;
  const std::set<const KernelReport *> Selected = selectedOf(Found);
  if (!Kernels.empty()) {
    append_range(Old->Entries, std::exchange(Spare, {}));
    append_range(Others, takeUnselected(*Old, New, Kernels, Selected));
  }
  Comparison Changes =
      compareBaselines(*Old, New, {Tolerance, FailNewSpills}, Spare);
  addFaults(Found, Folder, Changes);
  erase_if(Changes.Changes, [&](const Change &Each) {
    return Each.Kernel && !Selected.count(Each.Kernel);
  });
  if (Update)
    return std::max(Run.Status,
                    update(New, Others, Changes, Old->Toolkit.empty()));

  Diagnostics Diags;
  for (const Change &Each : Changes.Changes)
    if (Each.isRegression())
      Diags.error(Each.Where, Each.Message);
  Diags.print(errs());
  if (As == Format::Sarif) {
    pointAtCauses(Run.Input, *Given, Changes);
    printSarif(outs(), Changes, Path.string(), REGOPT_VERSION);
  } else if (As == Format::Markdown) {
    printMarkdown(outs(), Changes, notesOn(Run.Result));
  } else {
    printVerdict(Changes, notesOn(Run.Result));
  }
  return Changes.fails() ? ExitFailure : Run.Status;
}

} // namespace
} // namespace regopt
