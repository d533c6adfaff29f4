#include "Report/Changes.h"

#include "Report/Terminal.h"
#include "Report/Wording.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regopt {

bool Comparison::fails() const {
  return any_of(Changes, [](const Change &C) { return C.isRegression(); });
}

std::string Comparison::verdict() const {
  std::set<StringRef> Worse;
  size_t Objects = 0;
  for (const Change &Each : Changes) {
    Objects += Each.Kind == ChangeKind::LostRegopt;
    if (Each.isRegression() && Each.Kernel)
      Worse.insert(Each.Identity);
  }
  return formatv(
      "{} compared, {} worse{}.", counted(Compared, "kernel"), Worse.size(),
      Objects ? ", " + counted(Objects, "object") + " built without regopt"
              : "");
}

void printChanges(raw_ostream &OS, const Comparison &C, bool WithRegressions) {
  for (const Change &Each : C.Changes) {
    if (Each.Kind == ChangeKind::Improved)
      printWrapped(OS, "better:  ", Each.Message, Tone::Good);
    else if (Each.Kind == ChangeKind::Added)
      printWrapped(OS, "new:     ", Each.Message);
    else if (Each.Kind == ChangeKind::Removed)
      printWrapped(OS, "removed: ", Each.Message);
    else if (Each.Kind == ChangeKind::Toolkit)
      printWrapped(OS, "toolkit: ", Each.Message, Tone::Warn);
    else if (WithRegressions)
      printWrapped(OS, "worse:   ", Each.Message, Tone::Warn);
  }
}

} // namespace regopt
