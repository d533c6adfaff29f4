#include "Search/Subject.h"

#include "Binary/KernelNames.h"
#include "Search/RelatedFiles.h"
#include "Support/Scratch.h"
#include "Target/Occupancy.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regopt::search {

FileLaunches Subject::launchesOf(const KernelSummary &Each) const {
  return withWord(Each, Related->launchesOf(Each));
}

FileLaunches Subject::withWord(const KernelSummary &Each,
                               FileLaunches Known) const {
  if (Reach.kinshipOf(Each) != Kinship::Same)
    return Known;
  if (HasHiddenLaunch)
    Known.add({std::nullopt, std::nullopt});
  // A missing figure is the smaller of two.
  Known.Threads = std::max(Known.Threads, Stated.Threads);
  Known.DynamicSharedBytes =
      std::max(Known.DynamicSharedBytes, Stated.SharedBytes);
  return Known;
}

static Error findMinBlocksText(Subject &Result) {
  const std::optional<RegisterCap> &Cap = Result.Kernel.Cap;
  const auto Own = find_if(Result.Functions, [&](const FunctionOutline &Each) {
    return Each.Mangled == Result.Kernel.Mangled;
  });
  if (!Cap || Cap->FromDirective || Own == Result.Functions.end() ||
      Own->BoundAttributes.size() != 1)
    return Error::success();
  const SourceSpan &Attribute = Own->BoundAttributes.front();
  // Another declaration may give the template's parameters other names.
  if (Own->When != "" &&
      (Attribute.Begin < Own->Begin || Own->End < Attribute.Begin))
    return Error::success();
  Expected<std::string> Text = readFile(Attribute.Begin.File);
  if (!Text)
    return Text.takeError();
  Result.MinBlocksText = findMinBlocks(Attribute, *Text);
  return Error::success();
}

/// Takes out the functions for which Why gives a reason. The first stays for
/// its budget, which governs its own kernels alone.
static void leaveAlone(Subject &Result,
                       function_ref<std::string(const FunctionOutline &)> Why) {
  auto HasReason = [&](const FunctionOutline &Each) {
    const std::string Reason = Why(Each);
    if (Reason.empty())
      return false;
    Result.LeftAlone[Each.Name] = Reason;
    for (const OutlineVariable &V : Each.Variables)
      Result.OwnersLeftAlone[V.Where] = Each.Name;
    return true;
  };
  std::vector<FunctionOutline> &All = Result.Functions;
  All.erase(std::remove_if(All.begin() + 1, All.end(), HasReason), All.end());
  if (HasReason(All.front())) {
    All.front().Gaps.clear();
    All.front().Variables.clear();
    All.front().Loops.clear();
    All.front().Arguments.clear();
    All.front().GridConstants.clear();
  }
}

static void spareSiblings(Subject &Result, ArrayRef<ParsedFile> Files,
                          bool SparesAll) {
  Result.Reach =
      Scope(Result.Kernel, Result.Functions.front(), Files, SparesAll);
  leaveAlone(Result, [&](const FunctionOutline &Each) {
    const std::string Sibling = Result.Reach.siblingIn(Each);
    return Sibling.empty() ? "" : "'" + Sibling + "' runs the same code";
  });
}

static Error findFunctions(const ParsedFile &File, const ProjectInput &Input,
                           bool SparesAll, Subject &Result) {
  if (Error E = usersFunctions(File, Result.Kernel).moveInto(Result.Functions))
    return createStringError("no directive can be added to '" + Result.Label +
                             "', since " + toString(std::move(E)));
  // The fewer headers a patch may edit, the fewer files are parsed.
  spareSiblings(Result, File, SparesAll);
  Result.Related =
      std::make_shared<RelatedFiles>(File, Result.Functions, Input);
  spareSiblings(Result, Result.Related->files(), SparesAll);

  FunctionOutline &Holder = Result.Functions.front();
  leaveAlone(Result, [&](const FunctionOutline &Each) {
    // In the kernel itself, launch bounds make up for includers not read.
    return Each.Begin < Holder.Begin || Holder.End < Each.End
               ? Result.Related->whyUnchecked(Each)
               : Result.Related->whyCallersUnseen(Holder);
  });
  Holder.IsKernel = true;
  // A launch that the patch cannot reach would keep its blocks, and Clang's
  // pass for the host may refuse what this parse allows.
  auto LaunchesToo = [&](const ParsedFile &Other) {
    return any_of(Other.Parsed.Kernels, [&](const KernelSummary &Each) {
      return Each.Mangled == Result.Kernel.Mangled &&
             Each.Launches.InFile.Threads != 0U;
    });
  };
  if (!File.Build.Clang.empty() ||
      any_of(drop_begin(Result.Related->files()), LaunchesToo) ||
      Result.Related->mayBeLaunchedUnseen(Result.Kernel) ||
      any_of(Holder.Launches, [&](const SourcePos &Each) {
        return Each.File != File.Build.realFile();
      }))
    Holder.Launches.clear();
  return findMinBlocksText(Result);
}

