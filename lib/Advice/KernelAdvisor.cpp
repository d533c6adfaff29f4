#include "Advice/KernelAdvisor.h"

#include "Advice/FixIts.h"
#include "Report/Wording.h"
#include "Search/RelatedFiles.h"
#include "Support/Parallel.h"

using namespace llvm;

namespace regopt::search {

/// With the original and the set, this keeps a kernel at about five compiles.
constexpr unsigned MostTrials = 3;
/// The estimate is off by about a tenth. Only less local memory at the same
/// occupancy needs to promise less.
constexpr double LeastGainOfTrade = 1.1, LeastGainOfPlacement = 1.05;
/// Plain CUDA only takes work away, so it has to show no more than that.
constexpr double LeastGainOfRemoval = 0.995;

KernelAdvisor::KernelAdvisor(KernelReport &K, Subject Kernel,
                             const RewriteOptions &Rewriting, unsigned Jobs)
    : K(K), Kernel(std::move(Kernel)), Jobs(Jobs),
      Candidates(this->Kernel, Rewriting,
                 this->Kernel.Related->home().Build.hasSeveralGpus(), Jobs) {}

Figures KernelAdvisor::figuresOf(const Binary &Code) const {
  Figures New{Code.Registers,      Code.StackBytes,  Code.SpillStoreBytes,
              Code.SpillLoadBytes, Code.SharedBytes, K.Built.Launched};
  New.Launched.Registers = Code.Registers;
  New.Launched.SharedBytes += Code.SharedBytes - K.Built.SharedBytes;
  New.Fit = computeOccupancy(*Kernel.Card, New.Launched);
  return New;
}

/// No estimate is made for another kernel, so it has to lose nothing. Under a
/// directive it has to lose stack too.
static bool gains(const KernelChange &Other, const Gpu &Card, bool IsPlain) {
  auto BlocksOf = [&](const KernelFigures &Build) {
    const std::optional<Occupancy> Fit = computeOccupancy(
        Card,
        {Build.Registers, Build.MaxThreads.value_or(Subject::UsualThreads),
         Build.SharedBytes});
    return Fit ? Fit->Blocks : 0;
  };
  return Other.After.StackBytes < Other.Before.StackBytes + IsPlain &&
         Other.After.SpillStoreBytes <= Other.Before.SpillStoreBytes &&
         BlocksOf(Other.After) >= BlocksOf(Other.Before);
}

bool KernelAdvisor::helps(Goal Aim, const Trial &Result) const {
  const bool OnlyRemoves = Result.Plan.isPlainCuda();
  if (Result.Status != Outcome::Built ||
      !all_of(Result.Others, [&](auto &Each) {
        return gains(Each, *Kernel.Card, OnlyRemoves);
      }))
    return false;
  const Figures &Old = K.Built, New = figuresOf(Result.Code);
  if (!New.Fit || !Old.Fit || New.cannotLaunch())
    return false;
  const double Least = Aim != Goal::LessStack && Aim != Goal::FewerRegisters
                           ? LeastGainOfTrade
                       : New.Fit->Blocks < Old.Fit->Blocks ? LeastGainOfTrade
                       : OnlyRemoves ? LeastGainOfRemoval
                                     : LeastGainOfPlacement;
  const bool Pays =
      Result.Code.Estimate * Least <= 1 && New.spillBytes() <= Old.spillBytes();
  switch (Aim) {
  case Goal::Launch:
    return true;
  case Goal::LessStack:
    return Pays && New.StackBytes < Old.StackBytes;
  case Goal::FewerSpills:
    return Pays && New.spillBytes() < Old.spillBytes();
  case Goal::MoreBlocks:
    return Pays && New.Fit->Blocks > Old.Fit->Blocks;
  case Goal::FewerRegisters:
    return Pays && New.Registers < Old.Registers;
  }
  llvm_unreachable("a goal without a test");
}

std::optional<Trial> KernelAdvisor::tryOne(const Proposal &Idea) {
  ++Compiled;
  Trial Result = Idea.Flag.empty()
                     ? Candidates.compile(Idea.Plan, HUGE_VAL)
                     : Candidates.compileWithFlags({}, {Idea.Flag}, HUGE_VAL);
  // The summary would name what the rewriter has refused.
  if (Result.Plan.pragmas() != Idea.Plan.pragmas() || !isFit(Idea.Aim, Result))
    return std::nullopt;
  return Result;
}

bool KernelAdvisor::isFit(Goal Aim, const Trial &Result) {
  const bool Helps = helps(Aim, Result);
  if (Helps && Result.NeedsThreads)
    WantsBlockSize = true;
  return Helps && !Result.isWithheld();
}

bool KernelAdvisor::holdsInBuild(Goal Aim, Trial &Result) {
  Candidates.checkOtherFiles(Result);
  return isFit(Aim, Result);
}

/// The best of each list. Each list has a turn before any has a second.
std::vector<KernelAdvisor::Tried>
KernelAdvisor::tryAll(ArrayRef<Alternatives> Lists) {
  std::vector<std::pair<size_t, const Proposal *>> Queue;
  for (size_t Turn = 0; Turn < MostTrials; ++Turn)
    for (auto [Index, List] : enumerate(Lists))
      if (Turn < List.size() && Queue.size() < MostTrials)
        Queue.emplace_back(Index, &List[Turn]);
  std::vector<std::optional<Trial>> Results(Queue.size());
  forEachInParallel(Queue.size(), Jobs,
                    [&](size_t I) { Results[I] = tryOne(*Queue[I].second); });

  std::map<size_t, Tried> Best;
  for (auto [Entry, Result] : zip(Queue, Results))
    if (const auto &[List, Idea] = Entry;
        Result && (!Best.contains(List) ||
                   Result->Code.Estimate < Best[List].Result.Code.Estimate))
      Best[List] = {*Idea, *Result};
  std::vector<Tried> Kept;
  for (Tried &Each : make_second_range(Best))
    if (holdsInBuild(Each.Idea.Aim, Each.Result))
      Kept.push_back(std::move(Each));
  return Kept;
}

/// Keeps all of them if they are as good together as the best is alone, and
/// otherwise that one.
void KernelAdvisor::combine(std::vector<Tried> &Kept) {
  // A flag is for the whole file, so it waits until no edit is left to advise.
  if (Kept.size() > 1)
    erase_if(Kept, [](const Tried &Each) { return !Each.Idea.Flag.empty(); });
  const Tried Best = *std::ranges::min_element(
      Kept, {}, [](const Tried &Each) { return Each.Result.Code.Estimate; });
  Whole = Best.Result;
  if (Kept.size() < 2)
    return;
  Proposal All = Best.Idea;
  unsigned Caps = 0;
  for (const Tried &Each : Kept) {
    const Candidate &Plan = Each.Result.Plan;
    All.Plan = All.Plan.with(Plan.pragmas());
    All.Plan.Limit.SpillShared |= Plan.Limit.SpillShared;
    if (Plan.Limit.isCap()) {
      All.Plan.Limit = {Plan.Limit.Blocks, Plan.Limit.MaxRegs,
                        All.Plan.Limit.SpillShared};
      ++Caps;
    }
  }
  std::optional<Trial> Joint = Caps > 1 ? std::nullopt : tryOne(All);
  if (!Joint || Joint->Plan != All.Plan || !holdsInBuild(All.Aim, *Joint) ||
      Joint->Code.Estimate > Best.Result.Code.Estimate) {
    Kept = {Best};
    return;
  }
  Whole = *Joint;
  K.Together = adviceOf(Whole);
}

Advice KernelAdvisor::adviceOf(const Trial &Result) const {
  Advice Change{.After = figuresOf(Result.Code),
                .Speed = 1 / Result.Code.Estimate};
  setEdits(Change,
           applyCandidate(Result.Plan, Candidates.style(), sources()).Edits,
           sources());
  for (const KernelChange &Other : Result.Others)
    if (!is_contained(Change.AlsoChanges, Other.Label))
      Change.AlsoChanges.push_back(Other.Label);
  return Change;
}

Error KernelAdvisor::run() {
  Trial Original;
  if (Error E = Candidates.start().moveInto(Original))
    return E;
  const Proposals Ideas = propose(K, Kernel, Original.Code);
  std::vector<Tried> Kept = tryAll(Ideas.Lists);
  if (!Kept.empty())
    combine(Kept);
  for (const auto &[Idea, Result] : Kept) {
    for (size_t Index : Idea.Answers)
      K.Findings[Index].Remedy = K.Advised->size();
    Advice &Change = K.Advised->emplace_back(adviceOf(Result));
    Change.Summary = Idea.Summary;
    Change.Flag = Idea.Flag;
  }
  if (K.Together)
    K.Together->Summary = "Follow all of this kernel's advice.";
  if (Kept.empty() && Compiled)
    K.AdviceNotes.push_back("No advice: regopt compiled " +
                            counted(Compiled, "change") +
                            " and saw no safe gain. 'regopt tune' tries far "
                            "more.");
  if (Kept.empty())
    append_range(K.AdviceNotes, Ideas.Untried);
  if (Kept.empty() && (WantsBlockSize || Ideas.WantsBlockSize))
    K.AdviceNotes.emplace_back(
        "More can be tried once the largest block is known. Give the kernel "
        "launch bounds, or name the size with --threads.");
  return Error::success();
}

bool KernelAdvisor::holdsIn(const FileContents &Written,
                            const FileContents &Patched) const {
  return !errorToBool(Candidates.checkTogether(Written, Patched, Whole, 0));
}

void KernelAdvisor::withdraw(const std::string &Why) {
  K.Advised->clear();
  K.Together.reset();
  for (Finding &F : K.Findings)
    F.Remedy.reset();
  K.AdviceNotes.push_back(Why);
}

} // namespace regopt::search
