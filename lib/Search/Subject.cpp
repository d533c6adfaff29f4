#include "Search/Subject.h"

#include "Search/RelatedFiles.h"
#include "Support/Scratch.h"
#include "Target/Occupancy.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regopt::search {

FileLaunches Subject::launchesOf(const KernelSummary &Each) const {
  FileLaunches All = Related->launchesOf(Each);
  if (Each.Where != Kernel.Where)
    return All;
  if (HasHiddenLaunch)
    All.add({std::nullopt, std::nullopt});
  // A missing figure is the smaller of two.
  All.Threads = std::max(All.Threads, Stated.Threads);
  All.DynamicSharedBytes = std::max(All.DynamicSharedBytes, Stated.SharedBytes);
  return All;
}

static Error findFunctions(const ParsedFile &File, const ProjectInput &Input,
                           Subject &Result) {
  const std::vector<FunctionOutline> &All = File.Parsed.Outlines;
  auto Own = find_if(All, [&](const FunctionOutline &Each) {
    return Each.IsKernel && Each.Mangled == Result.Kernel.Mangled;
  });
  if (Own == All.end() || !Own->Begin.isValid())
    return createStringError("no directive can be added to '" +
                             Result.Kernel.Name +
                             "', since a macro or a system header defines it");
  if (const std::optional<RegisterCap> &Cap = Result.Kernel.Cap;
      Cap && !Cap->FromDirective && Own->BoundAttributes.size() == 1) {
    const SourceSpan &Attribute = Own->BoundAttributes.front();
    Expected<std::string> Text = readFile(Attribute.Begin.File);
    if (!Text)
      return Text.takeError();
    Result.MinBlocksText = findMinBlocks(Attribute, *Text);
  }
  Result.Functions.push_back(*Own);
  for (unsigned Callee : Own->Reaches)
    if (All[Callee].Begin.isValid())
      Result.Functions.push_back(All[Callee]);

  Result.Related =
      std::make_shared<RelatedFiles>(File, Result.Functions, Input);
  erase_if(Result.Functions, [&](const FunctionOutline &Each) {
    const bool IsInKernel = !(Each.Begin < Own->Begin || Own->End < Each.End);
    const std::string Why =
        IsInKernel ? "" : Result.Related->whyUnchecked(Each);
    if (!Why.empty())
      Result.LeftAlone[Each.Name] = Why;
    return !Why.empty();
  });
  return Error::success();
}

/// The user's word must not be less than what the source or a run shows.
static Error checkWord(const Subject &Result, const FileLaunches &Known,
                       const LaunchSize &Seen) {
  const std::string &Name = Result.Kernel.Name;
  const std::optional<unsigned> Threads = Result.Stated.Threads,
                                Shared = Result.Stated.SharedBytes;
  if (Threads > Result.Kernel.Threads.value_or(MaxThreadsPerBlock))
    return createStringError(
        formatv("'{0}' is declared for blocks of at most {1} threads", Name,
                *Result.Kernel.Threads));
  if (const auto Most = std::max(Known.Threads, Seen.Threads);
      Threads && Threads < Most)
    return createStringError(formatv("'{0}' is launched with {1} threads, "
                                     "which is more than '--threads {2}'",
                                     Name, *Most, *Threads));
  if (const auto Most = std::max(Known.DynamicSharedBytes, Seen.SharedBytes);
      Shared && Shared < Most)
    return createStringError(
        formatv("'{0}' is given {1} bytes of dynamic shared memory, which is "
                "more than '--shared {2}'",
                Name, *Most, *Shared));
  return Error::success();
}

Expected<Subject> Subject::describe(const ParsedFile &File, size_t Kernel,
                                    const ProjectInput &Input,
                                    LaunchSize Stated, LaunchSize Seen) {
  Subject Result{.Kernel = File.Parsed.Kernels[Kernel],
                 .Card = findGpu(File.Target.Target),
                 .Codegen = File.Build.Source.Codegen,
                 .Stated = Stated,
                 .HasDerivedLaunch = Seen.MayBeDerived};
  if (!Result.Card)
    return createStringError("the limits of " + File.Target.Real +
                             " are not known");
  if (Error E = findFunctions(File, Input, Result))
    return E;
  const FileLaunches Known = Result.Related->launchesOf(Result.Kernel);
  if (Error E = checkWord(Result, Known, Seen))
    return E;
  Result.HasHiddenLaunch =
      Seen.Threads > Known.Threads.value_or(~0U) ||
      Seen.SharedBytes > Known.DynamicSharedBytes.value_or(~0U);

  const FileLaunches Own = Result.launchesOf(Result.Kernel);
  Result.Threads = Seen.Threads  ? Seen.Threads
                   : Own.Threads ? Own.Threads
                                 : Result.Kernel.Threads;
  Result.DynamicSharedBytes =
      Seen.SharedBytes ? Seen.SharedBytes : Own.DynamicSharedBytes;
  FileLaunches All;
  for (const ParsedFile &Each : Result.Related->files())
    for (const KernelSummary &Sibling : Each.Parsed.Kernels)
      if (Sibling.Where == Result.Kernel.Where)
        All.add(Result.launchesOf(Sibling));
  Result.MostThreads = All.Threads;
  return Result;
}

} // namespace regopt::search
