// Which of the source's variables lie in each slot of a kernel's stack.
#ifndef REGOPT_EXPLAIN_TENANTS_H
#define REGOPT_EXPLAIN_TENANTS_H

#include "Explain/Findings.h"

namespace regopt {

struct StackSlot {
  const FrameSlot *Slot;
  /// The function whose frame has it.
  std::string Symbol;
  /// What it adds to the kernel's stack. Functions that never run at the same
  /// time share their bytes, and only the largest counts.
  unsigned StackBytes = 0;
  /// The one that gives it its size comes first. Empty when none is known.
  std::vector<const OutlineVariable *> Tenants;
};

/// The slots of the kernel and of what it calls, less those that ptxas has
/// moved to registers.
std::vector<StackSlot> findTenants(const Evidence &Facts);

/// Whether one of the lines names the variable, or indexes it.
bool isUseOf(const OutlineVariable &V, const LineChain &Lines);

} // namespace regopt

#endif
