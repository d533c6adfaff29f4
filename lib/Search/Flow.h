// How often each instruction of a kernel runs, as far as its code tells.
#ifndef REGOPT_SEARCH_FLOW_H
#define REGOPT_SEARCH_FLOW_H

#include "Binary/MachineCode.h"
#include "llvm/ADT/ArrayRef.h"

namespace regopt::search {

/// For a loop that does not count to a constant.
constexpr double AssumedTrips = 16;

struct Flow {
  /// For each instruction, in one thread.
  std::vector<double> Counts;
  /// Some loop was given AssumedTrips.
  bool IsGuessed = false;
};

Flow followFlow(llvm::ArrayRef<Instruction> Code);

/// Drops the branches over the calls of Entry. The one that guards the call of
/// a region is never taken, but looks like that over a slow path.
void alwaysCall(llvm::MutableArrayRef<Instruction> Code, size_t Entry);

} // namespace regopt::search

#endif
