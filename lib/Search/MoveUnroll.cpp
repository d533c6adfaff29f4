// `unroll`. It trades registers against latency in both directions, so it goes
// with a change of the budget.
#include "Search/Move.h"
#include "Search/Ordering.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regopt::search {
namespace {

/// For a loop whose bound is not known.
constexpr unsigned UsualTrips = 32;
/// nvcc unrolls by itself what comes to less work, and more takes too long to
/// compile.
constexpr double LeastWork = 150, MostWork = 6000;

struct Loop {
  const OutlineLoop *Written;
  /// How often its body runs for each call of its function, at a guess.
  double Runs = 1;
  /// The work of its body, with the short loops in it unrolled.
  double Work = 0;
  /// Itself, and those in it that have constant bounds.
  std::vector<Pragma> Nest;
  bool IsInnermost = true;

  Pragma by(unsigned Count) const {
    return {.Kind = Pragma::Unroll, .Where = Written->Where, .Count = Count};
  }
};

std::vector<Loop> loopsOf(const FunctionOutline &Function) {
  std::vector<Loop> All;
  for (const OutlineLoop &Each : Function.Loops) {
    Loop &Own = All.emplace_back(Loop{&Each, 0, double(Each.Work)});
    Own.Runs = (Each.Parent ? All[*Each.Parent].Runs : 1) *
               Each.Trips.value_or(UsualTrips);
    Own.Nest = {Own.by(0)};
  }
  for (const Loop &Inner : reverse(All))
    if (const std::optional<unsigned> Parent = Inner.Written->Parent) {
      Loop &Outer = All[*Parent];
      Outer.IsInnermost &= Inner.Written->IndexesArray;
      if (const unsigned Trips = Inner.Written->Trips.value_or(~0U);
          Trips <= UsualTrips) {
        Outer.Work += Inner.Work * Trips - Inner.Written->Work;
        append_range(Outer.Nest, Inner.Nest);
      }
    }
  return All;
}

class UnrollMove : public Move {
public:
  explicit UnrollMove(const MoveContext &In) : Move(In) {
    constexpr size_t MostLoops = 8;
    for (const FunctionOutline &Function : In.Kernel.Functions)
      for (const Loop &Each : loopsOf(Function))
        if (!countsFor(Each, false).empty() &&
            none_of(Loops,
                    [&](const Loop &Old) { return Old.by(0) == Each.by(0); }))
          Loops.push_back(Each);
    // Unrolling gains the most where the body holds no loop that stays.
    sortByFalling(Loops, [](const Loop &Each) {
      return Each.Runs * Each.Work / (Each.IsInnermost ? 1 : 4);
    });
    Loops.resize(std::min(Loops.size(), MostLoops));
  }

  Seeds seeds() const override {
    Candidates All = changesTo({In.Budgets.start(), In.Original});
    All.resize(std::min<size_t>(All.size(), 12));
    return {{All}};
  }

  Candidates neighbours(const Trial &Parent,
                        ArrayRef<const Trial *>) const override {
    return changesTo(Parent);
  }

  double promise() const override { return 2; }
  bool isEstimated() const override { return false; }

private:
  /// The likeliest first; 0 unrolls it in full.
  std::vector<unsigned> countsFor(const Loop &Each, bool HasConstants) const {
    const std::optional<unsigned> Trips = Each.Written->Trips;
    std::vector<unsigned> Counts;
    if (Trips
            ? Each.Work * *Trips <= MostWork &&
                  (Each.Written->IndexesArray ? In.Original.StackBytes > 0
                                              : Each.Work * *Trips >= LeastWork)
            : HasConstants)
      Counts.push_back(0);
    // Rolled, it would put its array in local memory.
    if (Trips && Each.Written->IndexesArray)
      return Counts;
    // nvcc makes four copies of a small body by itself.
    for (unsigned Count : Each.Work < 24 ? std::array{8U, 16U, 2U, 1U, 4U}
                                         : std::array{2U, 4U, 1U, 8U, 16U})
      if (Count < Trips.value_or(~0U) &&
          (Count == 1 || Each.Work * Count <= MostWork))
        Counts.push_back(Count);
    return Counts;
  }

  Candidates changesTo(const Trial &Parent) const {
    const Candidate &Plan = Parent.Plan;
    const bool HasConstants = !Plan.ofKind(Pragma::Constant).empty();
    // More copies may need more registers, or be best held to the same.
    std::vector<Budget> Limits;
    for (const BudgetSteps::Step &Each : In.Budgets.steps())
      if (Each.Registers >= Parent.Code.Registers)
        Limits = {In.Budgets.steps().front().Limit, Each.Limit};

    std::vector<Candidates> Lists;
    Candidates Together(2, Plan);
    for (const Loop &Each : Loops) {
      const std::vector<unsigned> Counts = countsFor(Each, HasConstants);
      Candidates &Own = Lists.emplace_back();
      for (unsigned Count : Counts)
        Own.push_back(Plan.with(Each.by(Count)));
      for (const Budget &Limit : Limits)
        Own.insert(Own.begin() + std::min<size_t>(Own.size(), 2),
                   Own.front().with(Limit));
      if (!Counts.front() && Each.Nest.size() > 1)
        Own.insert(Own.begin() + 1, Plan.with(Each.Nest));
      if (Each.IsInnermost)
        Together[0] = Together[0].with(Each.by(Counts.front()));
      if (is_contained(Counts, 1U))
        Together[1] = Together[1].with(Each.by(1));
    }
    // The two hottest loops each get as many tries as all the others.
    if (Lists.size() > 2) {
      const Candidates Rest = interleaved(ArrayRef(Lists).drop_front(2));
      Lists.resize(2);
      Lists.push_back(Rest);
    }
    Lists.push_back(Together);
    for (const Pragma &Each : Plan.ofKind(Pragma::Unroll))
      Lists.back().push_back(Plan.without(Each));
    return interleaved(Lists);
  }

  std::vector<Loop> Loops;
};

} // namespace

std::unique_ptr<Move> makeUnrollMove(const MoveContext &In) {
  return std::make_unique<UnrollMove>(In);
}

} // namespace regopt::search
