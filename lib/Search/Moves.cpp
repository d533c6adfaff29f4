#include "Search/Moves.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regopt::search {

Candidates interleaved(ArrayRef<Candidates> Lists) {
  Candidates All;
  for (size_t Rank = 0, Before = ~0UL; All.size() != Before; ++Rank) {
    Before = All.size();
    for (const Candidates &List : Lists)
      if (Rank < List.size())
        All.push_back(List[Rank]);
  }
  return All;
}

Moves::Moves(const Subject &Kernel, const Binary &Original, bool IsMeasured)
    : In{Kernel, Original} {
  for (MoveMaker *Make :
       {makeBudgetMove, makeGridConstantMove, makeSpecializeMove,
        makeStorageMove, makeCutMove, makeUnrollMove, makeBlockMove,
        makeInlineMove, makeMixtureMove})
    if (std::unique_ptr<Move> Each = Make(In);
        IsMeasured || Each->isEstimated())
      All.push_back({std::move(Each)});
}

Candidates Moves::seeds() const {
  std::vector<Candidates> Ideas;
  Candidates Later;
  for (const Record &Each : All) {
    const Seeds Own = Each.Kind->seeds();
    append_range(Ideas, Own.Ideas);
    append_range(Later, Own.Later);
  }
  Candidates InOrder = {In.Budgets.start()};
  append_range(InOrder, interleaved(Ideas));
  append_range(InOrder, Later);
  return InOrder;
}

void Moves::startFrom(ArrayRef<const Trial *> Parents) {
  ParentCosts.clear();
  for (Record &Each : All)
    Each.Open.clear();
  for (const Trial *Parent : Parents) {
    ParentCosts.push_back(Parent->Cost);
    for (Record &Each : All)
      append_range(Each.Open.emplace_back(),
                   Each.Kind->neighbours(*Parent, Parents));
  }
}

/// The gain for each try so far, shared among those of this round. A move that
/// gains nothing fades, but never to nothing.
double Moves::Record::urgency() const {
  constexpr double Patience = 8;
  return (Kind->promise() + Reward) / (Patience + Tries) / (1 + Taken.size());
}

std::optional<Candidate>
Moves::next(size_t Parent, function_ref<bool(const Candidate &)> IsNew) {
  if (Parent >= ParentCosts.size())
    return std::nullopt;
  Record *Due = nullptr;
  for (Record &Each : All) {
    std::deque<Candidate> &Open = Each.Open[Parent];
    while (!Open.empty() && !IsNew(Open.front()))
      Open.pop_front();
    if (!Open.empty() && (!Due || Each.urgency() > Due->urgency()))
      Due = &Each;
  }
  if (!Due)
    return std::nullopt;
  Due->Taken.emplace_back(Due->Open[Parent].front(), ParentCosts[Parent]);
  Due->Open[Parent].pop_front();
  return Due->Taken.back().first;
}

void Moves::learn(function_ref<double(const Candidate &)> CostOf) {
  // Less may be noise, and more counts no more, so one hit does not take all.
  constexpr double Least = 0.01, Most = 0.06, FullReward = 2;
  for (Record &Each : All)
    for (const auto &[Plan, ParentCost] : std::exchange(Each.Taken, {})) {
      const double Gain = ParentCost / CostOf(Plan) - 1;
      ++Each.Tries;
      Each.Reward +=
          FullReward * std::clamp((Gain - Least) / (Most - Least), 0.0, 1.0);
    }
}

} // namespace regopt::search
