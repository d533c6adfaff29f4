#include "Build/RegisterGrowth.h"

#include "Binary/Symbols.h"
#include "Build/Builder.h"
#include "Rewrite/Rewriter.h"
#include "Support/Parallel.h"
#include "Target/Occupancy.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regopt {

void Growth::add(const AddedCap &Cap, const KernelName &Name,
                 std::string Change) {
  Cases.push_back({Cap, Name, std::move(Change)});
}

void Growth::add(const Growth &Other) {
  Diags.append(Other.Diags);
  append_range(Cases, Other.Cases);
}

std::vector<AddedCap> Growth::caps() const {
  std::vector<AddedCap> All;
  for (const Case &Each : Cases)
    All.push_back(Each.Cap);
  return All;
}

void Growth::judge(const RewriteResult &Capped) {
  for (const auto &[Cap, Name, Change] : Cases) {
    const bool IsWritten = !Capped.Diags.hasErrors() &&
                           any_of(Capped.Kernels, [&](const KernelSummary &K) {
                             return K.Mangled == Cap.Mangled &&
                                    K.Target == Cap.Pass && K.Cap &&
                                    K.Cap->Registers <= Cap.Registers;
                           });
    Diagnostic &D =
        IsWritten
            ? Diags.warning(Name.Where,
                            formatv("'{}' is capped at {} registers: {}",
                                    Name.Label, Cap.Registers, Change))
            : Diags.error(Name.Where,
                          formatv("regopt cannot cap '{}' at {} registers: {}",
                                  Name.Label, Cap.Registers, Change));
    for (const Diagnostic &Why : Capped.Diags.distinct())
      if (Why.Level == Severity::Error && Why.Where.File == Cap.File)
        D.note(Why.Where, Why.Message);
    D.advise("state the largest block with '#pragma regopt kernel threads(N)'");
  }
}

/// The largest block that the kernel has to allow, as far as it did before. A
/// cap is the author's own choice of a register count.
static unsigned blockToKeep(const KernelSummary &K) {
  return K.Launches.hasUnreadBlock() && !K.Cap ? MaxThreadsPerBlock
                                               : K.Launches.InFile.LargestSeen;
}

bool mayOutgrowLaunch(const KernelSummary &K) {
  const unsigned Block = blockToKeep(K);
  return K.HasDirectives && !K.Threads && Block &&
         registersForBlocks(Block, 1) <
             (K.Cap ? K.Cap->Registers : MaxRegistersPerThread);
}

static void compare(const KernelSummary &K, const KernelName &Name,
                    const KernelResources &Made, unsigned PlainRegisters,
                    Arch Pass, Growth &Found) {
  const Gpu &Card = *findGpu(Made.Target);
  const unsigned Now = largestBlock(Card, {Made.Registers}),
                 Kept = std::min(largestBlock(Card, {PlainRegisters}),
                                 blockToKeep(K));
  if (Now < Kept)
    Found.add({K.Where.File, K.Mangled, Pass, registersForBlocks(Kept, 1)},
              Name,
              formatv("with its directives it would use {} registers on {} in "
                      "place of {}, too many for a launch with more than {} "
                      "threads",
                      Made.Registers, Made.TargetName, PlainRegisters, Now));
}

Growth findGrowth(ArrayRef<KernelSummary> Kernels,
                  ArrayRef<KernelResources> Made, Arch Pass,
                  PlainProvider CompilePlain) {
  Growth Found;
  if (none_of(Kernels, mayOutgrowLaunch))
    return Found;
  std::optional<std::map<const KernelSummary *, unsigned>> PlainRegisters;
  for (auto [Each, K, Name] :
       zip(Made, matchKernels(Made, Kernels), nameKernels(Made, Kernels))) {
    const Gpu *Card = findGpu(Each.Target);
    if (!K || !Card || !mayOutgrowLaunch(*K) ||
        largestBlock(*Card, {Each.Registers}) >= blockToKeep(*K))
      continue;
    if (!PlainRegisters) {
      PlainRegisters.emplace();
      if (Expected<std::vector<KernelResources>> Plain = CompilePlain())
        for (auto [Old, Source] : zip(*Plain, matchKernels(*Plain, Kernels)))
          (*PlainRegisters)[Source] = Old.Registers;
      else
        Found.Diags.warning(Name.Where,
                            "cannot finish checking '" + Name.Label +
                                "': " + toString(Plain.takeError()));
    }
    if (const auto Old = PlainRegisters->find(K); Old != PlainRegisters->end())
      compare(*K, Name, Each, Old->second, Pass, Found);
  }
  return Found;
}

