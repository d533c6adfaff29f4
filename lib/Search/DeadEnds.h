// What a search has tried often enough to know that it leads nowhere.
#ifndef REGOPT_SEARCH_DEADENDS_H
#define REGOPT_SEARCH_DEADENDS_H

#include "Search/Trial.h"

#include <deque>

namespace regopt::search {

class DeadEnds {
public:
  using Circumstances = std::pair<bool, bool>;

  DeadEnds() = default;
  DeadEnds(const std::deque<Trial> &Trials, const Trial &Best);

  /// Without the unrollings that have changed no code, and with the budget of
  /// the best in place of a hopeless one. A cap alone stays as it is.
  Candidate avoided(const Candidate &Plan) const;

private:
  std::vector<std::pair<Pragma, Circumstances>> Idle;
  std::vector<Budget> Hopeless;
  Budget Proven;
};

} // namespace regopt::search

#endif
