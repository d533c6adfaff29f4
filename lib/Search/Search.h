// The search behind `suggest` and `tune`. It goes in rounds: each compiles a
// batch of candidates, has them judged, and lets the best shape the next batch.
#ifndef REGOPT_SEARCH_SEARCH_H
#define REGOPT_SEARCH_SEARCH_H

#include "Search/Moves.h"
#include "Support/Deadline.h"

#include <deque>
#include <functional>
#include <set>

namespace regopt::search {

struct SearchOptions {
  /// How many candidates are compiled at once. It changes no result.
  unsigned Jobs = 1;
  unsigned RoundSize = 8;
  /// Pruning comes on top of these.
  unsigned MaxTrials = 32;
  /// It ends after this many rounds in a row that gain less than Margin.
  unsigned Patience = 2;
  /// A directive must lower the cost by this share to stay.
  double Margin = 0.01;
  /// At most this many ways to shorten the winner are tried in one round.
  unsigned PruneWidth = 8;
  /// Tries every cap by itself, for the winner to be compared with.
  bool TryAllCaps = false;
  /// One that it refuses may lead to others, but cannot win.
  std::function<bool(const Trial &)> MayWin = [](const Trial &) {
    return true;
  };
  /// Tried before any seed.
  std::vector<Candidate> Given;
  /// Called as each compile ends, by one thread at a time. Best may be null.
  std::function<void(unsigned Tried, const Trial *Best)> OnProgress;
};

class Search {
public:
  /// Original is the kernel as written, compiled. The rest must outlive this.
  Search(const Subject &Kernel, Trial Original, Compiler &Builder,
         Judge &Referee, const Deadline &Time, SearchOptions Options);

  /// The best result within the budget, pruned: the original when nothing is
  /// better, and null when nothing fits.
  llvm::Expected<Trial *> run();

  Trial &original() { return Trials.front(); }
  std::deque<Trial> &trials() { return Trials; }
  Trial *find(const Candidate &Plan) const;
  /// The best that is a cap and nothing else, or null.
  Trial *bestCap(bool SpillShared);
  bool fitsBudget(const Trial &Each) const;
  /// The time ran out, or the user interrupted.
  bool wasCutShort() const { return CutShort; }

private:
  llvm::Error explore();
  std::vector<Candidate> nextRound(bool IsFirst);
  /// Caps that are not tried yet: all, or those that may well be the best.
  std::deque<Candidate> openCaps(bool OnlyPromising);
  llvm::Expected<Trial *> prune(Trial *Winner);
  /// Compiles and judges those that are new, within Share of the time.
  llvm::Error tryAll(llvm::ArrayRef<Candidate> Plans, double Share);
  std::vector<std::optional<Trial>> compileAll(llvm::ArrayRef<Candidate> Plans,
                                               double Share);
  /// Ok, within the budget and not withheld.
  bool isEligible(const Trial &Each) const;
  /// Whether it is still eligible once they are checked.
  bool suitsOtherFiles(Trial &Finalist);
  /// Those that are eligible, the best first, and one for each cubin.
  std::vector<Trial *> ranking();
  llvm::Error judge(llvm::ArrayRef<Trial *> Batch, Care Effort);

  const Subject &Kernel;
  Compiler &Builder;
  Judge &Referee;
  const Deadline &Time;
  const SearchOptions Options;
  const Moves Choices;

  std::deque<Trial> Trials;
  /// A refused pragma makes two plans one trial.
  std::vector<std::pair<Candidate, Trial *>> Tried;
  std::deque<Candidate> Seeds;
  /// Those that were held against other files.
  std::set<const Trial *> Checked;
  bool CutShort = false;
};

} // namespace regopt::search

#endif
