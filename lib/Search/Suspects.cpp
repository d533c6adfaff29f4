#include "Search/Suspects.h"

#include "Search/Cuts.h"
#include "Search/Ordering.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regopt::search {

/// Whether Strong hides from the compiler all that Weak does.
static bool covers(const Pragma &Strong, const Pragma &Weak) {
  if (Strong.Kind != Pragma::Cut || Weak.Kind != Pragma::Cut)
    return Strong == Weak;
  // All but the empty list hold integers alone.
  return Strong.Where == Weak.Where && Strong.Edge <= Weak.Edge &&
         (Strong.Values.empty() || !Weak.Values.empty());
}

Suspects::Suspects(const std::deque<Trial> &Trials) {
  std::vector<Pragma> Innocent;
  for (const Trial &Each : Trials)
    if (Each.isOk() || Each.Status == Outcome::SlowsInput)
      for (const Pragma &Used : Each.Plan.pragmas())
        if (!is_contained(Innocent, Used))
          Innocent.push_back(Used);

  std::vector<std::pair<const Trial *, std::vector<Pragma>>> Cases;
  for (const Trial &Each : Trials) {
    if (Each.Status != Outcome::Differs || Each.Code.OtherLaunch)
      continue;
    std::vector<Pragma> Doubtful = Each.Plan.pragmas();
    erase_if(Doubtful, [&](const Pragma &Used) {
      return any_of(Innocent,
                    [&](const Pragma &Ok) { return covers(Ok, Used); });
    });
    if (Doubtful.size() == 1)
      Guilty.push_back(Doubtful.front());
    Cases.emplace_back(&Each, std::move(Doubtful));
  }

  sortBy(Cases, [](const auto &Each) { return Each.first->Code.Estimate; });
  for (const auto &[Each, Doubtful] : Cases) {
    const Candidate &Plan = Each->Plan;
    if (const Candidate Rest = cleared(Plan); Rest != Plan) {
      Repairs.push_back(Rest);
    } else if (const size_t Half = Doubtful.size() / 2) {
      Repairs.push_back(Plan.without(ArrayRef(Doubtful).take_front(Half)));
      Repairs.push_back(Plan.without(ArrayRef(Doubtful).drop_front(Half)));
    }
    // These hide no floating-point value.
    if (const CutPlan Lighter = styled(Doubtful, {Boundary::Light});
        Lighter != Doubtful)
      Repairs.push_back(Plan.with(Lighter));
  }
}

Candidate Suspects::cleared(const Candidate &Plan) const {
  std::vector<Pragma> Unwanted = Plan.pragmas();
  erase_if(Unwanted, [&](const Pragma &Used) {
    return none_of(Guilty,
                   [&](const Pragma &Bad) { return covers(Used, Bad); });
  });
  return Plan.without(Unwanted);
}

} // namespace regopt::search
