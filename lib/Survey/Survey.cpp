#include "Survey/Survey.h"

#include "Binary/KernelFilter.h"
#include "Report/Names.h"
#include "Rewrite/Rewriter.h"
#include "Support/Parallel.h"
#include "Survey/Built.h"
#include "Survey/Timings.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regopt {
namespace {

/// The one that a GPU of kind Card runs, or else the nearest.
const CodeTarget &targetOn(Arch Card, const Job &J) {
  auto Preference = [&](const CodeTarget &Each) {
    return preferenceFor(Each.Target, Each.IsAssembled, Card);
  };
  return *std::ranges::max_element(J.Targets, {}, Preference);
}

/// With no input, the program's own files give the figures, as far as they can.
std::vector<Measurement> measureProgram(SurveyInput Input,
                                        const MeasureOptions &Options,
                                        std::set<std::string> &Toolkits) {
  Input.Built = Options.Runs->files().smallOnes(Options.Runs->card());
  std::vector<Measurement> Parts = measureBuilt(Input, Options, Toolkits);
  erase_if(Parts, [](const Measurement &Part) { return !Part.Fault.empty(); });
  return Parts;
}

void addOnce(std::vector<std::string> &List, const std::string &Text) {
  if (!is_contained(List, Text))
    List.push_back(Text);
}

/// Joins the parts into Result's report, with the filters applied to all.
void gather(MutableArrayRef<Measurement> Parts, const MeasureOptions &Options,
            bool MayLackFiles, Survey &Result) {
  Measurement All;
  for (Measurement &Part : Parts) {
    if (!Part.Fault.empty())
      addOnce(Result.Faults, Part.Fault);
    for (const std::string &Note : Part.Notes)
      addOnce(All.Notes, Note);
    Result.Diags.append(Part.Diags);
    Result.Found.Unrewritten.insert(Part.Unrewritten.begin(),
                                    Part.Unrewritten.end());
    Result.HasUncheckedObject |= Part.HasUncheckedObject;
    append_range(All.Skipped, Part.Skipped);
    std::ranges::move(Part.Kernels, std::back_inserter(All.Kernels));
  }
  All.keepSelected(Options.Filters);
  if (!MayLackFiles && Result.Faults.empty())
    Result.Faults =
        unmatchedFilters(Options.Filters, All.Kernels, All.Skipped,
                         Options.Runs ? "kernel that ran" : "kernel");
  sortWorstFirst(All.Kernels);
  append_range(All.Notes, notesOnKernels(All.Kernels));
  Result.Found.Kernels = std::move(All.Kernels);
  Result.Found.Notes = std::move(All.Notes);
  Result.Found.Compared = Options.Compare;
}

} // namespace

Words unmatchedFilters(ArrayRef<std::string> Filters,
                       ArrayRef<KernelReport> Kernels, Words Skipped,
                       StringRef Noun) {
  for (const KernelReport &K : Kernels)
    Skipped.push_back(K.label());
  Words Faults;
  for (const std::string &Text : Filters) {
    const KernelFilter Filter(Text);
    if (all_of(Kernels, [&](const KernelReport &K) {
          return Filter.match(K.Called) == KernelFilter::None;
        }))
      Faults.push_back(noSuchKernel(Text, Skipped, Noun));
  }
  return Faults;
}

