// What a kernel's launches need of its figures, and what directives took away.
#ifndef REGOPT_BUILD_LAUNCHNEEDS_H
#define REGOPT_BUILD_LAUNCHNEEDS_H

#include "Binary/KernelNames.h"
#include "Binary/PtxasLog.h"
#include "Model/Diagnostic.h"
#include "Target/Gpu.h"

namespace regopt {

/// Whether the functions below could object to the kernel, whatever its
/// figures.
bool mayOutgrowLaunch(const KernelSummary &K);

/// An error if `place(shared)` and `park` leave a launch no room.
void checkSharedMemory(const KernelSummary &K, const KernelName &Name,
                       const Gpu &Card, const KernelResources &Made,
                       Diagnostics &Diags);

/// How directives could break a launch that works without them.
struct Loss {
  std::string Change, Remedy;
  /// The cap that would mend it, or 0.
  unsigned Registers = 0;
};

/// False where the figures with directives are enough to rule one out.
bool mayHaveLoss(const KernelSummary &K, const Gpu &Card,
                 const KernelResources &Now);
std::optional<Loss> findLoss(const KernelSummary &K, const Gpu &Card,
                             const KernelResources &Old,
                             const KernelResources &Now);

/// "it would use 128 registers on sm_90 in place of 8, too many for ...".
std::string describeGrowth(const Gpu &Card, llvm::StringRef TargetName,
                           unsigned Now, unsigned Before);

} // namespace regopt

#endif
