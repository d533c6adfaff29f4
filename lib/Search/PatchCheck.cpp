#include "Search/PatchCheck.h"

#include "Binary/Symbols.h"
#include "Search/LaunchCheck.h"
#include "Search/RelatedFiles.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regopt::search {

PatchCheck::PatchCheck(const Subject &Kernel, const ParsedFile &File,
                       CompiledFile Compiled)
    : Kernel(Kernel), File(File), AsWritten(std::move(Compiled)) {
  std::map<std::string, LaunchDemands> Demands =
      readLaunchDemands(AsWritten.Ptx);
  const std::vector<KernelSummary> &Written = File.Parsed.Kernels;
  std::vector<KernelResources> Symbols;
  for (const CompiledKernel &Each : make_second_range(AsWritten.Kernels))
    Symbols.push_back({Each.Symbol, File.Target.PassTarget});
  std::map<SourcePos, FileLaunches> OfDefinition;
  for (const KernelSummary &Each : Written)
    OfDefinition[Each.Where].add(Kernel.launchesOf(Each));

  for (auto [Entry, Source] :
       zip(AsWritten.Kernels, matchKernels(Symbols, Written))) {
    const std::string &Symbol = Entry.second.Symbol;
    Original &Each = Kernels[Entry.first];
    Each = {demangledName(Symbol), {}, std::move(Demands[Symbol])};
    if (!Source)
      continue;
    Each.Where = Source->Where;
    // Any other match may be to a sibling among the instantiations.
    Each.Launches =
        demangledSignature(Symbol) == demangledSignature(Source->Mangled)
            ? Kernel.launchesOf(*Source)
            : OfDefinition[Each.Where];
    // The PTX may show a use that the source hides.
    if (Each.Demands.ReadsDynamicShared &&
        Each.Launches.DynamicSharedBytes == 0U)
      Each.Launches.DynamicSharedBytes = Each.Where == Kernel.Kernel.Where
                                             ? Kernel.Stated.SharedBytes
                                             : std::nullopt;
    if (&File == &Kernel.Related->home() &&
        Source->Mangled == Kernel.Kernel.Mangled)
      SubjectKey = Entry.first;
  }
}

bool PatchCheck::changes(const std::string &Key,
                         const CompiledFile &Patched) const {
  const CompiledKernel &Before = AsWritten.Kernels.at(Key),
                       &After = Patched.Kernels.at(Key);
  return Before.Code != After.Code || Before.Figures != After.Figures ||
         any_of(demandsOf(Key).Callees, [&](const std::string &Symbol) {
           auto Old = AsWritten.Functions.find(demangledSignature(Symbol));
           if (Old == AsWritten.Functions.end())
             return false;
           auto New = Patched.Functions.find(Old->first);
           return New == Patched.Functions.end() || *New != *Old;
         });
}

void PatchCheck::checkLaunches(const Original &Each,
                               const KernelFigures &Before,
                               const KernelFigures &After,
                               Trial &Result) const {
  auto BreaksWith = [&](bool Threads, bool Shared) {
    FileLaunches Launches = Each.Launches;
    if (Threads && !Launches.Threads)
      Launches.Threads = Kernel.largestBlock();
    if (Shared && !Launches.DynamicSharedBytes)
      Launches.DynamicSharedBytes = Kernel.DynamicSharedBytes.value_or(0);
    return findBrokenLaunch(Before, After, Launches, Each.Demands,
                            *Kernel.Card);
  };
  // The user's word would hold for each instantiation of the subject.
  const bool TakesWord = Each.Where == Kernel.Kernel.Where;
  if (std::optional<std::string> Why = BreaksWith(TakesWord, TakesWord)) {
    Result.Status = Outcome::Unsafe;
    Result.Reason = "a launch of '" + Each.Name + "' could fail: " + *Why;
  } else if (TakesWord) {
    Result.NeedsThreads |= BreaksWith(false, true).has_value();
    Result.NeedsShared |= BreaksWith(true, false).has_value();
  }
}

void PatchCheck::check(const CompiledFile &Patched, Trial &Result) const {
  for (const auto &[Key, Each] : Kernels) {
    if (!Patched.Kernels.contains(Key)) {
      Result.Status = Outcome::Unsafe;
      Result.Reason = "the build would lose '" + Each.Name + "'";
      return;
    }
    if (!changes(Key, Patched))
      continue;
    const KernelFigures &Before = AsWritten.Kernels.at(Key).Figures,
                        &After = Patched.Kernels.at(Key).Figures;
    checkLaunches(Each, Before, After, Result);
    if (Key != SubjectKey)
      Result.Others.push_back(
          {Each.Name, File.Build.realFile(), Before, After});
  }
}

} // namespace regopt::search
