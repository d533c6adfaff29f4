// `grid_constant`, for the parameters that nvcc may copy to the stack.
#include "Search/Move.h"

using namespace llvm;

namespace regopt::search {
namespace {

class GridConstantMove : public Move {
public:
  explicit GridConstantMove(const MoveContext &In) : Move(In) {
    const FunctionOutline &Kernel = In.Kernel.Functions.front();
    if (In.Original.StackBytes)
      for (const std::string &Name : Kernel.usableGridConstants())
        All.push_back(Pragma::gridConstant(Kernel, Name));
  }

  Seeds seeds() const override { return {{{In.Budgets.start().with(All)}}}; }

  Candidates neighbours(const Trial &Parent,
                        ArrayRef<const Trial *>) const override {
    return {Parent.Plan.with(All)};
  }

private:
  std::vector<Pragma> All;
};

} // namespace

std::unique_ptr<Move> makeGridConstantMove(const MoveContext &In) {
  return std::make_unique<GridConstantMove>(In);
}

} // namespace regopt::search
