#include "Replay/Comparer.h"

#include <algorithm>
#include <charconv>
#include <utility>

namespace regopt::replay {

/// A few reruns see only part of the spread that atomics give.
constexpr double NoiseHeadroom = 10;
/// More than this is no matter of rounding, unless the user says so.
constexpr double LargestRounding = 1e-3;

static std::string twoDigits(double Value) {
  char Text[32];
  return {Text, std::to_chars(Text, std::end(Text), Value,
                              std::chars_format::scientific, 1)
                    .ptr};
}

std::vector<double>
Comparer::forgiveNumbers(const std::vector<double> &Allowed) {
  std::vector<double> Worst(Sites);
  for (const Window &Each : Windows)
    std::ranges::transform(Worst, Memory.forgiveNumbers(Each, Allowed),
                           Worst.begin(), std::ranges::max);
  return Worst;
}

/// What still differs, or nothing.
std::string Comparer::describeRest(const std::vector<double> &Errors,
                                   const std::vector<double> &Allowed) {
  const uint64_t Bytes = Memory.differingBytes();
  if (!Bytes)
    return "";
  double Worst = 0;
  for (size_t Site = 0; Site < Sites; ++Site)
    if (Errors[Site] > Allowed[Site])
      Worst = std::max(Worst, Errors[Site]);
  const std::string Text =
      std::to_string(Bytes) + (Bytes == 1 ? " byte differs" : " bytes differ");
  if (Worst == 0)
    return Text + ", not known to be floating-point";
  if (std::isinf(Worst))
    return Text + ", with a NaN or an infinity";
  return Text + ", by a relative error of up to " + twoDigits(Worst);
}

void Comparer::learnQueue(size_t Id) {
  KnownQueue &Known = Queues[Id];
  while (Known.Reading < Readings) {
    const Tally Sum = Memory.tallyQueue(Id);
    if (!Sum.Moved)
      return;
    Lessons += !std::exchange(Known.Varies, true) || Sum.Imbalance;
    if (!Sum.Imbalance)
      return Memory.forgiveQueue(Id);
    if (++Known.Reading < Readings)
      Memory.keepQueue(Id, readQueue(Known.Stores, Known.Reading, Windows));
  }
}

std::string Comparer::learn(double Tolerance) {
  for (Queue &Each : findQueues(std::exchange(Log, {}))) {
    Memory.keepQueue(Queues.size(), readQueue(Each, 0, Windows));
    Queues.push_back({std::move(Each)});
  }
  // Queues go first, so that items of nearly one value are not taken for noise.
  for (size_t Id = 0; Id < Queues.size(); ++Id)
    learnQueue(Id);

  const std::vector Allowed(Sites, std::max(LargestRounding, Tolerance));
  const std::vector<double> Errors = forgiveNumbers(Allowed);
  if (std::string Rest = describeRest(Errors, Allowed); !Rest.empty())
    return Rest;
  for (size_t Site = 0; Site < Sites; ++Site)
    if (Errors[Site] > Noise[Site]) {
      Noise[Site] = Errors[Site];
      ++Lessons;
    }
  return "";
}

/// Noise that only the user's tolerance admits gets no headroom beyond that.
static double allowanceFor(double Noise) {
  return std::max(Noise, NoiseHeadroom * std::min(Noise, LargestRounding));
}

std::string Comparer::objection(double Tolerance) {
  for (size_t Id = 0; Id < Queues.size(); ++Id) {
    if (!Queues[Id].isUnordered())
      continue;
    if (Memory.tallyQueue(Id).Imbalance)
      return "a queue holds other items";
    Memory.forgiveQueue(Id);
  }
  std::vector<double> Allowed;
  for (const double Own : Noise)
    Allowed.push_back(std::max(Tolerance, allowanceFor(Own)));
  return describeRest(forgiveNumbers(Allowed), Allowed);
}

std::string Comparer::allowances() const {
  const size_t Count = std::ranges::count_if(Queues, &KnownQueue::isUnordered);
  std::string Text;
  if (Count)
    Text =
        (Count == 1 ? "a queue was" : std::to_string(Count) + " queues were") +
        " compared in any order";
  if (const double Worst = std::ranges::max(Noise); Worst > 0)
    Text += (Count ? ", and " : "") +
            ("floating-point values that vary were compared within " +
             twoDigits(allowanceFor(Worst)));
  return Text;
}

} // namespace regopt::replay
