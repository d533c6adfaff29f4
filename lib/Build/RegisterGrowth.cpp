#include "Build/RegisterGrowth.h"

#include "Binary/Symbols.h"
#include "Build/ExportCosts.h"
#include "Target/Occupancy.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace regopt {

/// A cap on the kernel itself is its author's choice of a register count.
static bool hasOwnBudget(const KernelSummary &K) {
  return K.Cap && !K.Cap->FromRegion;
}

/// The largest block that the kernel has to allow, as far as it did before.
static unsigned blockToKeep(const KernelSummary &K) {
  return K.Launches.hasUnreadBlock() && !hasOwnBudget(K)
             ? K.Threads.value_or(MaxThreadsPerBlock)
             : K.Launches.InFile.LargestSeen;
}

static bool mayOutgrowBlock(const KernelSummary &K) {
  const unsigned Block = blockToKeep(K);
  return !K.Threads && Block &&
         registersForBlocks(Block, 1) <
             (K.Cap ? K.Cap->Registers : MaxRegistersPerThread);
}

/// A cooperative launch fails unless the GPU holds all its blocks at once.
static bool mayOutgrowGrid(const KernelSummary &K) {
  return K.Launches.InFile.Cooperative && !hasOwnBudget(K);
}

static bool mayOutgrowSharedMemory(const KernelSummary &K) {
  return K.AddedSharedBytes && K.Launches.InFile.DynamicSharedBytes > 0U;
}

bool mayOutgrowLaunch(const KernelSummary &K) {
  return K.FileHasDirectives &&
         (mayOutgrowBlock(K) || mayOutgrowGrid(K) || mayOutgrowSharedMemory(K));
}

static std::string describeChange(const Gpu &Card, StringRef TargetName,
                                  unsigned Now, unsigned Before) {
  return formatv("it would use {} registers on {} in place of {}, too many for "
                 "a launch with more than {} threads",
                 Now, TargetName, Before, largestBlock(Card, {Now}));
}

/// How a kernel has grown too much, and the cap that would mend it: 0 for none.
using Loss = std::pair<std::string, unsigned>;

static std::optional<Loss> lossOfBlock(const KernelSummary &K, const Gpu &Card,
                                       const KernelResources &Old,
                                       const KernelResources &Now) {
  const unsigned Kept =
      std::min(largestBlock(Card, {Old.Registers}), blockToKeep(K));
  if (largestBlock(Card, {Now.Registers}) >= Kept)
    return std::nullopt;
  return Loss(
      describeChange(Card, Now.TargetName, Now.Registers, Old.Registers),
      registersForBlocks(Kept, 1));
}

static std::optional<Loss> lossOfGrid(const KernelSummary &K, const Gpu &Card,
                                      const KernelResources &Old,
                                      const KernelResources &Now) {
  auto BlockLostWith = [&](unsigned Registers) {
    return blockWithLessRoom(
        Card, {Old.Registers, 0, Old.SharedBytes, Old.Barriers},
        {Registers, blockToKeep(K), Now.SharedBytes, Now.Barriers},
        K.Launches.InFile.DynamicSharedBytes.value_or(0));
  };
  const unsigned Block = BlockLostWith(Now.Registers);
  if (!Block)
    return std::nullopt;
  unsigned Cap = Now.Registers;
  while (Cap && BlockLostWith(Cap))
    --Cap;
  return Loss(
      formatv("an SM of {} would hold fewer blocks of {} threads, and a "
              "cooperative launch needs all its blocks to fit",
              Now.TargetName, Block),
      Cap);
}

void Growth::checkSharedMemory(const KernelSummary &K, const KernelName &Name,
                               const Gpu &Card, const KernelResources &Made) {
  const FileLaunches &Launches = K.Launches.InFile;
  const unsigned Limit = Launches.OptsIn ? maxSharedBytesPerBlock(Card)
                                         : MaxStaticSharedBytes,
                 Dynamic = *Launches.DynamicSharedBytes,
                 Total = SaturatingAdd(Made.SharedBytes, Dynamic),
                 // ptxas drops what is never used.
      Added = std::min(K.AddedSharedBytes, Made.SharedBytes);
  if (Total > Limit && Total - Added <= Limit)
    Diags
        .error(Name.Where,
               formatv("a launch of '{}' would fail on {}: its {} bytes of "
                       "dynamic shared memory, {} of static and {} from "
                       "'place(shared)' and 'park' exceed {}",
                       Name.Label, Made.TargetName, Dynamic,
                       Made.SharedBytes - Added, Added, Limit))
        .advise(Launches.OptsIn
                    ? "keep less in shared memory"
                    : "keep less in shared memory, or raise the limit with "
                      "'cudaFuncSetAttribute' in this file");
}

