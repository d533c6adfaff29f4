#include "Search/Measurer.h"

#include "Search/Statistics.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace llvm;

namespace regopt::search {

/// A few reruns see only part of the spread that atomics give.
constexpr double VariationHeadroom = 10;
/// More than this is no matter of rounding: the order of items varies.
constexpr double LargestRounding = 1e-3;

Error Measurer::learnVariation(unsigned Reruns) {
  while (Reruns--) {
    Expected<Run> Result = Launch.check(nullptr);
    if (!Result)
      return Result.takeError();
    if (Result->Status == Outcome::Built)
      return Error::success();
    if (Result->Status != Outcome::Ok)
      return createStringError("the program's own kernel fails when its launch "
                               "is repeated: " +
                               Result->Reason);
    if (!std::exchange(KnowsVariation, true))
      Variation.clear();
    for (const BufferDifference &Each : Result->Differences)
      Variation[Each.Buffer] = std::max(Variation[Each.Buffer], Each.Error);
  }
  return Error::success();
}

std::optional<std::string> Measurer::variationWarning() const {
  if (Variation.empty())
    return std::nullopt;
  const double Worst = *max_element(make_second_range(Variation));
  const std::string Start =
      "the kernel differs from its own rerun, as with atomics or a race; ";
  if (Worst > LargestRounding)
    return Start + "memory that varies by more than rounding was not compared";
  return Start +
         formatv("memory that varies was compared within {0:E1}",
                 std::max(Worst * VariationHeadroom, Tolerance.value_or(0)))
             .str();
}

std::string Measurer::objection(ArrayRef<BufferDifference> Differences) const {
  uint64_t Bytes = 0;
  double Worst = 0;
  for (const BufferDifference &Each : Differences) {
    if (Tolerance && Each.Error <= *Tolerance)
      continue;
    if (auto Own = Variation.find(Each.Buffer);
        Own != Variation.end() &&
        (Own->second > LargestRounding ||
         Each.Error <= Own->second * VariationHeadroom))
      continue;
    Bytes += Each.Bytes;
    Worst = std::max(Worst, Each.Error);
  }
  if (!Bytes)
    return "";
  std::string Text =
      std::to_string(Bytes) + (Bytes == 1 ? " byte differs" : " bytes differ");
  if (std::isfinite(Worst))
    Text += formatv(", by a relative error of up to {0:E1}", Worst);
  return Text;
}

void Measurer::record(Trial &Each, const Run &Result) {
  Each.Status = Result.Status;
  Each.Reason = Result.Reason;
  // The program starts again, and may lay out its buffers in another order.
  if (Result.Status == Outcome::Faulted || Result.Status == Outcome::Hung)
    KnowsVariation = false;
}

Error Measurer::verify(Trial &Each) {
  if (!KnowsVariation)
    if (Error E = learnVariation(3))
      return E;
  Expected<Run> Result = Launch.check(&Each.Code);
  if (!Result)
    return Result.takeError();
  // The first reruns may have agreed by chance.
  if (!objection(Result->Differences).empty())
    if (Error E = learnVariation(1))
      return E;
  if (std::string Why = objection(Result->Differences); !Why.empty())
    *Result = {Outcome::Differs, Why};
  record(Each, *Result);
  return Error::success();
}

/// Whether the original has been timed often enough. A slow kernel gets fewer
/// turns, since its times scatter less.
static bool isEnough(ArrayRef<double> Samples, Care Effort) {
  const bool IsQuick = Effort == Care::Quick;
  const size_t Fewest = 3, Usual = IsQuick ? 3 : 9, Most = IsQuick ? 11 : 51;
  const double Milliseconds = sum_of(Samples), Wanted = IsQuick ? 10 : 50;
  return Samples.size() >= Most ||
         (Samples.size() >= Usual && Milliseconds >= Wanted) ||
         (Samples.size() >= Fewest && Milliseconds >= 20 * Wanted);
}

/// Times them in turns, so that a drift of the clocks touches all alike. False
/// when the user interrupts.
Expected<bool> Measurer::takeTurns(MutableArrayRef<Lane> Lanes, Care Effort) {
  constexpr double HopelessRatio = 1.25;
  Lane &Pacer = Lanes.front();
  double Fastest = HUGE_VAL;
  // Turn 0 warms up. For a quick look, the check has done that.
  for (size_t Turn = Effort == Care::Quick;
       Pacer.Runner->isOk() && !isEnough(Pacer.Samples, Effort); ++Turn)
    for (size_t I = 0; I < Lanes.size(); ++I) {
      Lane &Each = Lanes[(I + Turn) % Lanes.size()];
      const bool IsHopeless =
          Effort == Care::Quick && &Each != &Pacer &&
          Each.Samples.size() >= 2 &&
          *min_element(Each.Samples) > Fastest * HopelessRatio;
      if (!Each.Runner->isOk() || IsHopeless)
        continue;
      Expected<Run> Result = Launch.time(Each.Runner->Code);
      if (!Result)
        return Result.takeError();
      if (Result->Status == Outcome::Built)
        return false;
      record(*Each.Runner, *Result);
      if (Turn > 0)
        Each.Samples.push_back(Result->Milliseconds);
      if (Each.Runner->isOk() && &Each != &Pacer)
        Fastest = std::min(Fastest, Result->Milliseconds);
    }
  return true;
}

/// The original runs along, and ties this batch to the others.
Error Measurer::race(ArrayRef<Trial *> Trials, Care Effort) {
  Trial Pacer{{}, Original, Outcome::Ok};
  std::vector<Lane> Lanes = {{&Pacer}};
  for (Trial *Each : Trials)
    if (Each->isOk() && Each->Code.CodeHash != Original.CodeHash)
      Lanes.push_back({Each});
  Expected<bool> IsComplete = takeTurns(Lanes, Effort);
  if (!IsComplete)
    return IsComplete.takeError();
  if (!Pacer.isOk())
    return createStringError("the kernel as written fails when it is timed: " +
                             Pacer.Reason);
  if (!*IsComplete) {
    for (Trial *Each : Trials)
      if (Each->isOk() && Each->Cost == 0)
        Each->Status = Outcome::Built;
    return Error::success();
  }

  const double Pace = summarise(Lanes[0].Samples).Median;
  if (Reference == 0 || Effort == Care::Final)
    Reference = Pace;
  const double Scale = Pace > 0 ? Reference / Pace : 1;
  for (Trial *Each : Trials) {
    if (!Each->isOk())
      continue;
    auto Own = find_if(Lanes, [&](Lane &L) { return L.Runner == Each; });
    Timing Result = summarise((Own == Lanes.end() ? Lanes[0] : *Own).Samples);
    Each->Cost = Result.Median * Scale;
    Each->Noise = Result.Noise * Scale;
  }
  return Error::success();
}

Error Measurer::judge(ArrayRef<Trial *> Trials, Care Effort) {
  Launch.reserve();
  scope_exit Release([&] { Launch.release(); });
  for (Trial *Each : Trials) {
    const Outcome Before = Each->Status;
    if (Error E = verify(*Each))
      return E;
    if (Each->Status == Outcome::Built)
      Each->Status = Before;
    if (Each->Code.File == Original.File && Each->Status > Outcome::Ok)
      return createStringError(
          "the kernel as compiled from this source does not do what the "
          "program's does (" +
          Each->Reason +
          "); build the program from this source, with these flags");
  }
  // The first figure is the one that all others are scaled to.
  return race(Trials, Reference == 0 ? Care::Close : Effort);
}

} // namespace regopt::search
