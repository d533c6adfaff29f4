// `inline`, on the functions that the kernel reaches.
#include "Search/Move.h"
#include "Search/Ordering.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regopt::search {
namespace {

unsigned workOf(const FunctionOutline &Function) {
  unsigned Work = 0;
  for (const OutlineGap &Gap : Function.Gaps)
    if (Gap.Block == Function.Gaps.front().Block)
      Work += Gap.Operations + 2 * Gap.Loads;
  return Work;
}

class InlineMove : public Move {
public:
  explicit InlineMove(const MoveContext &In) : Move(In) {
    // nvcc inlines what is smaller by itself, and a call costs more than it.
    constexpr unsigned LeastWork = 60, MostEach = 3;
    std::vector<const FunctionOutline *> Functions;
    for (const FunctionOutline &Each : drop_begin(In.Kernel.Functions))
      if (Each.InlineDirectiveAt.isValid() &&
          (Each.IsNoinline || workOf(Each) >= LeastWork))
        Functions.push_back(&Each);
    sortByFalling(Functions, [](auto *Each) { return workOf(*Each); });

    std::vector<Pragma> Always, Never;
    for (const FunctionOutline *Each : Functions) {
      Pragma Own{.Kind = Pragma::Inline,
                 .Where = Each->InlineDirectiveAt,
                 .Names = {StringRef(Each->Name).split('<').first.str()}};
      // All instantiations share a declaration.
      if (In.Original.HasCalls && Each->MayInline && Each->When == "")
        Always.push_back(Own);
      if (is_contained(Always, Own) && Each->IsNoinline &&
          Changes.size() < MostEach)
        Changes.push_back({Own});
      Own.How = Inlining::Never;
      if (Each->MayOutline && !In.Kernel.Codegen.Relocatable &&
          Never.size() < MostEach)
        Never.push_back(Own);
    }
    if (!Always.empty())
      Changes.insert(Changes.begin(), Always);
    for (const Pragma &Each : Never)
      Changes.push_back({Each});
  }

  Seeds seeds() const override { return {{changesTo(In.Budgets.start())}}; }

  Candidates neighbours(const Trial &Parent,
                        ArrayRef<const Trial *>) const override {
    return changesTo(Parent.Plan);
  }

  double promise() const override { return 0.5; }
  bool isEstimated() const override { return false; }

private:
  Candidates changesTo(const Candidate &Plan) const {
    Candidates All;
    for (const std::vector<Pragma> &Each : Changes)
      All.push_back(Plan.with(Each));
    return All;
  }

  std::vector<std::vector<Pragma>> Changes;
};

} // namespace

std::unique_ptr<Move> makeInlineMove(const MoveContext &In) {
  return std::make_unique<InlineMove>(In);
}

} // namespace regopt::search
