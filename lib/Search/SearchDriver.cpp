#include "Search/SearchDriver.h"

#include "Search/Statistics.h"
#include "Support/Interrupt.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regopt::search {

const std::optional<Trial> &Verdict::bestCap() const {
  const bool SharedIsBetter =
      SharedCap && SharedCap->isOk() &&
      (!LocalCap || !LocalCap->isOk() || SharedCap->Cost < LocalCap->Cost);
  return SharedIsBetter ? SharedCap : LocalCap;
}

static std::optional<Trial> copyOf(const Trial *Source) {
  return Source ? std::optional(*Source) : std::nullopt;
}

static Expected<Verdict> runSearch(const SearchDriver &Driver, Judge &Referee,
                                   const Deadline &Time,
                                   SearchOptions Options) {
  TimeShare Alone;
  Search Explorer(Driver.Kernel, Driver.Original, Driver.Builder, Referee, Time,
                  Driver.Pace ? *Driver.Pace : Alone, std::move(Options));
  Expected<Trial *> Winner = Explorer.run();
  if (!Winner)
    return Winner.takeError();
  Verdict Result{Explorer.original(), copyOf(*Winner),
                 copyOf(Explorer.bestCap(false)),
                 copyOf(Explorer.bestCap(true))};
  append_range(Result.Candidates, Explorer.trials());
  Result.WasCutShort = Explorer.wasCutShort();
  return Result;
}

namespace {

/// Smaller differences in the estimate say little about which is faster.
constexpr double Doubt = 1.05;

/// Ranks by the estimate. Of two that are close, it prefers one that has no
/// local memory, and one that keeps the launch bounds that the author chose.
class Estimator : public Judge {
public:
  explicit Estimator(const Subject &Kernel) : Kernel(Kernel) {}

  Error judge(ArrayRef<Trial *> Trials, Care) override {
    for (Trial *Each : Trials) {
      Each->Status = Outcome::Ok;
      Each->Cost = Each->Code.Estimate;
      if (Each->Code.usesLocalMemory())
        Each->Cost *= Doubt;
      if (Kernel.isLoosenedBy(Each->Plan.Limit))
        Each->Cost *= Doubt;
    }
    return Error::success();
  }

private:
  const Subject &Kernel;
};

} // namespace

/// Whether to change a kernel that is within its budget. Less local memory is
/// worth having at no cost; other changes must promise a clear gain, which
/// takes a known occupancy.
static bool isSafeBet(const Subject &Kernel, const Binary &New,
                      const Binary &Old) {
  if (New.StackBytes != Old.StackBytes)
    return New.StackBytes < Old.StackBytes && New.Estimate < 1;
  return Kernel.isLaunchKnown() && New.Estimate * Doubt < 1;
}

Expected<Verdict> SearchDriver::suggest(const Deadline &Time) const {
  SearchOptions Options{.Jobs = Jobs,
                        .MaxTrials = 48,
                        .Margin = 0.02,
                        .PruneWidth = 4,
                        .OnProgress = OnProgress};
  if (Kernel.fitsBudget(Original.Code.Registers)) {
    Options.MayWin = [&](const Trial &Each) {
      return !Each.Plan.size() || isSafeBet(Kernel, Each.Code, Original.Code);
    };
    if (!Original.Code.usesLocalMemory() && !Kernel.isLaunchKnown())
      Options.MaxTrials = 0;
  }
  Estimator Referee(Kernel);
  return runSearch(*this, Referee, Time, std::move(Options));
}

/// Times all that the verdict names in one race, and lets the winner stand only
/// if it wins that too.
static Error confirm(Verdict &Result, Judge &Referee, bool OriginalFits) {
  std::vector<Trial *> Finalists = {&Result.Original};
  for (std::optional<Trial> *Each :
       {&Result.Winner, &Result.LocalCap, &Result.SharedCap, &Result.Suggested})
    if (*Each && (*Each)->Status <= Outcome::Ok)
      Finalists.push_back(&**Each);
  for (Rival &Each : Result.Rivals)
    if (Each.Entry.Status == Outcome::Built)
      Finalists.push_back(&Each.Entry);
  if (Error E = Referee.judge(Finalists, Care::Final))
    return E;
  if (pendingInterrupt())
    return createStringError("interrupted");

  auto Beats = [](const Trial &New, const Trial &Old) {
    return isClearlyFaster({New.Cost, New.Noise}, {Old.Cost, Old.Noise});
  };
  std::optional<Trial> &Winner = Result.Winner;
  if (Winner && !Winner->isOk()) {
    for (Trial &Each : Result.Candidates)
      if (Each.Plan == Winner->Plan)
        Each = *Winner;
    Winner.reset();
  }
  for (const std::optional<Trial> &Other : {Result.bestCap(), Result.Suggested})
    if (Other && Other->isOk() && Other->IsVetted &&
        (!Winner || Beats(*Other, *Winner)))
      Winner = Other;
  if (OriginalFits && (!Winner || !Beats(*Winner, Result.Original)))
    Winner = Result.Original;
  return Error::success();
}

Expected<Verdict> SearchDriver::tune(Judge &Referee, const Deadline &Time,
                                     std::vector<Rival> Rivals,
                                     const Verdict *Suggestion) const {
  SearchOptions Options{.Jobs = Jobs,
                        .RoundSize = std::clamp(Jobs, 12U, 32U),
                        .MaxTrials = 400,
                        .Patience = 8,
                        .TryAllCaps = true,
                        .IsMeasured = true,
                        .OnProgress = OnProgress};
  if (Suggestion)
    for (const Trial &Each : Suggestion->Candidates)
      if (Each.isOk())
        Options.Given.push_back(Each.Plan);
  Expected<Verdict> Result =
      runSearch(*this, Referee, Time, std::move(Options));
  if (!Result)
    return Result;
  Result->Rivals = std::move(Rivals);
  if (Suggestion)
    Result->Suggested = Suggestion->Winner;
  if (Error E =
          confirm(*Result, Referee, Kernel.fitsBudget(Original.Code.Registers)))
    return E;
  return Result;
}

} // namespace regopt::search
