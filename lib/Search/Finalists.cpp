// The end of a search: the best candidate is looked at closely, pruned, and
// held against the whole build.
#include "Search/Search.h"

#include "Search/Ordering.h"
#include "Support/Interrupt.h"
#include "Support/Parallel.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <csignal>
#include <set>

using namespace llvm;

namespace regopt::search {

Error TimeShare::pause() {
  if (pendingInterrupt() == SIGINT)
    clearInterrupt();
  return pendingInterrupt() ? createStringError("interrupted")
                            : Error::success();
}

namespace {

/// One way to shorten a candidate.
struct Omission {
  std::vector<Pragma> Pragmas;
  bool OfCap = false, OfSpill = false;

  Candidate from(const Candidate &Plan, const Budget &Base) const {
    Budget Limit = OfCap ? Base : Plan.Limit;
    Limit.SpillShared = Plan.Limit.SpillShared && !OfSpill;
    return Plan.without(Pragmas).with(Limit);
  }
};

} // namespace

/// Each directive by itself, or in Width runs where there are more.
static std::vector<Omission> omissions(const Candidate &Plan, unsigned Width) {
  std::vector<Omission> All = {{.OfCap = true}, {.OfSpill = true}};
  const size_t Run = divideCeil(Plan.pragmas().size(), Width);
  for (ArrayRef<Pragma> Rest = Plan.pragmas(); !Rest.empty();
       Rest = Rest.drop_front(All.back().Pragmas.size()))
    All.push_back({Rest.take_front(Run)});
  return All;
}

Expected<Trial *> Search::prune(Trial *Winner) {
  // Measured against the best so far, so that small losses cannot add up.
  double Best = Winner->Cost;
  auto IsHarmless = [&](const Trial *Shorter) {
    return Shorter && Shorter != Winner && isEligible(*Shorter) &&
           Options.MayWin(*Shorter) &&
           Shorter->Cost <= Best * (1 + Options.Margin);
  };
  for (Trial *Each : ranking())
    if (IsHarmless(Each) && Each->Plan.size() < Winner->Plan.size())
      Winner = Each;

  for (std::set<Trial *> Visited;
       Winner->Plan.size() && Visited.insert(Winner).second;) {
    const Candidate Plan = Winner->Plan;
    std::vector<Omission> Spare = omissions(Plan, Options.PruneWidth);
    auto Alone = [&](const Omission &Each) {
      return Each.from(Plan, Choices.budgets().base());
    };
    std::vector<Candidate> Shorter;
    append_range(Shorter, map_range(Spare, Alone));
    if (Error E = tryAll(Shorter, 1))
      return E;
    erase_if(Spare, [&](auto &Each) { return !IsHarmless(find(Alone(Each))); });
    sortBy(Spare, [&](auto &Each) { return find(Alone(Each))->Cost; });

    // Two directives may each be spare only because of the other, so the
    // omissions are tried together: the first, the first two, four, and all.
    Shorter.clear();
    Candidate Together = Plan;
    for (auto [Index, Each] : enumerate(Spare)) {
      Together = Each.from(Together, Choices.budgets().base());
      if (isPowerOf2_64(Index + 1) || Index + 1 == Spare.size())
        Shorter.push_back(Together);
    }
    if (Error E = tryAll(Shorter, 1))
      return E;
    for (const Candidate &Each : Shorter)
      if (Trial *Result = find(Each); IsHarmless(Result)) {
        Winner = Result;
        Best = std::min(Best, Result->Cost);
      }
  }
  return Winner;
}

/// The best of many quick looks is likely to have been lucky.
Error Search::lookCloser() {
  constexpr size_t Width = 4, MostRounds = 3;
  std::set<Trial *> Seen;
  for (size_t Round = 0; Round < MostRounds; ++Round) {
    std::vector<Trial *> Best = ranking();
    if (Best.empty() || Seen.contains(Best[0]) ||
        (Round && secondsLeft(1) <= 0))
      break;
    Best.resize(std::min(Best.size(), Width));
    Seen.insert(Best.begin(), Best.end());
    if (Error E = judge(Best, Care::Close))
      return E;
  }
  return Error::success();
}

Error Search::timeGeneralPath(Trial &Special) {
  constexpr double MostLoss = 1.05;
  constexpr unsigned MostFailures = 3;
  const double Seconds = Time.secondsLeft() - Pace.afterConcluding();
  Trial General{.Status = Outcome::Failed, .Reason = "no time was left"};
  if (Seconds > 0 && SlowGeneralPaths < MostFailures)
    General = Builder.compile(withOtherValues(Special.Plan), Seconds);
  if (General.Status == Outcome::Built &&
      General.Plan.size() == Special.Plan.size()) {
    Trial *Alone = &General;
    if (Error E = Referee.judge(Alone, Care::Close))
      return E;
  }
  if (General.isOk() &&
      (!fitsBudget(original()) || General.Cost <= original().Cost * MostLoss)) {
    Special.GeneralCost = General.Cost;
    return Error::success();
  }
  ++SlowGeneralPaths;
  for (Trial &Each : Trials)
    if (Each.isOk() && Each.Code.CodeHash == Special.Code.CodeHash) {
      Each.Status = Outcome::SlowsInput;
      Each.Reason = General.isOk()
                        ? formatv("with other arguments it takes {0:P0} longer",
                                  General.Cost / original().Cost - 1)
                              .str()
                        : "it could not be timed with other arguments";
    }
  return Error::success();
}

Expected<Trial *> Search::leader() {
  for (Trial *Each : ranking()) {
    if (!Options.MayWin(*Each))
      continue;
    Expected<Trial *> Pruned = prune(Each);
    if (!Pruned || (*Pruned)->GeneralCost > 0 ||
        (*Pruned)->Plan.ofKind(Pragma::Constant).empty())
      return Pruned;
    if (Error E = timeGeneralPath(**Pruned))
      return E;
    return isEligible(**Pruned) ? std::move(Pruned) : leader();
  }
  return nullptr;
}

Error Search::vet(ArrayRef<Trial *> Finalists) {
  std::map<uint64_t, const Trial *> ByJudgedCode;
  for (const Trial *Each : Finalists)
    ByJudgedCode[Each->Code.CodeHash] = Each;
  forEachInParallel(Finalists.size(), Options.Jobs, [&](size_t I) {
    Builder.checkOtherFiles(*Finalists[I]);
    Finalists[I]->IsVetted = true;
  });
  if (pendingInterrupt())
    return createStringError("interrupted");
  std::vector<Trial *> Recompiled;
  for (Trial *Each : Finalists)
    if (Each->Status == Outcome::Built && !fitsBudget(*Each))
      Each->Status = Outcome::OverBudget;
    else if (Each->Status == Outcome::Built)
      Recompiled.push_back(Each);
  if (Error E = judge(Recompiled, Care::Close))
    return E;
  // What had a finalist's code is likely to lose it in the whole file too.
  for (Trial &Each : Trials)
    if (const auto Twin = ByJudgedCode.find(Each.Code.CodeHash);
        Twin != ByJudgedCode.end() && !Each.IsVetted)
      Each.Cost = std::max(Each.Cost, Twin->second->Cost);
  return Error::success();
}

Expected<Trial *> Search::conclude(Trial *Leader) {
  for (double RoundSeconds = 0; Leader && !Leader->IsVetted;) {
    if (RoundSeconds &&
        RoundSeconds > Time.secondsLeft() - Pace.afterConcluding()) {
      CutShort = true;
      Trial *Best = nullptr;
      for (Trial &Each : Trials)
        if (Each.IsVetted && isEligible(Each) && Options.MayWin(Each) &&
            (!Best || Each.Cost < Best->Cost))
          Best = &Each;
      return Best;
    }

    // The verdict may fall back on the best cap, if that is any good.
    std::vector<Trial *> Finalists = {Leader};
    Trial *Cap = bestCap(false), *Shared = bestCap(true);
    if (Shared && (!Cap || Shared->Cost < Cap->Cost))
      Cap = Shared;
    if ((Options.TryAllCaps || Time.timeout()) && Cap && Cap != Leader &&
        !Cap->IsVetted &&
        (!fitsBudget(original()) ||
         Cap->Cost < original().Cost * (1 - Options.Margin)))
      Finalists.push_back(Cap);

    const double Start = Time.elapsed(), Cost = Leader->Cost;
    if (Error E = vet(Finalists))
      return E;
    RoundSeconds = Time.elapsed() - Start;
    if (!isEligible(*Leader) || Leader->Cost != Cost)
      if (Error E = leader().moveInto(Leader))
        return E;
  }
  return Leader;
}

Expected<Trial *> Search::run() {
  original().IsVetted = true;
  if (Error E = judge(&original(), Care::Quick))
    return E;
  if (Error E = explore())
    return E;
  if (Error E = lookCloser())
    return E;
  Expected<Trial *> Leader = leader();
  if (!Leader)
    return Leader;
  WasInterrupted = pendingInterrupt();
  CutShort |= WasInterrupted;
  if (Error E = Pace.pause())
    return E;
  return conclude(*Leader);
}

} // namespace regopt::search
