// Shows a compiler the rewritten text under the user's own file names.
#ifndef REGOPT_TOOLCHAIN_OVERLAY_H
#define REGOPT_TOOLCHAIN_OVERLAY_H

#include "Model/Rewrite.h"
#include "Toolchain/Job.h"

namespace regopt {

class ScratchDir;

/// Runs Spec, which compiles Jobs, so that each preprocessor that it starts
/// reads Files in place of what is on disk. A compile that does not see them
/// fails, because it includes a guard that is an `#error` on disk. The guard's
/// name goes into depfiles and the keys of caches, so a compile for a build
/// gives the installed one. Without that, one is made in Scratch.
llvm::Expected<ProcessResult> runWithOverlay(ProcessSpec Spec,
                                             const FileContents &Files,
                                             llvm::ArrayRef<Job> Jobs,
                                             const ScratchDir &Scratch,
                                             std::string Guard = "");

/// Has the loader put the library into all that Spec starts.
llvm::Error preloadInto(ProcessSpec &Spec, const ScratchDir &Scratch);

/// Whether another regopt started this process with runWithOverlay.
bool isUnderOverlay();

/// A digest of the texts alone, for a compiler cache to key on.
std::string digestOf(const FileContents &Files);

} // namespace regopt

#endif
