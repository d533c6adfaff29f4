#include "Searching.h"

#include "Binary/KernelFilter.h"
#include "Search/Ordering.h"
#include "Support/Files.h"
#include "Support/Parallel.h"
#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace llvm;
using namespace regopt::search;

namespace regopt {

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
                cl::desc("End within about this long, with the best so far")),
      InPlace(
          "i", cl::sub(*this),
          cl::desc(
              "Add the directives to the files instead of printing a patch")) {}

Request SearchCommand::request(const Input &In) const {
  auto IfGiven = [](const auto &Option) {
    return Option.getNumOccurrences() ? std::optional<unsigned>(Option)
                                      : std::nullopt;
  };
  return {{In.Database, In.Named, defaultRewriteOptions(), Inputs.threads()},
          In.linkable(Inputs.threads()),
          {IfGiven(Threads), IfGiven(Shared)},
          IfGiven(MaxRegs)};
}

Deadline SearchCommand::deadline() const {
  Deadline Time = SinceStart;
  if (TimeLimit > 0)
    Time.limitTo(TimeLimit);
  return Time;
}

int SearchCommand::checkOptions() const {
  if (Kernel.getNumOccurrences() && Kernel.empty())
    return usageError("'--kernel' takes a name");
  if (!Formats.choose())
    return ExitUsage;
  if (MaxRegs.getNumOccurrences() &&
      (MaxRegs < MinRegisterCap || MaxRegs > MaxRegistersPerThread))
    return usageError("'--maxregs' takes " + Twine(MinRegisterCap) + " to " +
                      Twine(MaxRegistersPerThread));
  if (MaxRegs && Kernel.empty())
    return usageError("'--maxregs' needs '--kernel'");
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

std::optional<KernelFile> SearchCommand::findKernel(const Input &In,
                                                    std::optional<Arch> Wanted,
                                                    Progress &Shown,
                                                    int &Status) const {
  Shown.step("looking for '" + Kernel + "'");
  std::vector<KernelFile> Files(In.Jobs.size());
  forEachInParallel(Files.size(), Inputs.threads(), [&](size_t I) {
    Files[I] =
        KernelFile(parseFile(In.Jobs[I], Wanted, defaultRewriteOptions()));
    Files[I].Named =
        KernelFilter(Kernel).select(Files[I].Names, KernelFilter::Exact);
  });
  Shown.step("");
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
  if (!Wanted)
    return std::move(*Home);
  Diagnostics Warnings;
  Expected<KernelFile> ForGpu =
      Home->retarget(*Wanted, defaultRewriteOptions(), Warnings);
  Warnings.print(errs());
  if (ForGpu)
    return std::move(*ForGpu);
  fail(ForGpu.takeError());
  return std::nullopt;
}

int reportNoWinner(const Finding &Found) {
  const Subject &Kernel = Found.Kernel;
  const Verdict &Result = Found.Result;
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

int SearchCommand::handOver(const Patch &Change, Delivery Way) const {
  Error Fault = Way == Apply ? Change.checkCurrent() : Error::success();
  if (!Fault && InPlace && Way == Apply)
    Fault = replaceFiles(Change.files());
  const bool IsInFiles = InPlace && Way != Print && !Fault;
  if (isText() && !IsInFiles)
    outs() << Change.diff();
  if (isText() && IsInFiles)
    for (const std::string &File : make_first_range(Change.files()))
      errs() << "Changed " << displayPath(File) << ".\n";
  outs().flush();
  return Fault ? fail(std::move(Fault)) : ExitSuccess;
}

} // namespace regopt