void Growth::findInKernels(ArrayRef<KernelSummary> Sources,
                           ArrayRef<KernelResources> Made, Arch Pass,
                           Plain<std::vector<KernelResources>> CompilePlain) {
  if (none_of(Sources, mayOutgrowLaunch))
    return;
  std::optional<std::map<const KernelSummary *, KernelResources>> Before;
  for (auto [Each, K, Name] :
       zip(Made, matchKernels(Made, Sources), nameKernels(Made, Sources))) {
    const Gpu *Card = findGpu(Each.Target);
    if (!K || !Card || !K->FileHasDirectives)
      continue;
    if (mayOutgrowSharedMemory(*K))
      checkSharedMemory(*K, Name, *Card, Each);
    if (!mayOutgrowGrid(*K) &&
        (!mayOutgrowBlock(*K) ||
         largestBlock(*Card, {Each.Registers}) >= blockToKeep(*K)))
      continue;
    if (!Before) {
      Before.emplace();
      if (Expected<std::vector<KernelResources>> All = CompilePlain())
        for (auto [Old, Source] : zip(*All, matchKernels(*All, Sources)))
          (*Before)[Source] = Old;
      else
        warnUnchecked(Name.Where, Name.Label, All.takeError());
    }
    const auto Old = Before->find(K);
    if (Old == Before->end())
      continue;
    if (const std::optional<Loss> Lost =
            (mayOutgrowGrid(*K) ? lossOfGrid : lossOfBlock)(*K, *Card,
                                                            Old->second, Each))
      restrain(*K, {{K->Where.File, K->Mangled, Pass, Lost->second},
                    Name,
                    (K->HasDirectives ? "with its directives "
                                      : "with the file's directives ") +
                        Lost->first,
                    mayOutgrowGrid(*K)
                        ? "say how many blocks an SM has to hold with '#pragma "
                          "regopt kernel threads(N) blocks(N)'"
                        : "state the largest block with '#pragma regopt kernel "
                          "threads(N)'"});
  }
}

void Growth::restrain(const KernelSummary &K, GrownKernel Grown) {
  const auto &[Cap, Name, Change, Remedy] = Grown;
  if (!Cap.Registers) {
    Diags
        .error(Name.Where,
               "'" + Name.Label + "' has too much shared memory: " + Change)
        .advise(Remedy);
  } else if (K.PrefersWithholding) {
    Held.Withheld.insert(functionKey(K.Where, K.Name, K.Mangled));
    Diags
        .warning(Name.Where, "the directives that '" + Name.Label +
                                 "' runs have no effect: " + Change)
        .advise(Remedy);
  } else {
    Kernels.push_back(std::move(Grown));
  }
}

static StringRef remedyFor(const ExportedFunction &Function) {
  return Function.Way == ExportedFunction::ByAddress
             ? "make it 'static', and call it directly: not through a pointer, "
               "a template argument or a virtual function"
             : "make it 'static', or define it '__forceinline__' in a header";
}

// A cap would not do: on a function it does not reach the callees, and Clang
// and CUDA before 12.9 have none.
void Growth::findInExports(ArrayRef<ExportedFunction> Exports,
                           const Cubin &Made, bool IsLto,
                           Plain<Cubin> CompilePlain) {
  const Gpu *Card = findGpu(parseArch(Made.TargetName).value_or(0));
  if (!Card || Exports.empty())
    return;
  const CallCosts Costs(Made);
  const ExportSymbols Symbols(Exports, Made);
  std::optional<CallCosts> Before;
  for (const ExportedFunction &Each : Exports) {
    const std::vector<std::string> Signatures = Symbols.signaturesOf(Each);
    std::string Change;
    for (const std::string &Signature : Signatures) {
      const unsigned Now = Costs.registersOf(Signature).value_or(0),
                     Block = largestBlock(*Card, {Now});
      if (Block == MaxThreadsPerBlock)
        continue;
      if (!Before) {
        Expected<Cubin> Old = CompilePlain();
        if (!Old)
          return warnUnchecked(Each.Where, Each.Name, Old.takeError());
        Before.emplace(*Old);
      }
      if (const unsigned Then = Before->registersOf(Signature).value_or(Now);
          Block < largestBlock(*Card, {Then}))
        Change = describeChange(*Card, Made.TargetName, Now, Then);
    }
    if (!Change.empty()) {
      Held.Withheld.insert(Each.key());
      Diags
          .warning(Each.Where, "the directives that '" + Each.Name +
                                   "' runs have no effect: kernels in other "
                                   "files may call it, and with them " +
                                   Change)
          .advise(remedyFor(Each));
    } else if (IsLto && Each.Way != ExportedFunction::Inline) {
      Diags
          .warning(Each.Where, "the link may inline '" + Each.Name +
                                   "' with its directives into kernels of "
                                   "other files, whose launches regopt cannot "
                                   "check")
          .advise(remedyFor(Each));
    }
  }
}

void Growth::warnUnchecked(const SourcePos &Where, StringRef Name, Error Why) {
  Diags.warning(Where, "cannot finish checking '" + Name +
                           "': " + toString(std::move(Why)));
}

void Growth::add(const Growth &Other) {
  Diags.append(Other.Diags);
  append_range(Kernels, Other.Kernels);
  Held.Withheld.insert(Other.Held.Withheld.begin(), Other.Held.Withheld.end());
}

void Growth::judgeCaps(const RewriteResult &Capped) {
  for (const auto &[Cap, Name, Change, Remedy] : Kernels) {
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
    D.advise(Remedy);
  }
}

bool Growth::settle(Attempt Again) {
  // A directive that is withheld may have kept other code small.
  for (size_t Known = 0; Known < Held.Withheld.size();) {
    Known = Held.Withheld.size();
    Growth Next;
    if (const RewriteResult &Result = Again(Held, &Next);
        Result.Diags.hasErrors())
      Diags.append(Result.Diags);
    Kernels.clear();
    add(Next);
  }
  for (const GrownKernel &Each : Kernels)
    Held.Caps.push_back(Each.Cap);
  if (!Kernels.empty())
    judgeCaps(Again(Held, nullptr));
  return !Held.empty() && !Diags.hasErrors();
}

} // namespace regopt