/// The user's word must not be less than what the source or a run shows.
static Error checkWord(const Subject &Result, const FileLaunches &Known,
                       const LaunchSize &Seen) {
  const std::string &Name = Result.Label;
  const std::optional<unsigned> Threads = Result.Stated.Threads,
                                Shared = Result.Stated.SharedBytes;
  if (Threads > Result.Kernel.Threads.value_or(MaxThreadsPerBlock))
    return createStringError(
        formatv("'{0}' is declared for blocks of at most {1} threads", Name,
                *Result.Kernel.Threads));
  if (const auto Most =
          std::max(std::optional(Known.Seen.Threads), Seen.Threads);
      Threads && Threads < Most)
    return createStringError(formatv("'{0}' is launched with {1} threads, "
                                     "which is more than '--threads {2}'",
                                     Name, *Most, *Threads));
  if (const auto Most = std::max(std::optional(Known.Seen.DynamicSharedBytes),
                                 Seen.SharedBytes);
      Shared && Shared < Most)
    return createStringError(
        formatv("'{0}' is given {1} bytes of dynamic shared memory, which is "
                "more than '--shared {2}'",
                Name, *Most, *Shared));
  return Error::success();
}

Expected<Subject> Subject::describe(const ParsedFile &File, size_t Kernel,
                                    const ProjectInput &Input,
                                    LaunchSize Stated,
                                    ArrayRef<Geometry> Seen) {
  Subject Result{.Kernel = File.Parsed.Kernels[Kernel],
                 .Card = findGpu(File.Target.Target),
                 .Codegen = File.Build.Source.Codegen,
                 .Stated = Stated,
                 .Label = nameKernels(File.Parsed.Kernels)[Kernel].Label};
  if (!Result.Card)
    return createStringError("the limits of " + File.Target.Real +
                             " are not known");
  if (Error E = findFunctions(File, Input, !Seen.empty(), Result))
    return E;
  const FileLaunches Known = Result.Related->launchesOf(Result.Kernel);
  LaunchSize Largest;
  for (const Geometry &Each : Seen)
    Largest = {std::max(Largest.Threads.value_or(0), Each.threads()),
               std::max(Largest.SharedBytes.value_or(0), Each.SharedBytes)};
  if (Error E = checkWord(Result, Known, Largest))
    return E;
  Result.HasHiddenLaunch =
      Largest.Threads > Known.Threads.value_or(~0U) ||
      Largest.SharedBytes > Known.DynamicSharedBytes.value_or(~0U);

  const FileLaunches Own = Result.launchesOf(Result.Kernel);
  Result.Threads = !Seen.empty() ? Seen[0].threads()
                   : Own.Threads ? Own.Threads
                                 : Result.Kernel.Threads;
  Result.DynamicSharedBytes =
      Seen.empty() ? Own.DynamicSharedBytes : Seen[0].SharedBytes;
  FileLaunches All;
  for (const ParsedFile &Each : Result.Related->files())
    for (const KernelSummary &Other : Each.Parsed.Kernels)
      if (Result.Reach.kinshipOf(Other) == Kinship::Same)
        All.add(Result.launchesOf(Other));
  Result.MostThreads = All.Threads;
  Result.MostSharedBytes = All.DynamicSharedBytes;
  return Result;
}

} // namespace regopt::search
