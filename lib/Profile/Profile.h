// Where one run of a program spends its time on the GPU.
#ifndef REGOPT_PROFILE_PROFILE_H
#define REGOPT_PROFILE_PROFILE_H

#include "Model/Geometry.h"
#include "Model/SteadyArguments.h"
#include "Model/Unit.h"
#include "Support/Process.h"
#include "Toolchain/NvccCommand.h"
#include "llvm/Support/Error.h"

namespace regopt::profile {

/// Launches of one kernel that have the same sizes, and take the same time
/// within a factor of about two.
struct LaunchGroup {
  Geometry Size;
  uint64_t Launches = 0;
  /// Of all of them.
  double Milliseconds = 0;
  /// An early one that takes about the usual time. It counts from 1 among all
  /// launches of the kernel, as `tune --launch` does.
  uint64_t Typical = 1;
};

/// Builds of a kernel that share a symbol are told apart by their figures.
struct KernelTime {
  std::string Symbol;
  unsigned Registers = 0, StaticSharedBytes = 0;
  /// The one that takes the most time first.
  std::vector<LaunchGroup> Groups;
  SteadyArguments Arguments;

  uint64_t launches() const;
  double milliseconds() const;
};

struct Profile {
  std::string Command;
  /// Of the GPU that did the most work. Empty when nothing was launched.
  std::string GpuName;
  Arch Card = 0;
  unsigned Multiprocessors = 0;
  /// The one that takes the most time first.
  std::vector<KernelTime> Kernels;
  /// The executables and libraries of the processes that launched kernels.
  std::vector<std::string> Binaries;
  double WallSeconds = 0;
  /// The program was stopped at the time limit, and this is its start alone.
  bool WasCutShort = false;
  /// How it failed, with the end of its output, or empty.
  std::string Failure;
  /// What may be missing from it, each a clause about the program: "it used
  /// GPUs of 2 kinds".
  Words Gaps;

  /// Of all kernels.
  double milliseconds() const;
};

/// Runs the shell command as it is, with the GPU to itself, and follows every
/// process that it starts. A timeout of 0 is none. An error means that nothing
/// could be recorded, or that the user interrupted.
llvm::Expected<Profile> record(const std::string &Command,
                               const std::string &Cupti,
                               double TimeoutSeconds = 0);

/// "\nnote: its output ends with: ...", or empty if it printed nothing.
std::string endOfOutput(const ProcessResult &End);

} // namespace regopt::profile

#endif
