// Compiles one job's device code for one GPU, to look at or to run.
#ifndef REGOPT_TOOLCHAIN_DEVICECODE_H
#define REGOPT_TOOLCHAIN_DEVICECODE_H

#include "Model/Rewrite.h"
#include "Support/Scratch.h"
#include "Toolchain/Job.h"

namespace regopt {

struct DeviceCodeOptions {
  /// Adds -lineinfo, unless the job has -G.
  bool LineInfo = false;
  /// Stops at PTX: no cubin and no log.
  bool PtxOnly = false;
  /// For nvcc: leaves out `ptxas -v`.
  bool Quiet = false;
  /// More flags for the compiler.
  Words ExtraFlags;
  double TimeoutSeconds = 0;
  const std::atomic<bool> *Cancel = nullptr;
  /// For nvcc: PTX that the same job made, to assemble in place of the source.
  llvm::StringRef Ptx;
};

struct DeviceCode {
  /// Paths, good for as long as a copy of this struct lives. Clang leaves no
  /// PTX beside a cubin. For an LTO target, Cubin is a fatbin of LTO-IR.
  std::string Cubin, Ptx;
  /// All that the compiler printed, `ptxas -v` included.
  std::string Log;
  /// The caller may put files of its own here.
  std::shared_ptr<ScratchDir> Folder;
};

/// Compiles with the job's own flags, reading Files in place of what is on
/// disk. Target need not be one of the job's. When the compile fails, the error
/// holds the compiler's words. Prints nothing; thread-safe.
llvm::Expected<DeviceCode>
compileDeviceCode(const Job &J, const CodeTarget &Target,
                  const FileContents &Files,
                  const DeviceCodeOptions &Options = {});

} // namespace regopt

#endif
