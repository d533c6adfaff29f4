// One CUDA file with all that is needed to rewrite it and to compile it again.
#ifndef REGOPT_TOOLCHAIN_JOB_H
#define REGOPT_TOOLCHAIN_JOB_H

#include "Model/Kernel.h"
#include "Support/Process.h"
#include "Toolchain/NvccCommand.h"

namespace regopt {

/// A GPU that the build makes code for.
struct CodeTarget {
  /// The pass whose PTX it is made from, and so the KernelSummary::Target that
  /// belongs to it: 80 for `arch=compute_80,code=sm_86`.
  Arch PassTarget = 0;
  /// The GPU: 86 in that example.
  Arch Target = 0;
  /// "compute_90a" and "sm_90a".
  std::string Virtual, Real;
  /// False when the build ships only PTX or LTO-IR for it, and Real is the
  /// first GPU that could run that.
  bool IsAssembled = true;
  /// It has LTO-IR, from which the device link makes the machine code.
  bool IsLto = false;
};

struct Toolkit {
  /// Absolute. It may be a wrapper script.
  std::string Nvcc;
  /// The folder of the real nvcc, and of nvdisasm if that is installed.
  std::string BinDir;
  /// The folder of cuda_runtime.h, where nvcc names one.
  std::string IncludeDir;
  /// "13.0.88".
  std::string Version;
  /// What a wrapper sets for nvcc.
  Variables Environment;
};

struct Job {
  Unit Source;
  /// In ascending order, never empty.
  std::vector<CodeTarget> Targets;
  /// `-arch=native` found no GPU, so the target is nvcc's default.
  bool LacksNativeGpu = false;
  /// It has -lineinfo or -G.
  bool HasLineInfo = false;
  Toolkit Tools;
  /// nvcc's flags less inputs, outputs, phase and targets.
  Words Settings;
  /// For an entry of a compile database that Clang builds: its program and its
  /// flags less the same. Device code is then made by Clang and not by nvcc.
  Words Clang;
  /// What the entries of a compile database that build it so write.
  Words Objects;

  /// A directive that suits one of them may then have to say `arch`.
  bool hasSeveralGpus() const {
    return Source.Devices.size() > 1 ||
           Targets.front().Target != Targets.back().Target;
  }
  /// A GPU runs PTX only when the build has no machine code for it.
  /// `-arch=sm_90a` has both.
  bool isRun(const CodeTarget &Target) const;
  bool isBuiltByClang() const { return !Clang.empty(); }
  /// Source.File, absolute and with symlinks resolved as in FileContents.
  std::string realFile() const;
  /// The core describes kernels by pass, and ptxas by GPU. This has a copy of
  /// each summary for each of Targets that its pass feeds, with Target set so.
  std::vector<KernelSummary>
  onEachTarget(llvm::ArrayRef<KernelSummary> Kernels) const;
  /// nvcc with Settings, in the right folder and environment.
  ProcessSpec nvccWithSettings() const;
};

std::vector<Unit> unitsOf(llvm::ArrayRef<Job> Jobs);

/// A job for each of Files, compiled as CUDA with the command's flags. What
/// each pass gets comes from `nvcc --dryrun`; if that fails, the error holds
/// nvcc's words. Thread-safe.
llvm::Expected<std::vector<Job>> planJobs(const NvccCommand &Command,
                                          llvm::ArrayRef<std::string> Files);

/// The headers that any pass of the job reads, less those that the host
/// compiler finds by itself. They are absolute, and otherwise as
/// the preprocessor spells them. Thread-safe.
llvm::Expected<Words> listHeaders(const Job &J);

/// Fills Source's passes, Targets and Tools from what `nvcc --dryrun -c`
/// printed for Source.File.
llvm::Error readDryRun(llvm::StringRef Text, Job &Result);

} // namespace regopt

#endif
