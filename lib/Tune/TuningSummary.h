// What tuning came to, as people and programs read it.
#ifndef REGOPT_TUNE_TUNINGSUMMARY_H
#define REGOPT_TUNE_TUNINGSUMMARY_H

#include "Tune/Tuning.h"

namespace regopt::tune {

struct TuningSummary {
  const Tuning &Done;
  /// The user named the one kernel, which has a verdict.
  bool IsOneKernel = false;
  std::string Patch;
  double Seconds = 0;

  void printText(llvm::raw_ostream &OS) const;
  void printJson(llvm::raw_ostream &OS) const;
};

} // namespace regopt::tune

#endif
