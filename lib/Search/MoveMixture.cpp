// A result with one side of another good one in place of its own.
#include "Search/Move.h"

using namespace llvm;

namespace regopt::search {
namespace {

class MixtureMove : public Move {
public:
  using Move::Move;

  Candidates neighbours(const Trial &Parent,
                        ArrayRef<const Trial *> Best) const override {
    const Candidate &Own = Parent.Plan;
    Candidates All;
    for (const Trial *Other : Best) {
      auto Mix = [&](auto Side) {
        if (const std::vector<Pragma> Theirs = std::invoke(Side, Other->Plan);
            !Theirs.empty())
          All.push_back(Own.without(std::invoke(Side, Own)).with(Theirs));
      };
      for (auto Side :
           {&Candidate::boundaries, &Candidate::placements, &Candidate::parks})
        Mix(Side);
      for (auto Kind : {Pragma::Constant, Pragma::Unroll, Pragma::Launch,
                        Pragma::Inline, Pragma::GridConstant})
        Mix([&](const Candidate &Plan) { return Plan.ofKind(Kind); });
      All.push_back(Own.with(Other->Plan.Limit));
    }
    return All;
  }

  /// Each side has paid already.
  double promise() const override { return 2; }
};

} // namespace

std::unique_ptr<Move> makeMixtureMove(const MoveContext &In) {
  return std::make_unique<MixtureMove>(In);
}

} // namespace regopt::search
