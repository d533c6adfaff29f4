#include "Plan/Merge.h"

#include "Model/Join.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regopt {

static void dropStayingVariables(MarkFacts &Mark) {
  erase_if(Mark.Variables, [&](const PlacementFacts &V) {
    const bool Stays = V.stays(Mark.Parsed.Place);
    if (Stays)
      Mark.Problems.warning(
          Mark.where(), "'" + V.Name + "' is not placed: " + V.WhyNotRelocated);
    return Stays;
  });
}

MergedFacts merge(ArrayRef<const Facts *> Parses) {
  MergedFacts Merged;
  std::map<SourcePos, std::vector<const MarkFacts *>> Instances;
  for (const Facts *Parse : Parses) {
    for (const Site &S : Parse->KernelSites)
      Merged.KernelSites.emplace(S.where(), S);
    for (const MarkFacts &Mark : Parse->Marks)
      Instances[Mark.where()].push_back(&Mark);
    for (const KernelFacts &Kernel : Parse->Kernels)
      Merged.Kernels[Kernel.Where].push_back(Kernel);
    append_range(Merged.Exports, Parse->Exports);
  }
  for (const auto &[Where, All] : Instances)
    dropStayingVariables(Merged.Marks[Where] = join(All));
  for (auto &[Where, All] : Merged.Kernels)
    if (any_of(All, [](const KernelFacts &K) { return !K.FromPattern; }))
      erase_if(All, [](const KernelFacts &K) { return K.FromPattern; });
  return Merged;
}

} // namespace regopt
