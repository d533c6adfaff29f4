// regopt tune
#include "Binary/KernelFilter.h"
#include "Profile/Machine.h"
#include "Report/Baseline.h"
#include "Searching.h"
#include "Support/Interrupt.h"
#include "Tune/TuningSummary.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using regopt::profile::Profile;

namespace regopt::tune {
namespace {

int run();

SearchCommand Self(
    {"tune", "Make a program's kernels faster, measured on the GPU",
     "INPUT --run 'COMMAND'... [--build 'COMMAND'] [--kernel NAME] [-i]",
     R"(It runs your program to see which kernels take the time. It then runs it again,
stops it at their launches, and replays each candidate on those arguments and
that memory. A candidate must leave the same memory as the program's own kernel,
and slow no input. The patch goes to standard output and the table to standard
error. Directives that are there already stay. Ctrl-C keeps the best so far, and
the same command goes on from there.)",
     R"(regopt tune -p build --run './app big.in' --run './app small.in' \
    --build 'cmake --build build' -i
regopt tune step.cu --kernel step --run './app 512' -- -arch=sm_90
# Results may differ by rounding
regopt tune -p build --kernel step --run build/app --tolerance 1e-6)"},
    run);

cl::list<std::string>
    Commands("run", cl::sub(Self), cl::value_desc("COMMAND"),
             cl::desc("A shell command that runs one input; repeatable"));
cl::opt<std::string> BuildCommand(
    "build", cl::sub(Self), cl::value_desc("COMMAND"),
    cl::desc("Rebuild with this, and keep what holds in the whole program"));
NumberOption<> LaunchNumber("launch", cl::sub(Self), cl::value_desc("N"),
                            cl::desc("Time only the kernel's Nth launch"));
cl::opt<double> Tolerance(
    "tolerance", cl::sub(Self), cl::value_desc("ERROR"),
    cl::desc(
        "Allow this relative error in floats and doubles (default: none)"));
cl::opt<bool>
    WithSuggest("with-suggest", cl::sub(Self),
                cl::desc("Also time what 'regopt suggest' would pick"));
cl::list<std::string> RivalFlags(
    "rival-flags", cl::sub(Self), cl::value_desc("FLAGS"),
    cl::desc("Also time the source with these nvcc flags; repeatable"));
cl::list<std::string> RivalCubins(
    "rival-cubin", cl::sub(Self), cl::value_desc("[LABEL=]FILE"),
    cl::desc("Also check and time the kernel in this cubin; repeatable"));

bool isOneKernel() { return !Self.kernelName().empty(); }

int checkOptions() {
  if (Commands.empty() || is_contained(Commands, ""))
    return Self.usageError("name a command that runs the program with '--run'");
  if (BuildCommand.getNumOccurrences() && BuildCommand.empty())
    return Self.usageError("'--build' takes a command");
  for (const cl::Option *Each : std::initializer_list<const cl::Option *>{
           &LaunchNumber, &WithSuggest, std::addressof(RivalFlags),
           std::addressof(RivalCubins)})
    if (Each->getNumOccurrences() && !isOneKernel())
      return Self.usageError("'" + flagOf(*Each) + "' needs '--kernel'");
  if (LaunchNumber.getNumOccurrences() && !LaunchNumber)
    return Self.usageError("'--launch' counts from 1");
  if (LaunchNumber && Commands.size() > 1)
    return Self.usageError("'--launch' takes one '--run'");
  if (!(Tolerance >= 0 && Tolerance < 1))
    return Self.usageError(
        "'--tolerance' takes a relative error from 0 to below 1");
  return Self.checkOptions();
}

/// So that the program is what the sources give, and a command that cannot
/// work fails before the search.
Error buildFirst(Progress &Shown) {
  Shown.step("building with '" + BuildCommand + "'");
  Expected<ProcessResult> End = runProcess({{"/bin/sh", "-c", BuildCommand}});
  if (!End)
    return End.takeError();
  if (End->succeeded())
    return Error::success();
  return createStringError("'" + BuildCommand + "' failed with status " +
                           itostr(End->Status) + ", before any patch" +
                           profile::endOfOutput(*End));
}

/// For one kernel, a run need not end or succeed: its start may do.
Expected<std::vector<Profile>> profileInputs(const std::string &Cupti,
                                             const Deadline &Time,
                                             Progress &Shown,
                                             Diagnostics &Warnings) {
  constexpr double ShareOfLimit = 0.25, Least = 5, ForOneKernel = 30;
  const double Seconds =
      Time.timeout()
          ? std::max(Least, ShareOfLimit * Time.secondsLeft() / Commands.size())
      : isOneKernel() ? ForOneKernel
                      : 0;
  std::vector<Profile> Inputs;
  for (const std::string &Command : Commands) {
    if (is_contained(map_range(Inputs, std::mem_fn(&Profile::Command)),
                     Command))
      continue;
    Shown.step("profiling '" + Command + "'");
    if (Error E = profile::record(Command, Cupti, Seconds)
                      .moveInto(Inputs.emplace_back()))
      return E;
    const Profile &Input = Inputs.back();
    if (!Input.Failure.empty() && (!isOneKernel() || !BuildCommand.empty()))
      return createStringError(Input.Failure);
    if (Input.Kernels.empty())
      return createStringError(
          "'" + Command + "' launched no kernel" +
          (Input.WasCutShort
               ? formatv(" in {0:F0} s; raise '--time-limit'", Seconds).str()
               : ""));
    if (Input.Card != Inputs[0].Card)
      return createStringError("'" + Command + "' and '" + Inputs[0].Command +
                               "' run on GPUs of different kinds");
    if (Input.WasCutShort)
      Warnings.warning({}, formatv("only the first {0:F0} s of '{1}' were "
                                   "profiled",
                                   Seconds, Command));
    for (const std::string &Gap : Input.Gaps)
      Warnings.warning({}, "the profile of '" + Command +
                               "' may be incomplete, since " + Gap);
  }
  return Inputs;
}

/// A baseline in the working directory, or else the manual's name for one.
std::string baselineFile() {
  std::error_code Fault;
  for (sys::fs::directory_iterator File(".", Fault), End; !Fault && File != End;
       File.increment(Fault))
    if (StringRef Name = File->path();
        Name.ends_with(".json") && sys::fs::is_regular_file(Name))
      if (const auto Text = expectedToOptional(readFile(Name.str()));
          Text && expectedToOptional(parseBaseline(*Text)))
        return Name.drop_front(2).str();
  return "registers.json";
}

void printCheckCommand() {
  Words Argv = {"regopt", "check"};
  append_range(Argv, Self.inputs().files());
  if (Self.inputs().usesDatabase())
    append_range(Argv, Words{"-p", Self.inputs().buildDir()});
  append_range(Argv, Words{"--baseline", baselineFile(), "--update"});
  if (Self.NvccFlags) {
    Argv.emplace_back("--");
    append_range(Argv, *Self.NvccFlags);
  }
  errs() << "To accept the new figures in a baseline: "
         << join(map_range(Argv, shellWord), " ") << '\n';
}

int deliver(const Tuning &Done, Diagnostics Warnings) {
  for (const KernelOutcome &Each : Done.kernels())
    if (Each.Tuner && (isOneKernel() || Each.isInPatch()))
      Warnings.append(Each.Tuner->warnings());
  Warnings.print(errs());
  const KernelOutcome *Only = isOneKernel() ? &Done.kernels()[0] : nullptr;
  if (Only && !Only->hasVerdict())
    return fail(Only->WhyNot);

  const search::Patch Change = Done.patch();
  const TuningSummary Told{Done, isOneKernel(), Change.diff(),
                           Self.sinceStart()};
  if (Self.isText())
    Told.printText(errs());
  else
    Told.printJson(outs());
  int Status = ExitSuccess;
  for (const KernelOutcome &Each : Done.kernels()) {
    if (Each.isInPatch())
      Each.Tuner->finding().sideEffects().print(errs());
    if (Each.hasVerdict() && !Each.Tuner->finding().Result.Winner)
      Status = reportNoWinner(Each.Tuner->finding());
  }
  if (none_of(Done.kernels(), std::mem_fn(&KernelOutcome::hasVerdict)))
    return fail("no kernel could be tuned");
  if (Done.proof() && Done.proof()->LacksTunedCode)
    return fail("the build does not make the tuned code");

  const bool IsUnproven =
      !BuildCommand.empty() && !Done.proof() && !Change.files().empty();
  if (!Done.whyUnproven().empty())
    Status = fail(Done.whyUnproven());
  else if (IsUnproven)
    errs() << "The program was not rebuilt, so the sources are as they were.\n";
  if (Self.handOver(Change, IsUnproven     ? SearchCommand::Print
                            : Done.proof() ? SearchCommand::IsApplied
                                           : SearchCommand::Apply))
    return ExitFailure;
  if (Self.isText() && !Change.files().empty())
    printCheckCommand();
  return IsUnproven && Self.isInPlace() ? ExitFailure : Status;
}

int run() {
  if (const int Status = checkOptions())
    return Status;
  // Five minutes, and as much again as building and running take of them.
  constexpr double UsualLimit = 300, UsualRuns = 20;
  Deadline Time = Self.deadline();
  Progress Shown(Time);
  auto Fail = [&](Error Fault) {
    Shown.step("");
    return fail(std::move(Fault));
  };
  if (!BuildCommand.empty())
    if (Error E = buildFirst(Shown))
      return Fail(std::move(E));
  const double BuildSeconds = Time.elapsed();

  Shown.step("");
  const Input In = Self.inputs().load();
  int Status = In.Status;
  if (In.Jobs.empty() || (Status && isOneKernel()))
    return Status;
  std::optional<search::KernelFile> File;
  if (isOneKernel() &&
      !(File = Self.findKernel(In, std::nullopt, Shown, Status)))
    return Status;

  const search::Request Asked = Self.request(In);
  TuneOptions Options{.Asked = Asked,
                      .Time = Time,
                      .Shown = Shown,
                      .Cupti = findCupti(In.Jobs.front().Tools.BinDir),
                      .Tolerance = Tolerance,
                      .WithSuggest = WithSuggest,
                      .RivalFlags = RivalFlags,
                      .RivalCubins = RivalCubins,
                      .BuildCommand = BuildCommand,
                      .BuildSeconds = BuildSeconds,
                      .InPlace = Self.isInPlace()};
  Diagnostics Warnings;
  std::vector<Profile> Inputs;
  // One run can do without a profile, and its errors then say more.
  const bool MayDoWithout =
      isOneKernel() && Commands.size() == 1 && BuildCommand.empty();
  // Other kernels may run the same lambda or functor.
  if (!LaunchNumber || !MayDoWithout ||
      File->Parsed.Kernels[File->Named.front()].Body)
    if (Error E = profileInputs(Options.Cupti, Time, Shown, Warnings)
                      .moveInto(Inputs)) {
      if (!MayDoWithout || pendingInterrupt())
        return Fail(std::move(E));
      consumeError(std::move(E));
    }
  const std::vector<HotKernel> Ranked = rankKernels(Inputs);
  for (const HotKernel &Each : Ranked)
    Options.Launched.push_back(Each.Symbol);
  for (const Profile &Each : Inputs)
    Options.Binaries.insert(Each.Binaries.begin(), Each.Binaries.end());

  std::vector<Assignment> Tasks;
  if (!isOneKernel()) {
    if (!Time.timeout())
      Time.limitTo(
          std::max(UsualLimit,
                   BuildSeconds + UsualRuns * (Time.elapsed() - BuildSeconds)));
    Shown.step("looking for the kernels' sources");
    Options.Card = Inputs[0].Card;
    Tasks = assignHotKernels(Ranked, In.Jobs, Options.Card, Asked.Project);
  } else if (std::optional<Assignment> Task = assignNamedKernel(Ranked, *File);
             Task && !LaunchNumber) {
    Options.Card = Inputs[0].Card;
    Tasks.push_back(std::move(*Task));
  } else if (!Task && !MayDoWithout) {
    return Fail(
        createStringError("no input launches '" + Self.kernelName() + "'"));
  } else {
    const search::WeightedLaunch Launch{Commands[0],
                                        std::max(1U, +LaunchNumber),
                                        {},
                                        Task ? Task->Seen.Share : 1};
    Tasks.push_back({Self.kernelName(),
                     {.Share = Launch.Share, .Launches = {Launch}},
                     std::move(File)});
    if (!Task)
      Inputs.clear();
  }

  Tuning Done(Tasks, Inputs, Options);
  if (Error E = Done.run())
    return Fail(std::move(E));
  Shown.step("");
  return std::max(deliver(Done, std::move(Warnings)), In.Status);
}

} // namespace
} // namespace regopt::tune