static Survey surveyOnce(const SurveyInput &Input,
                         const MeasureOptions &Options, Growth &Grown) {
  const std::vector<Job> &Jobs = Input.Jobs;
  RewriteOptions Describing = Input.Rewriting, Ignoring = Input.Rewriting;
  Describing.DescribeAllKernels = Ignoring.IgnoreDirectives = true;
  Describing.WarnOfCosts = true;
  Describing.WantOutlines = Options.Detail == Depth::Lines;
  Builds From{{Input.Linkable, Input.Rewriting, Input.Threads},
              {Input.Linkable, Ignoring, Input.Threads}};

  Survey Result;
  Result.Rewrites.resize(Jobs.size());
  std::vector<Measurement> Parts(Jobs.size());
  // Its object holds no kernel that ran.
  SmallVector<bool> IsIdle(Jobs.size());
  forEachInParallel(Jobs.size(), Input.Threads, [&](size_t I) {
    if (const Timings *Runs = Options.Runs) {
      const ObjectFacts &Object = Parts[I].Object =
          Runs->files().factsAbout(Jobs[I]);
      IsIdle[I] =
          Object.Symbols && none_of(*Object.Symbols, [&](StringRef Symbol) {
            return Runs->mayHaveRun(Symbol);
          });
      if (IsIdle[I])
        return;
    }
    RewriteResult &Source = Result.Rewrites[I];
    Source = rewrite(Jobs[I].Source, Describing);
    // A file that has no directive needs no parse.
    if (Source.Diags.hasErrors() &&
        !mayHaveDirectives(Jobs[I].Source, Describing)) {
      Source = {};
      Parts[I].Notes = {"Clang cannot parse " +
                        displayPath(Jobs[I].realFile()) +
                        ", so only the compiler's figures are shown."};
    }
    if (!Source.Diags.hasErrors())
      From.Shipped.provide(Jobs[I], Source.Files);
  });

  std::vector<std::pair<size_t, const CodeTarget *>> Tasks;
  std::set<std::string> Toolkits;
  bool LacksFiles = false;
  for (auto [Index, J] : enumerate(Jobs)) {
    Result.Files.insert(J.realFile());
    Toolkits.insert((J.isBuiltByClang() ? "Clang with CUDA " : "nvcc ") +
                    J.Tools.Version);
    if (J.LacksNativeGpu)
      Parts[Index].Notes.emplace_back("-arch=native found no GPU, so the "
                                      "figures are for nvcc's default target.");
    const bool IsRewritten = !Result.Rewrites[Index].Diags.hasErrors();
    LacksFiles |= !IsRewritten;
    for (const CodeTarget &Target : J.Targets)
      if (IsRewritten && !IsIdle[Index] &&
          (Options.Runs ? &Target == &targetOn(Options.Runs->card(), J)
                        : J.isRun(Target)))
        Tasks.emplace_back(Index, &Target);
  }
  Parts.resize(Jobs.size() + Tasks.size());
  const auto Measured = MutableArrayRef(Parts).drop_front(Jobs.size());
  forEachInParallel(Tasks.size(), Input.Threads, [&](size_t I) {
    const auto [Index, Target] = Tasks[I];
    Measured[I] = measure(Jobs[Index], *Target, Result.Rewrites[Index], From,
                          Options, Parts[Index].Object);
    for (KernelReport &K : Measured[I].Kernels)
      K.Compile = Index;
  });

  for (const Measurement &Part : Measured)
    Grown.add(Part.Grown);

  // The other targets of a file mostly fail in the same words.
  std::set<size_t> Failed;
  for (auto [Task, Part] : zip(Tasks, Measured))
    if (!Part.Fault.empty()) {
      Parts[Task.first].Notes.clear();
      if (!Failed.insert(Task.first).second)
        Part = {};
    }
  Result.Files.insert(Input.Built.begin(), Input.Built.end());
  std::ranges::move(Options.Runs && Jobs.empty() && Input.Built.empty()
                        ? measureProgram(Input, Options, Toolkits)
                        : measureBuilt(Input, Options, Toolkits),
                    std::back_inserter(Parts));
  if (Options.Runs) {
    Parts.push_back(Options.Runs->assign(Parts));
    Result.Found.Runs = Options.Runs->runs();
  }
  gather(Parts, Options, LacksFiles, Result);
  Result.Found.Toolkit = join(Toolkits, ", ");
  return Result;
}

Survey takeSurvey(const SurveyInput &Input, const MeasureOptions &Options) {
  Growth Grown;
  Survey Result = surveyOnce(Input, Options, Grown);
  Survey Latest;
  RewriteResult All;
  if (Grown.settle([&](const Restraints &Held, Growth *Next) -> auto & {
        SurveyInput Restrained = Input;
        for (Job &J : concat<Job>(Restrained.Jobs, Restrained.Linkable))
          J.Source.Codegen.Held = Held;
        Growth Unused;
        Latest = surveyOnce(Restrained, Options, Next ? *Next : Unused);
        All.Kernels.clear();
        for (const RewriteResult &Each : Latest.Rewrites)
          if (!Each.Diags.hasErrors())
            append_range(All.Kernels, Each.Kernels);
        return All;
      }))
    Result = std::move(Latest);
  Result.Diags.append(Grown.Diags);
  return Result;
}

} // namespace regopt
