// `setmaxnreg` moves registers between the warpgroups of a block, within the
// pool that the block was launched with. A cap shrinks that pool, and a warp
// that asks for more than is left waits for ever.
#ifndef REGOPT_PLAN_REGISTERPOOL_H
#define REGOPT_PLAN_REGISTERPOOL_H

#include "Model/Facts.h"

namespace regopt {

/// Refuses a cap from a directive unless it leaves the pool as the kernel's own
/// attributes have it, or serves the requests however the warps divide.
void checkRegisterPool(const KernelFacts &Kernel, const KernelSummary &Planned,
                       Diagnostics &Diags);

} // namespace regopt

#endif
