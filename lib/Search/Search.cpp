#include "Search/Search.h"

#include "Search/Ordering.h"
#include "Support/Interrupt.h"
#include "Support/Parallel.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <mutex>
#include <set>

using namespace llvm;

namespace regopt::search {

/// The rest of the time is for pruning.
constexpr double ExploringShare = 0.8;

Search::Search(const Subject &Kernel, Trial Original, Compiler &Builder,
               Judge &Referee, const Deadline &Time, SearchOptions Options)
    : Kernel(Kernel), Builder(Builder), Referee(Referee), Time(Time),
      Options(std::move(Options)), Choices(Kernel, Original.Code) {
  Tried.emplace_back(Candidate(), &Trials.emplace_back(std::move(Original)));
  append_range(Seeds, Choices.seeds());
}

Trial *Search::find(const Candidate &Plan) const {
  auto Found = find_if(Tried, [&](auto &Entry) { return Entry.first == Plan; });
  return Found == Tried.end() ? nullptr : Found->second;
}

bool Search::fitsBudget(const Trial &Each) const {
  return Each.Code.Registers <=
         Kernel.MaxRegisters.value_or(MaxRegistersPerThread);
}

bool Search::isEligible(const Trial &Each) const {
  return Each.isOk() && !Each.isWithheld() && fitsBudget(Each);
}

std::vector<Trial *> Search::ranking() {
  std::vector<Trial *> Ranked;
  for (Trial &Each : Trials)
    if (isEligible(Each))
      Ranked.push_back(&Each);
  auto Score = [&](const Trial *Each) {
    return Each->Cost * (1 + Options.Margin / 10 * Each->Plan.size());
  };
  sortBy(Ranked, Score);
  std::set<uint64_t> Seen;
  erase_if(Ranked, [&](auto *Each) {
    return !Seen.insert(Each->Code.CodeHash).second;
  });
  return Ranked;
}

std::vector<std::optional<Trial>> Search::compileAll(ArrayRef<Candidate> Plans,
                                                     double Share) {
  std::vector<std::optional<Trial>> Built(Plans.size());
  const std::vector<Trial *> Ranked = ranking();
  std::mutex Reporting;
  unsigned Count = Tried.size();
  forEachInParallel(Plans.size(), Options.Jobs, [&](size_t I) {
    const double Seconds = Time.secondsLeft(Share);
    if (Seconds <= 0)
      return;
    Trial Result = Builder.compile(Plans[I], Seconds);
    if (Result.Status != Outcome::Failed || Time.secondsLeft(Share) > 0)
      Built[I] = std::move(Result);
    std::scoped_lock Lock(Reporting);
    if (Options.OnProgress)
      Options.OnProgress(Count++, Ranked.empty() ? nullptr : Ranked[0]);
  });
  return Built;
}

/// Trials with the same machine code are judged once and share the verdict.
Error Search::judge(ArrayRef<Trial *> Batch, Care Effort) {
  std::vector<Trial *> Distinct;
  std::map<uint64_t, const Trial *> Verdicts;
  if (Effort == Care::Quick)
    for (const Trial &Each : Trials)
      if (Each.isOk() || Each.Status >= Outcome::Differs)
        Verdicts.emplace(Each.Code.CodeHash, &Each);
  for (Trial *Each : Batch)
    if (Verdicts.emplace(Each->Code.CodeHash, Each).second)
      Distinct.push_back(Each);
  if (!Distinct.empty())
    if (Error E = Referee.judge(Distinct, Effort))
      return E;
  for (Trial &Each : Trials)
    if (auto Twin = Verdicts.find(Each.Code.CodeHash);
        Twin != Verdicts.end() && Each.Status <= Outcome::Ok) {
      Each.Status = Twin->second->Status;
      Each.Reason = Twin->second->Reason;
      Each.Cost = Twin->second->Cost;
      Each.Noise = Twin->second->Noise;
      Each.Code.OtherLaunch = Twin->second->Code.OtherLaunch;
      Each.Code.Occupancy = Twin->second->Code.Occupancy;
    }
  return Error::success();
}

Error Search::tryAll(ArrayRef<Candidate> Plans, double Share) {
  std::vector<Candidate> New;
  for (const Candidate &Plan : Plans)
    if (!find(Plan) && !is_contained(New, Plan))
      New.push_back(Plan);

  std::vector<Trial *> Batch;
  for (auto &&[Plan, Result] : zip(New, compileAll(New, Share))) {
    CutShort |= !Result;
    if (!Result || find(Plan))
      continue;
    Trial *Entry = find(Result->Plan);
    if (!Entry) {
      Entry = &Trials.emplace_back(std::move(*Result));
      Tried.emplace_back(Entry->Plan, Entry);
      if (Entry->Status == Outcome::Built && !fitsBudget(*Entry))
        Entry->Status = Outcome::OverBudget;
      if (Entry->Status == Outcome::Built)
        Batch.push_back(Entry);
    }
    if (Entry->Plan != Plan)
      Tried.emplace_back(Plan, Entry);
  }
  return judge(Batch, Care::Quick);
}

std::vector<Candidate> Search::nextRound(bool IsFirst) {
  std::vector<Candidate> Round;
  auto Take = [&](std::deque<Candidate> &From, size_t Count) {
    for (; Count && !From.empty() && Round.size() < Options.RoundSize;
         From.pop_front())
      if (!find(From.front()) && !is_contained(Round, From.front())) {
        Round.push_back(From.front());
        --Count;
      }
  };
  std::deque<Candidate> Caps = openCaps(/*OnlyPromising=*/true);
  Take(Caps, Options.RoundSize);
  // Breadth first: early results say little about the ideas not yet tried.
  const bool IsEarly = count_if(Trials, [](const Trial &Each) {
                         return !Each.Plan.pragmas().empty();
                       }) < 12;
  Take(Seeds, IsFirst   ? Options.RoundSize
              : IsEarly ? (Options.RoundSize - Round.size()) * 5 / 8
                        : Options.RoundSize / 4);

  // The parents are the best few that are more than a better one with another
  // budget, or with additions that did not pay.
  std::vector<const Trial *> Parents;
  for (const Trial *Each : ranking())
    if (Parents.size() < 4 && none_of(Parents, [&](const Trial *Better) {
          const bool HasAll =
              Better->Plan.without(Each->Plan.pragmas()).pragmas().empty();
          return Better->Plan.pragmas() == Each->Plan.pragmas() ||
                 (HasAll &&
                  Each->Cost < Better->Cost * (1 + Options.Margin / 2));
        }))
      Parents.push_back(Each);
  std::vector<std::deque<Candidate>> Children;
  for (const Trial *Parent : Parents)
    append_range(Children.emplace_back(), Choices.neighbours(*Parent, Parents));
  for (size_t Before = ~0UL; !IsFirst && Round.size() != Before;) {
    Before = Round.size();
    for (size_t Turn : {0, 0, 1, 0, 2, 0, 1, 3})
      if (Turn < Children.size())
        Take(Children[Turn], 1);
  }
  Take(Seeds, Options.RoundSize);
  return Round;
}

Error Search::explore() {
  auto BestCost = [&] {
    std::vector<Trial *> Ranked = ranking();
    return Ranked.empty() ? HUGE_VAL : Ranked[0]->Cost;
  };
  if (Error E = tryAll(Options.Given, ExploringShare))
    return E;
  double Record = BestCost();
  for (unsigned Rounds = 0, Idle = 0; !CutShort && Idle < Options.Patience &&
                                      Trials.size() < Options.MaxTrials;
       ++Rounds) {
    const std::vector<Candidate> Round = nextRound(Rounds == 0);
    if (Round.empty())
      break;
    if (Error E = tryAll(Round, ExploringShare))
      return E;
    const double Cost = BestCost();
    Idle = Cost < Record * (1 - Options.Margin) ? 0 : Idle + 1;
    if (!Idle)
      Record = Cost;
  }
  for (std::deque<Candidate> Rest;
       !CutShort && !(Rest = openCaps(false)).empty();)
    if (Error E = tryAll(std::vector(Rest.begin(), Rest.end()), ExploringShare))
      return E;
  return Error::success();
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
      return Each.from(Plan, Choices.base());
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
      Together = Each.from(Together, Choices.base());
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

Expected<Trial *> Search::run() {
  if (Error E = judge(&original(), Care::Quick))
    return E;
  if (Error E = explore())
    return E;
  // The best of many quick looks is likely to have been lucky.
  if (Error E = judge(ArrayRef(ranking()).take_front(4), Care::Close))
    return E;
  // The verdict may fall back on the best cap, so that is checked too.
  for (bool SpillShared : {false, true})
    while (bestCap(SpillShared) && !suitsOtherFiles(*bestCap(SpillShared)))
      ;
  while (true) {
    const std::vector<Trial *> Ranked = ranking();
    const auto Best =
        find_if(Ranked, [&](Trial *Each) { return Options.MayWin(*Each); });
    if (Best == Ranked.end())
      return nullptr;
    if (!suitsOtherFiles(**Best))
      continue;
    Expected<Trial *> Winner = prune(*Best);
    if (!Winner || suitsOtherFiles(**Winner))
      return Winner;
  }
}

bool Search::suitsOtherFiles(Trial &Finalist) {
  if (Finalist.Plan.size() && Checked.insert(&Finalist).second)
    Builder.checkOtherFiles(Finalist);
  return isEligible(Finalist);
}

} // namespace regopt::search
