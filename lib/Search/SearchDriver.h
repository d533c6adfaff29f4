// The two uses of the search, from start to verdict.
#ifndef REGOPT_SEARCH_SEARCHDRIVER_H
#define REGOPT_SEARCH_SEARCHDRIVER_H

#include "Search/Search.h"

namespace regopt::search {

/// A build that is timed for comparison, and cannot win.
struct Rival {
  std::string Label;
  Trial Entry;
};

struct Verdict {
  Trial Original;
  /// The original when nothing is better; none when nothing meets the budget.
  std::optional<Trial> Winner;
  /// The best caps with no other directive.
  std::optional<Trial> LocalCap, SharedCap;
  /// What `suggest` picks, when `tune` was asked to time that too.
  std::optional<Trial> Suggested;
  std::vector<Rival> Rivals;
  /// Every one that was tried, the original first.
  std::vector<Trial> Candidates;
  bool WasCutShort = false;

  bool changesSource() const { return Winner && Winner->Plan.size(); }
  const std::optional<Trial> &bestCap() const;
};

struct SearchDriver {
  const Subject &Kernel;
  /// Compiled, and not judged.
  Trial Original;
  Compiler &Builder;
  unsigned Jobs = 1;
  std::function<void(unsigned Tried, double Speed)> OnProgress;
  /// Null when nothing else needs time.
  TimeShare *Pace = nullptr;

  /// Judges by the estimate. A kernel that is within the budget is left alone
  /// when in doubt.
  llvm::Expected<Verdict> suggest(const Deadline &Time) const;

  /// Judges by Referee, and ends with one more measurement of all that the
  /// verdict names. Starts from Suggestion's candidates, if there is one.
  llvm::Expected<Verdict> tune(Judge &Referee, const Deadline &Time,
                               std::vector<Rival> Rivals = {},
                               const Verdict *Suggestion = nullptr) const;
};

} // namespace regopt::search

#endif
