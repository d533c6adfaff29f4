#include "Search/WeightedJudge.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace llvm;

namespace regopt::search {

Timing savingOn(StringRef Command, ArrayRef<WeightedLaunch> Launches,
                const Trial &Original, const Trial &Other) {
  Timing Sum;
  for (auto [Launch, Old, New] :
       zip(Launches, Original.Launches, Other.Launches))
    if (Launch.Command == Command && Launch.Share) {
      const double Scale = Launch.Share / Old.Median;
      Sum.Median += Scale * (Old.Median - New.Median);
      Sum.Noise = std::hypot(Sum.Noise, Scale * Old.Noise, Scale * New.Noise);
    }
  return Sum;
}

WeightedJudge::WeightedJudge(std::vector<WeightedLaunch> Launches,
                             std::vector<Judge *> Judges, Trial Original,
                             bool MayBeSlower)
    : Launches(std::move(Launches)), Judges(std::move(Judges)),
      Original(std::move(Original)), MayBeSlower(MayBeSlower) {
  this->Original.Launches.resize(this->Launches.size());
}

Error WeightedJudge::judgeOn(size_t Launch, std::vector<Trial *> &Open,
                             Care Effort) {
  Timing &Pace = Original.Launches[Launch];
  Trial Own{{}, Original.Code};
  if (!Pace.Median && Effort != Care::Final)
    if (Error E = Judges[Launch]->judge(&Own, Effort))
      return E;

  std::vector<Trial> Copies;
  for (const Trial *Each : Open)
    Copies.push_back({Each->Plan, Each->Code});
  std::vector<Trial *> Batch;
  if (Effort == Care::Final)
    Batch.push_back(&Own);
  append_range(Batch, make_pointer_range(Copies));
  if (Error E = Judges[Launch]->judge(Batch, Effort))
    return E;
  if (Own.isOk())
    Pace = {Own.Cost, Own.Noise};

  std::vector<Trial *> Passed;
  for (auto [Each, Copy] : zip(Open, Copies)) {
    if (!Launch && Copy.Status != Outcome::Built)
      Each->Code = Copy.Code;
    if (Copy.isOk() && Pace.Median) {
      Each->Launches.resize(Launches.size());
      Each->Launches[Launch] = {Copy.Cost, Copy.Noise};
      Passed.push_back(Each);
    } else if (Copy.Status > Outcome::Ok) {
      Each->Status = Copy.Status;
      Each->Reason = Copy.Reason;
      if (Launch)
        Each->Reason +=
            formatv(", at launch {0} of '{1}'", Launches[Launch].Number,
                    Launches[Launch].Command);
    }
  }
  Open = std::move(Passed);
  return Error::success();
}

void WeightedJudge::total(Trial &Each, Care Effort) const {
  double Shares = 0, Ratio = 0, Noise = 0;
  for (auto [Launch, Old, New] :
       zip(Launches, Original.Launches, Each.Launches))
    if (Launch.Share) {
      Shares += Launch.Share;
      Ratio += Launch.Share * New.Median / Old.Median;
      Noise = std::hypot(Noise, Launch.Share * New.Noise / Old.Median);
    }
  Each.Status = Outcome::Ok;
  Each.Cost = Original.Launches[0].Median * Ratio / Shares;
  Each.Noise = Original.Launches[0].Median * Noise / Shares;
  if (MayBeSlower || Ratio >= Shares)
    return;

  // The last race allows a little more than the one that chose its finalists.
  constexpr double Sigmas = 3, Negligible = 0.001;
  const double Allowed = Effort == Care::Quick   ? 0.02
                         : Effort == Care::Close ? 0.005
                                                 : 0.008;
  std::map<StringRef, double> ShareOf;
  for (const WeightedLaunch &Launch : Launches)
    ShareOf[Launch.Command] += Launch.Share;
  for (const auto &[Command, Share] : ShareOf)
    if (const Timing Saved = savingOn(Command, Launches, Original, Each);
        -Saved.Median >
        std::max({Sigmas * Saved.Noise, Allowed * Share, Negligible})) {
      Each.Status = Outcome::SlowsInput;
      Each.Reason = formatv("the kernel takes {0:P1} longer in '{1}'",
                            -Saved.Median / Share, Command);
    }
}

Error WeightedJudge::judge(ArrayRef<Trial *> Trials, Care Effort) {
  std::vector<Trial *> Open = Trials;
  if (Error E = judgeOn(0, Open, Effort))
    return E;

  // One that cannot win is not worth the other launches' time.
  constexpr double Hopeless = 1.05;
  erase_if(Open, [&](Trial *Each) {
    const auto [Time, Noise] = Each->Launches[0];
    const bool IsOut =
        Each->Code.File == Original.Code.File || Each->isWithheld() ||
        (!MayBeSlower && Time > Hopeless * Original.Launches[0].Median);
    if (Effort != Care::Quick || !IsOut)
      return false;
    Each->Status = Outcome::Ok;
    Each->Cost = Time;
    Each->Noise = Noise;
    return true;
  });
  for (size_t I = 1; I < Launches.size() && !Open.empty(); ++I)
    if (Launches[I].Share || Effort == Care::Final)
      if (Error E = judgeOn(I, Open, Effort))
        return E;
  for (Trial *Each : Open)
    total(*Each, Effort);
  return Error::success();
}

} // namespace regopt::search
