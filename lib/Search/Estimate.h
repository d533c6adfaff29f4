// How long a build of a kernel might take, judged without running it.
#ifndef REGOPT_SEARCH_ESTIMATE_H
#define REGOPT_SEARCH_ESTIMATE_H

#include "Binary/MachineCode.h"
#include "Target/Occupancy.h"

namespace regopt::search {

/// A build of a kernel as it sits on an SM.
struct ResidentCode {
  std::vector<Instruction> Code;
  unsigned StackBytes = 0;
  /// Of one block, static and dynamic.
  unsigned SharedBytes = 0;
  Occupancy Fit;
};

/// The time of Build as a multiple of Original's, which does the same job.
double relativeTime(const ResidentCode &Build, const ResidentCode &Original,
                    const Gpu &Card);

} // namespace regopt::search

#endif
