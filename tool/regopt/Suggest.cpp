// regopt suggest
#include "Binary/KernelFilter.h"
#include "Searching.h"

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

int run() {
  const std::optional<Arch> Wanted = parseArch(Target);
  if (Target.getNumOccurrences() && !Wanted)
    return Self.usageError("'--arch' takes a name like sm_90, not '" + Target +
                           "'");

  const Deadline Time = Self.deadline();
  int Status = ExitSuccess;
  const std::optional<KernelFile> File = Self.load(Wanted, Status);
  if (!File)
    return Status;
  if (File->Named.size() > 1)
    return reportChoice(*File);
  Expected<Subject> Kernel = Self.subject(*File, File->Named.front());
  if (!Kernel)
    return fail(Kernel.takeError());

  // What suits one GPU may not even compile for the build's others.
  const bool MarkArch =
      Wanted || File->Build.Source.Devices.size() > 1 ||
      File->Build.Targets.front().Target != File->Build.Targets.back().Target;
  CandidateCompiler Candidates(*Kernel, defaultRewriteOptions(), MarkArch,
                               Self.jobs());
  Expected<Trial> Original = Candidates.start();
  if (!Original)
    return fail(Original.takeError());
  ProgressLine Progress;
  Expected<Verdict> Result = SearchDriver{*Kernel, *Original, Candidates,
                                          Self.jobs(), Progress.reporter(false)}
                                 .suggest(Time);
  Progress.show("");
  if (Error E = joinErrors(Result.takeError(), resumeAfterInterrupt()))
    return fail(std::move(E));
  return Self.deliver(*Kernel, Candidates, *Result, "");
}

} // namespace
} // namespace regopt::search
