// regopt suggest
#include "Binary/KernelFilter.h"
#include "Search/Summary.h"
#include "Searching.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regopt::search {
namespace {

int run();

SearchCommand Self(
    {"suggest", "Find directives for a kernel, with no GPU",
     "INPUT --kernel NAME [--maxregs N] [--threads N] [-i]",
     R"(With --maxregs it meets that budget at the least estimated cost. Without, it
removes spills and local memory where that pays and, where the launch is known,
offers other changes that promise a clear gain. The patch goes to standard
output and the table to standard error. Directives that are there already stay.
Ctrl-C keeps the best so far. The ranking is an estimate; 'regopt tune'
measures.)",
     R"(regopt suggest step.cu --kernel step --maxregs 64 -- -arch=sm_90
# Where the source does not show the block size, give it
regopt suggest -p build --kernel 'step<float>' --threads 256 -i)"},
    run);

cl::opt<std::string>
    Target("arch", cl::sub(Self), cl::value_desc("sm_NN"),
           cl::desc("The GPU to search for (default: the build's newest)"));

int reportChoice(const KernelFile &File) {
  Diagnostics Diags;
  Diagnostic &Choice = Diags.error(
      {}, "'" + Self.kernelName() + "' names several kernels; choose one");
  for (size_t Index : File.Named)
    Choice.advise(kernelOption(File.Names[Index], File.Names));
  Diags.print(errs());
  return ExitFailure;
}

/// Leaves time to compile the winner's whole file.
struct OneCompile : TimeShare {
  explicit OneCompile(double Seconds) : Seconds(Seconds) {}
  double afterExploring() const override { return Seconds; }
  double Seconds;
};

int deliver(const Finding &Found) {
  const Patch Change(Found);
  const Summary Told{Found.Kernel, Found.Result, "", Change.diff(),
                     Self.sinceStart()};
  if (Self.isText())
    Told.printText(errs());
  else
    Told.printJson(outs());
  Found.sideEffects().print(errs());
  return Found.Result.Winner ? Self.handOver(Change, SearchCommand::Apply)
                             : reportNoWinner(Found);
}

Expected<int> suggest(const Request &Asked, const KernelFile &File,
                      const Deadline &Time, Progress &Shown) {
  Shown.step("searching " + File.Names[File.Named[0]].Label);
  Expected<Subject> Kernel = Asked.subject(File, File.Named[0]);
  if (!Kernel)
    return Kernel.takeError();
  // What suits one GPU may not even compile for the build's others.
  const bool MarkArch = !Target.empty() || File.Build.hasSeveralGpus();
  CandidateCompiler Candidates(*Kernel, Asked.Project.Rewriting, MarkArch,
                               Asked.Project.Jobs);
  Expected<Trial> Original = Candidates.start(lastMomentOf(Time).timeout());
  if (!Original)
    return Original.takeError();

  OneCompile Pace(Candidates.wholeSeconds());
  auto Report = [&](unsigned Tried, double Speed) {
    Shown.detail(
        formatv("{0} tried, best {1:F2}x by the estimate", Tried, Speed));
  };
  Expected<Verdict> Result =
      SearchDriver{*Kernel, *Original, Candidates, Asked.Project.Jobs,
                   Report,  &Pace}
          .suggest(Time);
  if (!Result)
    return Result.takeError();
  Shown.step("");
  return deliver({*Kernel, Candidates, *Result});
}

int run() {
  const std::optional<Arch> Wanted = parseArch(Target);
  if (Target.getNumOccurrences() && !Wanted)
    return Self.usageError("'--arch' takes a name like sm_90, not '" + Target +
                           "'");

  if (Self.kernelName().empty())
    return Self.usageError("name the kernel with '--kernel NAME'");
  if (const int Status = Self.checkOptions())
    return Status;

  const Deadline Time = Self.deadline();
  const Input In = Self.inputs().load();
  int Status = In.Status;
  if (Status)
    return Status;
  Progress Shown(Time);
  const std::optional<KernelFile> File =
      Self.findKernel(In, Wanted, Shown, Status);
  if (!File)
    return Status;
  if (File->Named.size() > 1)
    return reportChoice(*File);
  Expected<int> Result = suggest(Self.request(In), *File, Time, Shown);
  Shown.step("");
  return Result ? *Result : fail(Result.takeError());
}

} // namespace
} // namespace regopt::search
