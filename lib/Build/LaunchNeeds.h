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

/// An error if the shared memory that directives add leaves a launch no room.
void checkSharedMemory(const KernelSummary &K, const KernelName &Name,
                       const Gpu &Card, const KernelResources &Made,
                       Diagnostics &Diags);

/// How directives could break a launch that works without them.
struct Loss {
  std::string Change, Remedy;
  /// The cap that would mend it, or 0.
  unsigned Registers = 0;
  /// Every launch works on the build's own targets.
  bool IsPrecaution = false;
};

/// False where the figures with directives are enough to rule one out.
bool mayHaveLoss(const KernelSummary &K, const Gpu &Card,
                 const KernelResources &Now);
std::optional<Loss> findLoss(const KernelSummary &K, const Gpu &Card,
                             const KernelResources &Old,
                             const KernelResources &Now);

/// A block that has to fit as it did without directives.
struct BlockNeed {
  /// 0 where bounds, a cap or small launches see to that.
  unsigned Threads = MaxThreadsPerBlock;
  /// As in KernelSummary.
  unsigned LaterRegisters = 0;
};
BlockNeed blockNeedOf(const KernelSummary &K);
bool mayFailBlock(const Gpu &Card, unsigned Registers, BlockNeed Need);
/// Old and Now are the registers without directives and with them.
std::optional<Loss> lossOfBlock(BlockNeed Need, const Gpu &Card,
                                llvm::StringRef TargetName, unsigned Old,
                                unsigned Now);
/// By more than a count drifts with any small edit.
bool hasGrown(unsigned Old, unsigned Now);

} // namespace regopt

#endif