/// One for each GPU: that with machine code, if there is a choice.
static SmallVector<const CodeTarget *> gpusOf(const Job &J) {
  std::map<Arch, const CodeTarget *> Best;
  for (const CodeTarget &Each : J.Targets)
    if (const CodeTarget *&Known = Best[Each.Target];
        !Known || Each.IsAssembled)
      Known = &Each;
  return to_vector(make_second_range(Best));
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
                         RewriteOptions Options, const PtxasLog &Log,
                         unsigned Threads) {
  Options.WantOutlines = Options.DescribeAllKernels = false;
  RewriteOptions Ignoring = Options;
  Ignoring.IgnoreDirectives = true;
  Builder Directed(Jobs, Options, Threads), Plain(Jobs, Ignoring, Threads);
  std::vector<std::pair<const Job *, const CodeTarget *>> Tasks;
  for (const Job &J : Jobs) {
    Directed.provide(J, Rewritten.Files);
    if (Jobs.size() == 1 || mayHaveDirectives(J.Source, Options))
      for (const CodeTarget *Target : gpusOf(J))
        Tasks.emplace_back(&J, Target);
  }

  std::vector<Growth> Parts(Tasks.size());
  forEachInParallel(Tasks.size(), Threads, [&](size_t I) {
    const auto [J, Target] = Tasks[I];
    // Each file has its own launches, and may have another's namesake.
    std::vector<KernelSummary> Kernels =
        J->onEachTarget(Jobs.size() == 1 ? Rewritten.Kernels
                                         : rewrite(J->Source, Options).Kernels);
    erase_if(Kernels, [&](auto &K) { return K.Target != Target->Target; });
    if (none_of(Kernels, mayOutgrowLaunch))
      return;
    std::vector<KernelResources> Made = figuresIn(Log, *Target);
    // What does not compile has no launch to break.
    if (Made.empty())
      Made = expectedToOptional(Directed.figures(*J, *Target)).value_or(Made);
    Parts[I] = findGrowth(Kernels, Made, Target->PassTarget,
                          [&] { return Plain.figures(*J, *Target); });
  });
  Growth All;
  for (const Growth &Part : Parts)
    All.add(Part);
  return All;
}

Growth capGrowth(ArrayRef<Job> Jobs, RewriteResult &Rewritten,
                 const RewriteOptions &Options, StringRef Log,
                 unsigned Threads) {
  if (Rewritten.Diags.hasErrors() ||
      none_of(Rewritten.Kernels, mayOutgrowLaunch))
    return {};
  // ptxas does not say which of several files a kernel is from.
  const PtxasLog Known =
      expectedToOptional(parsePtxasLog(Jobs.size() == 1 ? Log : "",
                                       Jobs.front().Source.Codegen))
          .value_or(PtxasLog());
  Growth Found = findGrowth(Jobs, Rewritten, Options, Known, Threads);
  const std::vector<AddedCap> Caps = Found.caps();
  if (Caps.empty())
    return Found;
  std::vector<Unit> Units = unitsOf(Jobs);
  for (Unit &Each : Units)
    Each.Codegen.AddedCaps = Caps;
  RewriteResult Capped = rewrite(Units, Options);
  Found.judge(Capped);
  if (!Found.Diags.hasErrors())
    Rewritten = std::move(Capped);
  return Found;
}

} // namespace regopt
