// What repeated timings say, in terms that a few outliers cannot move.
#ifndef REGOPT_SEARCH_STATISTICS_H
#define REGOPT_SEARCH_STATISTICS_H

#include <vector>

namespace regopt::search {

/// In milliseconds.
struct Timing {
  double Median = 0;
  /// The standard error of the median.
  double Noise = 0;
};

/// Samples is not empty.
Timing summarise(std::vector<double> Samples);

/// Whether New is faster by more than noise, and by enough to matter.
bool isClearlyFaster(const Timing &New, const Timing &Old);

} // namespace regopt::search

#endif
