#include "Build/RegisterGrowth.h"

#include "Binary/Symbols.h"
#include "Target/Occupancy.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regopt {

void Growth::findInKernels(ArrayRef<KernelSummary> Sources,
                           ArrayRef<KernelResources> Made, Arch Pass,
                           Plain<std::vector<KernelResources>> CompilePlain) {
  if (none_of(Sources, mayOutgrowLaunch))
    return;
  std::optional<std::map<const KernelSummary *, KernelResources>> Before;
  for (auto [Each, K, Name] :
       zip(Made, matchKernels(Made, Sources), nameKernels(Made, Sources))) {
    const Gpu *Card = findGpu(Each.Target);
    if (!K || !Card || !mayOutgrowLaunch(*K))
      continue;
    checkSharedMemory(*K, Name, *Card, Each, Diags);
    if (!mayHaveLoss(*K, *Card, Each))
      continue;
    if (!Before) {
      Before.emplace();
      if (Expected<std::vector<KernelResources>> All = CompilePlain())
        for (auto [Old, Source] : zip(*All, matchKernels(*All, Sources)))
          (*Before)[Source] = Old;
      else
        warnUnchecked(Name.Where, Name.Label, All.takeError());
    }
    if (const auto Old = Before->find(K); Old != Before->end())
      if (std::optional<Loss> Lost = findLoss(*K, *Card, Old->second, Each))
        restrain(*K, Name, Pass, std::move(*Lost));
  }
}

void Growth::restrain(const KernelSummary &K, const KernelName &Name, Arch Pass,
                      Loss Lost) {
  Lost.Change.insert(0, K.HasDirectives ? "with its directives "
                                        : "with the file's directives ");
  if (!Lost.Registers) {
    Diags
        .error(Name.Where, "'" + Name.Label +
                               "' has too much shared memory: " + Lost.Change)
        .advise(Lost.Remedy);
  } else if (K.PrefersWithholding) {
    Held.Withheld.insert(functionKey(K.Where, K.Name, K.Mangled));
    Diags
        .warning(Name.Where,
                 "the directives that '" + Name.Label +
                     "' runs have no effect in any kernel: " + Lost.Change)
        .advise(Lost.Remedy);
  } else {
    Kernels.push_back({{K.Where.File, K.Mangled, Pass, Lost.Registers},
                       Name,
                       std::move(Lost)});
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

static bool isWritten(const AddedCap &Cap, const RewriteResult &Capped) {
  return !Capped.Diags.hasErrors() &&
         any_of(Capped.Kernels, [&](const KernelSummary &K) {
           return K.Mangled == Cap.Mangled && K.Target == Cap.Pass && K.Cap &&
                  K.Cap->Registers <= Cap.Registers;
         });
}

void Growth::judgeCap(const GrownKernel &Kernel, const RewriteResult &Capped) {
  const auto &[Cap, Name, Lost] = Kernel;
  const bool IsWritten = isWritten(Cap, Capped);
  const std::string Message =
      formatv(IsWritten ? "'{}' is capped at {} registers: {}"
                        : "regopt cannot cap '{}' at {} registers: {}",
              Name.Label, Cap.Registers, Lost.Change);
  Diagnostic &D = IsWritten || Lost.IsPrecaution
                      ? Diags.warning(Name.Where, Message)
                      : Diags.error(Name.Where, Message);
  for (const Diagnostic &Why : Capped.Diags.distinct())
    if (Why.Level == Severity::Error && Why.Where.File == Cap.File)
      D.note(Why.Where, Why.Message);
  D.advise(Lost.Remedy);
}

void Growth::addCaps(Attempt Again) {
  Held.Caps.clear();
  for (const GrownKernel &Each : Kernels)
    Held.Caps.push_back(Each.Cap);
  const RewriteResult &Capped = Again(Held, nullptr);
  // One cap's error fails the whole rewrite, so the others get another try.
  std::set<SourcePos> Errors;
  for (const Diagnostic &Each : Capped.Diags.distinct())
    if (Each.Level == Severity::Error)
      Errors.insert(Each.Where);
  auto IsBlamed = [&](const GrownKernel &Each) {
    return Each.Lost.IsPrecaution && Errors.contains(Each.Name.Definition);
  };
  const bool KnowsCause = any_of(Kernels, IsBlamed);
  // A precaution that cannot be written is no reason to fail the build.
  auto IsGivenUp = [&](const GrownKernel &Each) {
    return KnowsCause ? IsBlamed(Each)
                      : Each.Lost.IsPrecaution && !isWritten(Each.Cap, Capped);
  };
  const bool Retries = any_of(Kernels, IsGivenUp);
  for (const GrownKernel &Each : Kernels)
    if (!Retries || IsGivenUp(Each))
      judgeCap(Each, Capped);
  if (std::erase_if(Kernels, IsGivenUp))
    addCaps(Again);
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
  if (!Kernels.empty())
    addCaps(Again);
  return !Held.empty() && !Diags.hasErrors();
}

} // namespace regopt
