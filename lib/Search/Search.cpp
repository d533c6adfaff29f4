#include "Search/Search.h"

#include "Search/Ordering.h"
#include "Support/Parallel.h"
#include "llvm/ADT/STLExtras.h"

#include <mutex>
#include <set>

using namespace llvm;

namespace regopt::search {

/// The rest of the time is for pruning.
constexpr double ExploringShare = 0.8;

Search::Search(const Subject &Kernel, Trial Original, Compiler &Builder,
               Judge &Referee, const Deadline &Time, TimeShare &Pace,
               SearchOptions Options)
    : Kernel(Kernel), Builder(Builder), Referee(Referee), Time(Time),
      Pace(Pace), Options(std::move(Options)),
      Choices(Kernel, Original.Code, this->Options.IsMeasured) {
  Tried.emplace_back(Candidate(), &Trials.emplace_back(std::move(Original)));
  append_range(Seeds, Choices.seeds());
}

double Search::secondsLeft(double Share) const {
  const double Spent = Time.elapsed() - Begin,
               Left = Time.secondsLeft() - Pace.afterExploring();
  return WasInterrupted ? 0 : (Spent + Left) * Share - Spent;
}

Trial *Search::find(const Candidate &Plan) const {
  auto Found = find_if(Tried, [&](auto &Entry) { return Entry.first == Plan; });
  return Found == Tried.end() ? nullptr : Found->second;
}

bool Search::fitsBudget(const Trial &Each) const {
  return Kernel.fitsBudget(Each.Code.Registers);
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
    const double Seconds = secondsLeft(Share);
    if (Seconds <= 0)
      return;
    Trial Result = Builder.compile(Plans[I], Seconds);
    if (Result.Status != Outcome::Failed || secondsLeft(Share) > 0)
      Built[I] = std::move(Result);
    std::scoped_lock Lock(Reporting);
    if (Options.OnProgress)
      Options.OnProgress(
          Count++, Ranked.empty() ? 1 : original().Cost / Ranked[0]->Cost);
  });
  Builder.endRound();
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
  const std::vector<Trial *> Ranked = ranking();
  Rounding = Suspects(Trials);
  if (Options.IsMeasured && !Ranked.empty())
    Lessons = DeadEnds(Trials, *Ranked.front());
  auto IsNew = [&](const Candidate &Wanted) {
    const Candidate Plan = amended(Wanted);
    return !find(Plan) && !is_contained(Round, Plan);
  };
  auto Take = [&](std::deque<Candidate> &From, size_t Count) {
    for (; Count && !From.empty() && Round.size() < Options.RoundSize;
         From.pop_front())
      if (IsNew(From.front())) {
        Round.push_back(amended(From.front()));
        --Count;
      }
  };
  std::deque<Candidate> Caps = openCaps(/*OnlyPromising=*/true);
  Take(Caps, Options.RoundSize);
  Take(Rounding.Repairs, Options.RoundSize / 6);
  // Breadth first: early results say little about the ideas not yet tried.
  const bool IsEarly = count_if(Trials, [](const Trial &Each) {
                         return !Each.Plan.pragmas().empty();
                       }) < (Options.IsMeasured ? 20 : 12);
  Take(Seeds, IsFirst   ? Options.RoundSize
              : IsEarly ? (Options.RoundSize - Round.size()) * 5 / 8
                        : Options.RoundSize / 4);

  // The parents are the best few that are more than a better one with another
  // budget, or with additions that did not pay.
  std::vector<const Trial *> Parents;
  for (const Trial *Each : Ranked)
    if (Parents.size() < 4 && none_of(Parents, [&](const Trial *Better) {
          const bool HasAll =
              Better->Plan.without(Each->Plan.pragmas()).pragmas().empty();
          return Better->Plan.pragmas() == Each->Plan.pragmas() ||
                 (HasAll &&
                  Each->Cost < Better->Cost * (1 + Options.Margin / 2));
        }))
      Parents.push_back(Each);
  Choices.startFrom(Parents);
  for (size_t Before = ~0UL; !IsFirst && Round.size() != Before;) {
    Before = Round.size();
    for (size_t Turn : {0, 0, 1, 0, 2, 0, 1, 3})
      if (Round.size() < Options.RoundSize)
        if (const std::optional<Candidate> Child = Choices.next(Turn, IsNew))
          Round.push_back(amended(*Child));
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
    Choices.learn([&](const Candidate &Plan) {
      const Trial *Result = find(amended(Plan));
      return Result && isEligible(*Result) ? Result->Cost : HUGE_VAL;
    });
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

} // namespace regopt::search
