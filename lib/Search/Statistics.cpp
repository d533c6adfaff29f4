#include "Search/Statistics.h"

#include <algorithm>
#include <cmath>

namespace regopt::search {

static double median(std::vector<double> &Values) {
  std::ranges::sort(Values);
  return (Values[(Values.size() - 1) / 2] + Values[Values.size() / 2]) / 2;
}

Timing summarise(std::vector<double> Samples) {
  // For normal noise: the standard deviation over the median deviation, and the
  // standard error of a median over that of a mean.
  constexpr double Spread = 1.4826, Inefficiency = 1.2533;
  const double Middle = median(Samples);
  for (double &Each : Samples)
    Each = std::abs(Each - Middle);
  return {Middle,
          Spread * Inefficiency * median(Samples) / std::sqrt(Samples.size())};
}

bool isClearlyFaster(const Timing &New, const Timing &Old) {
  // CUDA promises events no finer than half a microsecond.
  constexpr double Resolution = 0.0005, SmallestGain = 0.01, Sigmas = 3;
  return Old.Median - New.Median >
         std::max({Sigmas * std::hypot(New.Noise, Old.Noise),
                   SmallestGain * Old.Median, Resolution});
}

} // namespace regopt::search
