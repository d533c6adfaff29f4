#include "Survey/Comparison.h"

#include "llvm/Support/MathExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regopt {

/// The findings that account for the change, the likeliest first.
static std::vector<const Finding *> causesOf(const Change &C,
                                             const KernelReport &K) {
  std::vector<const Finding *> Causes;
  auto Add = [&](StringRef Kind) {
    for (const Finding &F : K.Findings)
      // A review can only show the files of the repository.
      if (F.Kind == Kind && F.Where.Line &&
          sys::path::is_relative(displayPath(F.Where.File)))
        Causes.push_back(&F);
  };
  if (C.Kind == ChangeKind::LocalMemory) {
    Add("local_memory");
    // A baseline has no lines, but the size tells which variable is new.
    auto Misfit = [&](const Finding *F) {
      return std::pair(AbsoluteDifference(F->Bytes, C.AddedStackBytes),
                       F->Where);
    };
    sort(Causes, [&](const Finding *A, const Finding *B) {
      return Misfit(A) < Misfit(B);
    });
  }
  if (is_contained(
          {ChangeKind::Spills, ChangeKind::NewSpills, ChangeKind::LocalMemory},
          C.Kind))
    Add("spill");
  else if (C.Kind == ChangeKind::Registers ||
           (K.Built.Fit && !K.RefusedThreads &&
            is_contained(K.Built.Fit->Limits, Limit::Registers)))
    Add("peak");
  return Causes;
}

void pointAtCauses(SurveyInput Input, const LaunchLimits &Given,
                   Comparison &C) {
  std::set<std::string> Files, Signatures;
  for (const Change &Each : C.Changes)
    if (Each.isRegression() && Each.Kernel) {
      Files.insert(Each.Kernel->UnitFile);
      Signatures.insert(Each.Kernel->Signature);
    }
  Input.Built.clear();
  erase_if(Input.Jobs,
           [&](const Job &J) { return !Files.count(J.realFile()); });
  // Each filter is held against each kernel.
  constexpr size_t MostFilters = 100;
  if (Signatures.size() > MostFilters)
    Signatures.clear();
  const Survey Explained = takeSurvey(
      Input, {Depth::Lines, {Signatures.begin(), Signatures.end()}, Given});

  auto KeyOf = [](const KernelReport &K) {
    return std::tuple(K.UnitFile, K.Signature, K.TargetName);
  };
  std::map<decltype(KeyOf({})), const KernelReport *> ByKey;
  for (const KernelReport &K : Explained.Found.Kernels)
    ByKey.try_emplace(KeyOf(K), &K);
  for (Change &Each : C.Changes) {
    const KernelReport *K = Each.isRegression() && Each.Kernel
                                ? ByKey[KeyOf(*Each.Kernel)]
                                : nullptr;
    if (!K)
      continue;
    for (const Finding *F : causesOf(Each, *K))
      Each.Causes.push_back({{F->Where.File, 0, F->Where.Line}, F->Message});
  }
}

} // namespace regopt
