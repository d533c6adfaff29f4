// Finds the directives that change a kernel's last bits. The source shows some
// places where a boundary would, but not those where the compiler shares or
// fuses products of its own accord. One such cut would spoil each plan it is
// in.
#ifndef REGOPT_SEARCH_SUSPECTS_H
#define REGOPT_SEARCH_SUSPECTS_H

#include "Search/Trial.h"

#include <deque>

namespace regopt::search {

class Suspects {
public:
  Suspects() = default;
  explicit Suspects(const std::deque<Trial> &Trials);

  /// Without the directives that are known to change the result.
  Candidate cleared(const Candidate &Plan) const;
  /// What may be left of the candidates that gave another result, the best by
  /// the estimate first: each without the guilty, or without half of those that
  /// are in doubt, and each with light cuts in their place.
  std::deque<Candidate> Repairs;

private:
  std::vector<Pragma> Guilty;
};

} // namespace regopt::search

#endif
