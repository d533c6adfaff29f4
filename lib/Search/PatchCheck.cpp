#include "Search/PatchCheck.h"

#include "Binary/CodeIdentity.h"
#include "Binary/KernelNames.h"
#include "Binary/Symbols.h"
#include "Search/LaunchCheck.h"
#include "Search/RelatedFiles.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regopt::search {

bool refuseNewWarning(const CompiledFile &Before, const CompiledFile &After,
                      Trial &Result) {
  const std::string Warning = After.newWarning(Before);
  if (Warning.empty())
    return false;
  Result.Status = Outcome::Failed;
  Result.Reason = "the build would print a new " + Warning;
  return true;
}

PatchCheck::PatchCheck(const Subject &Kernel, const ParsedFile &File,
                       CompiledFile Compiled)
    : Kernel(Kernel), File(File), AsWritten(std::move(Compiled)) {
  std::map<std::string, LaunchDemands> Demands =
      readLaunchDemands(AsWritten.Ptx);
  const std::vector<KernelSummary> &Written = File.Parsed.Kernels;
  std::vector<KernelResources> Symbols;
  for (const CompiledKernel &Each : make_second_range(AsWritten.Kernels))
    Symbols.push_back({Each.Symbol, File.Target.PassTarget});
  auto TextOf = [](const KernelSummary &Each) {
    return std::pair(Each.Where, Each.Body ? Each.Body->Where : SourcePos());
  };
  std::map<std::pair<SourcePos, SourcePos>, FileLaunches> OfText;
  for (const KernelSummary &Each : Written)
    OfText[TextOf(Each)].add(Kernel.Related->launchesOf(Each));

  for (auto [Entry, Source, Name] :
       zip(AsWritten.Kernels, matchKernels(Symbols, Written),
           nameKernels(Symbols, Written))) {
    const std::string &Symbol = Entry.second.Symbol;
    Original &Each = Kernels[Entry.first];
    Each = {Name.Label, std::move(Demands[Symbol])};
    if (!Source)
      continue;
    Each.Kin = Kernel.Reach.kinshipOf(*Source);
    // Any other match may be to a sibling among the instantiations.
    Each.Launches =
        demangledSignature(Symbol) == demangledSignature(Source->Mangled)
            ? Kernel.launchesOf(*Source)
            : Kernel.withWord(*Source, OfText[TextOf(*Source)]);
    // The build checks it by its own file alone; see Build/RegisterGrowth.h.
    if (Each.Kin != Kinship::Same && Source->Launches.hasUnreadBlock())
      Each.Launches.Threads.reset();
    // The PTX may show a use that the source hides.
    if (Each.Demands.ReadsDynamicShared &&
        Each.Launches.DynamicSharedBytes == 0U)
      Each.Launches.DynamicSharedBytes =
          Each.Kin == Kinship::Same ? Kernel.Stated.SharedBytes : std::nullopt;
    if (&File == &Kernel.Related->home() &&
        Source->Mangled == Kernel.Kernel.Mangled)
      SubjectKey = Entry.first;
  }
}

bool PatchCheck::changes(const std::string &Key,
                         const CompiledFile &Patched) const {
  // Any new line moves the `__LINE__` of the assertions below it.
  auto Differs = [&](StringRef Old, StringRef New) {
    return Kernels.at(Key).Kin == Kinship::Sibling
               ? differsBeyondConstants(Old, New)
               : Old != New;
  };
  const CompiledKernel &Before = AsWritten.Kernels.at(Key),
                       &After = Patched.Kernels.at(Key);
  return Differs(Before.Code, After.Code) || Before.Figures != After.Figures ||
         any_of(demandsOf(Key).Callees, [&](const std::string &Symbol) {
           auto Old = AsWritten.Functions.find(demangledSignature(Symbol));
           if (Old == AsWritten.Functions.end())
             return false;
           auto New = Patched.Functions.find(Old->first);
           return New == Patched.Functions.end() ||
                  Differs(Old->second, New->second);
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
  const bool TakesWord = Each.Kin == Kinship::Same;
  if (std::optional<std::string> Why = BreaksWith(TakesWord, TakesWord)) {
    Result.Status = Outcome::Unsafe;
    Result.Reason = "a launch of '" + Each.Label + "' could fail: " + *Why;
  } else if (TakesWord) {
    Result.NeedsThreads |= BreaksWith(false, true).has_value();
    Result.NeedsShared |= BreaksWith(true, false).has_value();
  }
}

void PatchCheck::checkSubject(const CompiledFile &Patched,
                              Trial &Result) const {
  checkLaunches(Kernels.at(SubjectKey),
                AsWritten.Kernels.at(SubjectKey).Figures,
                Patched.Kernels.at(SubjectKey).Figures, Result);
}

void PatchCheck::check(const CompiledFile &Patched, Trial &Result) const {
  if (refuseNewWarning(AsWritten, Patched, Result))
    return;
  for (const auto &[Key, Each] : Kernels) {
    if (!Patched.Kernels.contains(Key)) {
      Result.Status = Outcome::Unsafe;
      Result.Reason = "the build would lose '" + Each.Label + "'";
      return;
    }
    if (!changes(Key, Patched))
      continue;
    // No `when` can confine plain CUDA, so it is judged as for other kernels.
    if (Each.Kin == Kinship::Sibling && !Result.Plan.isPlainCuda()) {
      Result.Status = Outcome::ChangesSibling;
      Result.Reason = "it would change '" + Each.Label + "' too";
      return;
    }
    const KernelFigures &Before = AsWritten.Kernels.at(Key).Figures,
                        &After = Patched.Kernels.at(Key).Figures;
    checkLaunches(Each, Before, After, Result);
    if (Key != SubjectKey)
      Result.Others.push_back({demangledName(AsWritten.Kernels.at(Key).Symbol),
                               File.Build.realFile(), Before, After, Each.Label,
                               AsWritten.Kernels.at(Key).CodeHash});
  }
}

} // namespace regopt::search
