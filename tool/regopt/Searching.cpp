#include "Searching.h"

#include "Binary/KernelFilter.h"
#include "Search/Ordering.h"
#include "Search/Patch.h"
#include "Search/RelatedFiles.h"
#include "Search/Summary.h"
#include "Support/Parallel.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"

#include <set>

using namespace llvm;
using namespace regopt::search;

namespace regopt {

Expected<Subject> SearchCommand::subject(const KernelFile &File, size_t Index,
                                         LaunchSize Seen) const {
  LaunchSize Stated;
  if (Threads.getNumOccurrences())
    Stated.Threads = Threads;
  if (Shared.getNumOccurrences())
    Stated.SharedBytes = Shared;
  Expected<Subject> Result =
      Subject::describe(File, Index,
                        {File.Loaded.Database, File.Loaded.Named,
                         defaultRewriteOptions(), jobs()},
                        Stated, Seen);
  if (!Result)
    return Result;
  Result->MaxRegisters = maxRegisters();
  Result->Linkable = File.Loaded.linkable(jobs());
  return Result;
}

void ProgressLine::show(const Twine &Text) {
  if (!errs().is_displayed())
    return;
  const unsigned Columns = sys::Process::StandardErrColumns();
  errs() << "\r\033[K" << Text.str().substr(0, (Columns ? Columns : 80) - 1);
}

std::function<void(unsigned, const Trial *)>
ProgressLine::reporter(bool IsMeasured) {
  return [this, IsMeasured](unsigned Tried, const Trial *Best) {
    std::string Text = formatv("{0:F0} s, {1} tried", Watch.elapsed(), Tried);
    if (Best && IsMeasured)
      Text += formatv(", best {0:F4} ms", Best->Cost);
    if (Best)
      Text += (IsMeasured ? ": " : ", best: ") + Best->Plan.describe();
    show(Text);
  };
}

SearchCommand::SearchCommand(const CommandHelp &Help, int (*Run)())
    : Command(Help, Run), Inputs(*this),
      Kernel(
          "kernel", cl::sub(*this), cl::value_desc("NAME"),
          cl::desc("The kernel: step, 'step<float>', a functor or FILE:LINE")),
      Formats(*this, {Format::Json}),
      MaxRegs("maxregs", cl::sub(*this), cl::value_desc("N"),
              cl::desc("Use at most N registers, even if that is slower")),
      Threads("threads", cl::sub(*this), cl::value_desc("N"),
              cl::desc("No launch of the kernel has a larger block")),
      Shared("shared", cl::sub(*this), cl::value_desc("BYTES"),
             cl::desc("No launch gives it more dynamic shared memory")),
      TimeLimit("time-limit", cl::sub(*this), cl::value_desc("SECONDS"),
                cl::desc("End the search after about this long")),
      InPlace(
          "i", cl::sub(*this),
          cl::desc(
              "Add the directives to the files instead of printing a patch")) {}

std::optional<unsigned> SearchCommand::maxRegisters() const {
  return MaxRegs ? std::optional<unsigned>(MaxRegs) : std::nullopt;
}

Deadline SearchCommand::deadline() const {
  return TimeLimit > 0 ? Deadline(TimeLimit) : Deadline();
}

int SearchCommand::checkOptions() const {
  if (Kernel.empty())
    return usageError("name the kernel with '--kernel NAME'");
  if (!Formats.choose())
    return ExitUsage;
  if (MaxRegs.getNumOccurrences() &&
      (MaxRegs < MinRegisterCap || MaxRegs > MaxRegistersPerThread))
    return usageError("'--maxregs' takes " + Twine(MinRegisterCap) + " to " +
                      Twine(MaxRegistersPerThread));
  if (Threads.getNumOccurrences() && (!Threads || Threads > MaxThreadsPerBlock))
    return usageError("'--threads' takes 1 to " + Twine(MaxThreadsPerBlock));
  if (TimeLimit.getNumOccurrences() && !(TimeLimit > 0))
    return usageError("'--time-limit' takes more than 0 seconds");
  return ExitSuccess;
}

/// Leaves kernels named only in the files that have the closest match.
static void keepClosest(const KernelFilter &Filter,
                        MutableArrayRef<KernelFile> Files) {
  auto MatchIn = [&](const KernelFile &File) {
    return File.Named.empty() ? KernelFilter::None
                              : Filter.match(File.Names[File.Named[0]]);
  };
  const KernelFilter::Match Best =
      std::ranges::max(to_vector(map_range(Files, MatchIn)));
  for (KernelFile &File : Files)
    if (MatchIn(File) < Best)
      File.Named.clear();
}

KernelFile SearchCommand::survey(const Job &Build,
                                 std::optional<Arch> Wanted) const {
  KernelFile Result{parseFile(Build, Wanted, defaultRewriteOptions())};
  Result.Names = nameKernels(Result.Parsed.Kernels);
  Result.Named = KernelFilter(Kernel).select(Result.Names, KernelFilter::Exact);
  return Result;
}

static void reportMissing(StringRef Wanted, ArrayRef<KernelFile> Files) {
  constexpr size_t MostShown = 12;
  std::set<std::string> Distinct;
  for (const KernelFile &File : Files) {
    if (File.Parsed.Diags.hasErrors()) {
      reportRewrite(File.Parsed, File.Build);
      return;
    }
    for (const KernelName &Each : File.Names)
      Distinct.insert(Each.Label);
  }
  Words Names(Distinct.begin(), Distinct.end());
  search::sortBy(Names, [&](auto &Each) { return Wanted.edit_distance(Each); });
  Diagnostics Diags;
  Diags.error({}, "there is no kernel '" + Wanted + "'")
      .advise(Names.empty()
                  ? "the input defines no kernel, or instantiates none"
                  : "the input has " +
                        join(ArrayRef(Names).take_front(MostShown), ", ") +
                        (Names.size() > MostShown ? ", ..." : ""));
  Diags.print(errs());
}

std::optional<KernelFile> SearchCommand::load(std::optional<Arch> Wanted,
                                              int &Status) const {
  if ((Status = checkOptions()))
    return std::nullopt;
  const Input In = Inputs.load();
  if ((Status = In.Status))
    return std::nullopt;
  std::vector<KernelFile> Files(In.Jobs.size());
  forEachInParallel(Files.size(), jobs(),
                    [&](size_t I) { Files[I] = survey(In.Jobs[I], Wanted); });

  keepClosest(KernelFilter(Kernel), Files);

  Status = ExitFailure;
  auto Home =
      find_if(Files, [](const KernelFile &S) { return !S.Named.empty(); });
  if (Home == Files.end()) {
    reportMissing(Kernel, Files);
    return std::nullopt;
  }
  const SourcePos &Here = Home->Names[Home->Named.front()].Where;
  for (const KernelFile &Other : Files)
    if (!Other.Named.empty())
      if (const SourcePos &There = Other.Names[Other.Named.front()].Where;
          There != Here) {
        Diagnostics Diags;
        Diags
            .error(Here, "several files define a kernel '" + Kernel +
                             "'; name one file")
            .note(There, "another is here");
        Diags.print(errs());
        return std::nullopt;
      }
  if (reportRewrite(Home->Parsed, Home->Build))
    return std::nullopt;
  if (const Gpu *Card = findGpu(Wanted.value_or(Home->Target.Target));
      Card && Shared > maxSharedBytesPerBlock(*Card)) {
    Status = usageError("'--shared' takes at most " +
                        Twine(maxSharedBytesPerBlock(*Card)) + " bytes for " +
                        archName(Card->Target));
    return std::nullopt;
  }
  Home->Loaded = In;
  return Wanted ? retarget(*Home, *Wanted) : std::move(*Home);
}

static Expected<Job> replanFor(const Job &Build, Arch Card) {
  if (Build.isBuiltByClang())
    return createStringError("'" + Build.Source.File + "' is not built for " +
                             archName(Card));
  Words Argv = {Build.Tools.Nvcc, "-arch=" + archName(Card)};
  append_range(Argv, Build.Settings);
  Expected<NvccCommand> Nvcc = NvccCommand::parse(Argv, Build.Source.Directory);
  if (!Nvcc)
    return Nvcc.takeError();
  Expected<std::vector<Job>> Jobs = planJobs(*Nvcc, Build.Source.File);
  if (!Jobs)
    return Jobs.takeError();
  Diagnostics Diags;
  Diags
      .warning({}, "the flags make no code for " + archName(Card) +
                       ", so the patch has no effect until the build does")
      .advise("add -arch=" + archName(Card));
  Diags.print(errs());
  return std::move(Jobs->front());
}

std::optional<KernelFile> SearchCommand::retarget(const KernelFile &Old,
                                                  Arch Card) const {
  const CodeTarget *Target = targetFor(Old.Build, Card);
  if (Target && Target->Real == Old.Target.Real)
    return Old;
  Expected<Job> Build = Target ? Old.Build : replanFor(Old.Build, Card);
  if (!Build) {
    fail(Build.takeError());
    return std::nullopt;
  }
  KernelFile New = survey(*Build, Card);
  New.Loaded = Old.Loaded;
  if (New.Named.empty() || New.Parsed.Diags.hasErrors()) {
    reportMissing(Kernel, New);
    return std::nullopt;
  }
  return New;
}

static int reportNoWinner(const Subject &Kernel, const Verdict &Result) {
  Diagnostics Diags;
  Diagnostic &Fault = Diags.error(
      {}, "nothing was found that fits in " +
              Twine(Kernel.MaxRegisters.value_or(MaxRegistersPerThread)) +
              " registers");
  auto Failed = find_if(Result.Candidates, [](const Trial &Each) {
    return Each.Status > Outcome::Ok && !Each.Reason.empty();
  });
  if (Failed != Result.Candidates.end())
    Fault.advise(Failed->Plan.describe() + ": " + Failed->Reason);
  if (Result.WasCutShort)
    Fault.advise("the search was stopped early");
  Diags.print(errs());
  return ExitFailure;
}

int SearchCommand::deliver(const Subject &Subject,
                           const CandidateCompiler &Candidates,
                           const Verdict &Result,
                           const std::string &GpuName) const {
  const Patch Change(Subject, Candidates, Result);
  const Summary Told{Subject, Result, GpuName, Change.diff(),
                     SinceStart.elapsed()};
  const bool IsText = Formats.choose() == Format::Text;
  if (!IsText)
    Told.printJson(outs());
  else
    Told.printText(errs());
  Change.sideEffects().print(errs());
  if (!Result.Winner)
    return reportNoWinner(Subject, Result);

  Error Fault = InPlace ? Change.apply() : Error::success();
  const bool IsApplied = InPlace && !Fault;
  if (IsText && !IsApplied)
    outs() << Told.Patch;
  if (IsText && IsApplied)
    for (const std::string &File : make_first_range(Change.files()))
      errs() << "Changed " << displayPath(File) << ".\n";
  return Fault ? fail(std::move(Fault)) : ExitSuccess;
}

} // namespace regopt
