// The search behind `suggest` and `tune`. It goes in rounds: each compiles a
// batch of candidates, has them judged, and lets the best shape the next batch.
#ifndef REGOPT_SEARCH_SEARCH_H
#define REGOPT_SEARCH_SEARCH_H

#include "Search/DeadEnds.h"
#include "Search/Moves.h"
#include "Search/Suspects.h"
#include "Support/Deadline.h"

#include <deque>
#include <functional>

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
  /// The judge runs the candidates, so every move can be ranked.
  bool IsMeasured = false;
  /// One that it refuses may lead to others, but cannot win.
  std::function<bool(const Trial &)> MayWin = [](const Trial &) {
    return true;
  };
  /// Tried before any seed.
  std::vector<Candidate> Given;
  /// Called as each compile ends, by one thread at a time, with the speed of
  /// the best.
  std::function<void(unsigned Tried, double Speed)> OnProgress;
};

/// What a search leaves of its deadline to other work. The figures may change
/// while it runs.
class TimeShare {
public:
  virtual ~TimeShare() = default;
  /// The seconds to leave when it stops trying candidates.
  virtual double afterExploring() const { return 0; }
  /// The seconds to leave when its finalists are checked.
  virtual double afterConcluding() const { return 0; }
  /// Called between the two. Ctrl-C ends the first and no more, and any other
  /// signal is an error.
  virtual llvm::Error pause();
};

class Search {
public:
  /// Original is the kernel as written, compiled. The rest must outlive this.
  Search(const Subject &Kernel, Trial Original, Compiler &Builder,
         Judge &Referee, const Deadline &Time, TimeShare &Pace,
         SearchOptions Options);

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
  /// Until that share of the time for trying candidates is spent.
  double secondsLeft(double Share) const;
  llvm::Error explore();
  llvm::Error lookCloser();
  /// The best that may win, pruned, or null.
  llvm::Expected<Trial *> leader();
  /// It may become ineligible, if it is slow for the values that it is not
  /// specialized for.
  llvm::Error timeGeneralPath(Trial &Special);
  llvm::Expected<Trial *> conclude(Trial *Leader);
  /// They may become ineligible, or get other code and another cost.
  llvm::Error vet(llvm::ArrayRef<Trial *> Finalists);
  std::vector<Candidate> nextRound(bool IsFirst);
  /// What is tried in place of Plan, given the results so far.
  Candidate amended(const Candidate &Plan) const {
    return Lessons.avoided(Rounding.cleared(Plan));
  }
  /// Caps that are not tried yet: all, or those that may well be the best.
  std::deque<Candidate> openCaps(bool OnlyPromising);
  llvm::Expected<Trial *> prune(Trial *Winner);
  /// Compiles and judges those that are new, within Share of the time.
  llvm::Error tryAll(llvm::ArrayRef<Candidate> Plans, double Share);
  std::vector<std::optional<Trial>> compileAll(llvm::ArrayRef<Candidate> Plans,
                                               double Share);
  /// Ok, within the budget and not withheld.
  bool isEligible(const Trial &Each) const;
  /// Those that are eligible, the best first, and one for each cubin.
  std::vector<Trial *> ranking();
  llvm::Error judge(llvm::ArrayRef<Trial *> Batch, Care Effort);

  const Subject &Kernel;
  Compiler &Builder;
  Judge &Referee;
  const Deadline &Time;
  TimeShare &Pace;
  const double Begin = Time.elapsed();
  const SearchOptions Options;
  Moves Choices;

  std::deque<Trial> Trials;
  /// A refused pragma makes two plans one trial.
  std::vector<std::pair<Candidate, Trial *>> Tried;
  std::deque<Candidate> Seeds;
  /// As of the start of the round.
  Suspects Rounding;
  DeadEnds Lessons;
  unsigned SlowGeneralPaths = 0;
  bool CutShort = false, WasInterrupted = false;
};

} // namespace regopt::search

#endif
