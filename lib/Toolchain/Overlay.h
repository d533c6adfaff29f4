// Shows a compiler the rewritten text under the user's own file names.
#ifndef REGOPT_TOOLCHAIN_OVERLAY_H
#define REGOPT_TOOLCHAIN_OVERLAY_H

#include "Model/Rewrite.h"
#include "Support/Process.h"
#include "Toolchain/NvccCommand.h"

namespace regopt {

class ScratchDir;

/// Runs Spec so that each preprocessor that it starts reads Files in place of
/// what is on disk. It is an error if the run succeeds and Reader, which is
/// Job::sourceReader, cannot have seen them. With MayBeCached that is ruled out
/// beforehand, so that no cache is left holding a wrong object.
llvm::Expected<ProcessResult>
runWithOverlay(ProcessSpec Spec, const FileContents &Files, const Words &Reader,
               const ScratchDir &Scratch, bool MayBeCached = false);

/// Whether another regopt started this process with runWithOverlay.
bool isUnderOverlay();

/// A digest of the texts alone, for a compiler cache to key on.
std::string digestOf(const FileContents &Files);

} // namespace regopt

#endif
