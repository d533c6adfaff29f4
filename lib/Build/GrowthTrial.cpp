#include "Build/GrowthTrial.h"

#include "Rewrite/Rewriter.h"
#include "Support/Parallel.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace regopt {

static Expected<Cubin> unlinkedCode(Expected<Build> Made) {
  if (!Made)
    return Made.takeError();
  return Made->unlinked()->Binary;
}

void findGrowthOfExports(ArrayRef<ExportedFunction> Exports, const Job &J,
                         const CodeTarget &Target,
                         function_ref<Expected<Build>()> Directed,
                         Builder &Plain, Growth &Found) {
  const auto Own = filter_to_vector<1>(
      Exports, [&](auto &Each) { return Each.Target == Target.PassTarget; });
  if (Own.empty())
    return;
  // What does not compile has no launch to break.
  if (const auto Made = expectedToOptional(unlinkedCode(Directed())))
    Found.findInExports(Own, *Made, Target.IsLto, [&] {
      return unlinkedCode(Plain.unlinked(J, Target));
    });
}

/// Those in the log, if they are final. Only the link adds the registers of a
/// function that was compiled by itself.
static std::vector<KernelResources> figuresIn(const PtxasLog &Log,
                                              const CodeTarget &Target) {
  auto IsOwn = [&](const auto &Each) { return Each.Target == Target.Target; };
  std::vector<KernelResources> Own;
  if (!Target.IsLto && none_of(Log.Functions, IsOwn))
    copy_if(Log.Kernels, std::back_inserter(Own), IsOwn);
  return Own;
}

static Growth findGrowth(ArrayRef<Job> Jobs, const RewriteResult &Rewritten,
                         RewriteOptions Options, StringRef Log,
                         unsigned Threads) {
  if (Rewritten.Diags.hasErrors() ||
      (Rewritten.Exports.empty() &&
       none_of(Rewritten.Kernels, mayOutgrowLaunch)))
    return {};
  // ptxas does not say which of several files a kernel is from.
  const PtxasLog Printed =
      expectedToOptional(parsePtxasLog(Jobs.size() == 1 ? Log : "",
                                       Jobs.front().Source.Codegen))
          .value_or(PtxasLog());
  Options.WantOutlines = Options.DescribeAllKernels = false;
  RewriteOptions Ignoring = Options;
  Ignoring.IgnoreDirectives = true;
  Builder Directed(Jobs, Options, Threads), Plain(Jobs, Ignoring, Threads);

  // Each file has its own launches, and may have another's namesake.
  std::vector<RewriteResult> Alone(Jobs.size());
  if (Jobs.size() > 1)
    forEachInParallel(Jobs.size(), Threads, [&](size_t I) {
      Alone[I] = rewrite(Jobs[I].Source, Options);
    });
  std::vector<
      std::tuple<const Job *, const CodeTarget *, const RewriteResult *>>
      Tasks;
  for (auto [J, Own] : zip(Jobs, Alone)) {
    Directed.provide(J, Rewritten.Files);
    for (const CodeTarget &Target : J.Targets)
      if (J.isRun(Target))
        Tasks.emplace_back(&J, &Target, Jobs.size() > 1 ? &Own : &Rewritten);
  }

  std::vector<Growth> Parts(Tasks.size());
  forEachInParallel(Tasks.size(), Threads, [&](size_t I) {
    const auto [J, Target, Source] = Tasks[I];
    findGrowthOfExports(
        Source->Exports, *J, *Target,
        [&] { return Directed.unlinked(*J, *Target); }, Plain, Parts[I]);
    std::vector<KernelSummary> Kernels = J->onEachTarget(Source->Kernels);
    erase_if(Kernels, [&](auto &K) { return K.Target != Target->Target; });
    const auto First = find_if(Kernels, mayOutgrowLaunch);
    if (First == Kernels.end())
      return;
    std::vector<KernelResources> Made = figuresIn(Printed, *Target);
    // The link also lays out some shared variables.
    if (Made.empty() ||
        (J->Source.Codegen.Relocatable &&
         any_of(Kernels, [](auto &K) { return K.AddedSharedBytes; })))
      if (Error Fault = Directed.figures(*J, *Target).moveInto(Made)) {
        // With no log the file has not been compiled, and may not compile.
        if (Log.empty())
          consumeError(std::move(Fault));
        else
          Parts[I].warnUnchecked(First->Where, First->Name, std::move(Fault));
      }
    Parts[I].findInKernels(Kernels, Made, Target->PassTarget,
                           [&] { return Plain.figures(*J, *Target); });
  });
  Growth All;
  for (const Growth &Part : Parts)
    All.add(Part);
  return All;
}

Growth restrainGrowth(ArrayRef<Job> Jobs, RewriteResult &Rewritten,
                      const RewriteOptions &Options, StringRef Log,
                      unsigned Threads) {
  Growth Found = findGrowth(Jobs, Rewritten, Options, Log, Threads);
  RewriteResult Latest;
  if (Found.settle([&](const Restraints &Held, Growth *Next) -> auto & {
        std::vector<Job> Restrained = Jobs;
        for (Job &J : Restrained)
          J.Source.Codegen.Held = Held;
        Latest = rewrite(unitsOf(Restrained), Options);
        if (Next)
          *Next = findGrowth(Restrained, Latest, Options, "", Threads);
        return Latest;
      }))
    Rewritten = std::move(Latest);
  return Found;
}

} // namespace regopt
