#include "Search/Patch.h"

#include "Search/RelatedFiles.h"
#include "Support/Files.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regopt::search {

Patch::Patch(ArrayRef<Finding> Findings) {
  std::vector<StyledPlan> Plans;
  for (const Finding &Each : Findings) {
    const FileContents &Read = Each.Candidates.sources();
    Sources.insert(Read.begin(), Read.end());
    if (!Each.Result.changesSource())
      continue;
    Plans.push_back({Each.Result.Winner->Plan, Each.Candidates.style()});
    Origins.push_back(&Each.Candidates);
  }
  Files = applyCandidates(Plans, Sources).Files;
}

std::string Patch::diff() const { return rootedDiff(Sources, Files); }

Diagnostics Finding::sideEffects() const {
  const Trial &Original = Result.Original,
              &Winner = Result.Winner ? *Result.Winner : Original;
  const Candidate &Plan = Winner.Plan;
  const std::string &Name = Kernel.Label;
  auto LargestBlock = [&](const Trial &Build) {
    return std::min(Kernel.Kernel.Threads.value_or(MaxThreadsPerBlock),
                    largestBlock(*Kernel.Card, {Build.Code.Registers}));
  };
  Diagnostics Diags;
  if (!Candidates.whyUnlinked().empty())
    Diags.warning({}, Candidates.whyUnlinked());
  if (Candidates.style().Threads && Plan.needsBlockSize())
    Diags.warning({},
                  formatv("with threads({0}), a launch of '{1}' with larger "
                          "blocks fails",
                          Candidates.style().Threads, Name));
  else if (LargestBlock(Winner) < LargestBlock(Original))
    Diags.warning({},
                  formatv("with {0} registers, a launch of '{1}' with blocks "
                          "of more than {2} threads fails",
                          Winner.Code.Registers, Name, LargestBlock(Winner)));
  if (Winner.Code.HasDynamicShared &&
      Winner.Code.SharedBytes > Original.Code.SharedBytes)
    Diags.warning(
        {}, formatv("a launch of '{0}' has {1} bytes less for dynamic "
                    "shared memory",
                    Name, Winner.Code.SharedBytes - Original.Code.SharedBytes));
  if (Kernel.HasDerivedLaunch &&
      (Winner.Code.Occupancy != Original.Code.Occupancy ||
       Winner.Code.OtherLaunch))
    Diags.warning(
        {},
        "the program asks the driver about '" + Name +
            "', so other inputs may get launches of other sizes than before");
  if (Winner.Code.BlockThreads)
    Diags.warning({}, "the patch launches '" + Name +
                          "' in smaller blocks, which holds for every GPU");
  if (Winner.GeneralCost > 0)
    Diags.warning({}, formatv("'{0}' is specialized for the arguments that the "
                              "inputs share; with others, its speed is {1:F2}x",
                              Name, Original.Cost / Winner.GeneralCost));
  if (Kernel.isLoosenedBy(Plan.Limit))
    Diags.warning(
        {}, "the patch loosens '__launch_bounds__', which holds for every GPU");
  if (const std::string Why =
          Kernel.Related->whyUnchecked(Kernel.Functions.front());
      Plan.size() && !Why.empty())
    Diags.warning(
        {}, formatv("other builds of '{0}' are not listed: {1}", Name, Why));
  if (Plan.size() && Kernel.Reach.coversOthers())
    Diags.warning({}, "no 'when' can tell '" + Name +
                          "' from the other instantiations, so the patch "
                          "applies to them too");
  return Diags;
}

Error Patch::checkCurrent() const {
  for (const CandidateCompiler *Each : Origins)
    if (const std::string File = Each->changedFile(); !File.empty())
      return createStringError("'" + displayPath(File) +
                               "' changed during the search, so the patch may "
                               "not hold, and the sources are left alone");
  return Error::success();
}

} // namespace regopt::search
