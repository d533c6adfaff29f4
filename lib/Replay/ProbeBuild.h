// Turns a kernel's PTX into a probe that the driver can load.
#ifndef REGOPT_REPLAY_PROBEBUILD_H
#define REGOPT_REPLAY_PROBEBUILD_H

#include "Support/Scratch.h"
#include "Toolchain/Job.h"

namespace regopt::replay {

/// Returns a cubin in Folder. Under -rdc, Ptx goes on with that of each file
/// that the job is linked with. The probe takes no more registers than the
/// kernel, so that it fits the same launch.
llvm::Expected<std::string>
assembleProbe(const Job &J, const CodeTarget &Target, llvm::StringRef Ptx,
              const std::string &Kernel, unsigned Registers,
              const ScratchDir &Folder);

} // namespace regopt::replay

#endif
