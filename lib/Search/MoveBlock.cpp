// `launch threads`: the same threads in smaller blocks, which spread over more
// SMs, and fill each more closely.
#include "Search/Move.h"

using namespace llvm;

namespace regopt::search {
namespace {

class BlockMove : public Move {
public:
  using Move::Move;

  Seeds seeds() const override { return {{changesTo(In.Budgets.start())}}; }

  Candidates neighbours(const Trial &Parent,
                        ArrayRef<const Trial *>) const override {
    return changesTo(Parent.Plan);
  }

  bool isEstimated() const override { return false; }

private:
  Candidates changesTo(const Candidate &Plan) const {
    const Subject &Kernel = In.Kernel;
    const std::vector<SourcePos> &Launches = Kernel.Functions.front().Launches;
    Candidates All;
    if (Launches.empty() || Kernel.HasDerivedLaunch || Kernel.HasHiddenLaunch)
      return All;
    const unsigned Written = Kernel.Threads.value_or(0);
    for (unsigned Threads : {64, 128, 32, 256})
      if (Threads < Written && Written % Threads == 0)
        All.push_back(Plan.with(Pragma{.Kind = Pragma::Launch,
                                       .Where = Launches.front(),
                                       .Count = Threads}));
    return All;
  }
};

} // namespace

std::unique_ptr<Move> makeBlockMove(const MoveContext &In) {
  return std::make_unique<BlockMove>(In);
}

} // namespace regopt::search
