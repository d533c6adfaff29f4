// One run of the user's program, with the replay library inside it.
#ifndef REGOPT_REPLAY_PROGRAM_H
#define REGOPT_REPLAY_PROGRAM_H

#include "Model/Geometry.h"
#include "Model/Unit.h"
#include "Profile/GpuLock.h"
#include "Replay/CubinSymbols.h"
#include "Replay/Protocol.h"
#include "Support/Deadline.h"
#include "Support/Process.h"
#include "Support/Scratch.h"

#include <future>

namespace regopt::replay {

/// A launch of a kernel that may be the wanted one.
struct Sighting {
  std::string Symbol;
  Arch Card = 0;
  /// Its machine code is one of these. None when the driver did not tell.
  std::vector<CodeHashes> Code;
};

/// Picks the wanted kernel's launches from all that the program makes.
class LaunchFilter {
public:
  virtual ~LaunchFilter() = default;
  /// A quick test, which spares other kernels the next.
  virtual bool mayBeWanted(llvm::StringRef Symbol) = 0;
  /// The program waits meanwhile. An error ends it.
  virtual llvm::Expected<bool> isWanted(const Sighting &Launch) = 0;
  /// When the program has launched nothing that was wanted: the reason, if a
  /// launch came close.
  virtual std::string nearMiss() const = 0;
};

struct ProgramSpec {
  /// For sh.
  std::string Command;
  /// The replay library, and the CUPTI that it is to load.
  std::string Library, Cupti;
  /// For messages.
  std::string KernelName;
  LaunchFilter *Filter = nullptr;
  /// Which of the wanted launches to stop at, from 1.
  uint64_t Launch = 1;
  /// A profile chose it, and counts namesakes too. If there are fewer, the last
  /// will do.
  bool IsFromProfile = false;
  /// Laid over the environment.
  Variables Settings;
  /// 0 for no limit.
  double TimeoutSeconds = 0;
  /// It must get to the launch before this ends, unless null.
  const Deadline *Time = nullptr;
};

struct StoppedLaunch {
  std::string Symbol;
  std::string GpuName;
  Arch Target = 0;
  Geometry Size;
  /// A digest of them, but for the addresses.
  std::string Arguments;
  /// The program has asked for the kernel's attributes or occupancy.
  bool WasQueried = false;
  /// How many bytes of memory the launch changes.
  uint64_t ChangedBytes = 0;
};

/// Destroying it kills the program and all that it started.
class Program {
public:
  /// Returns when the program stands at the launch, or says why it never will.
  static llvm::Expected<std::unique_ptr<Program>> start(const ProgramSpec &Spec,
                                                        GpuLock &Lock);
  ~Program();

  const StoppedLaunch &launch() const { return Launch; }
  bool hasEnded() const;
  /// The host memory of the process at the launch.
  uint64_t residentBytes() const { return ResidentBytes; }
  /// The library's answer. `hung` when none comes in time or the user
  /// interrupts, and `faulted` when the program is gone.
  Message ask(const Message &Request, double TimeoutSeconds);

private:
  Program() = default;

  llvm::Error run(const ProgramSpec &Spec);
  llvm::Error awaitLaunch(const ProgramSpec &Spec, GpuLock &Lock);
  llvm::Error stopHere(const ProgramSpec &Spec);
  std::optional<Channel> nextCaller(const ProgramSpec &Spec);

  std::shared_ptr<ScratchDir> Folder;
  Channel Listener, Link;
  /// Becomes readable when the process at the launch has ended.
  Channel Stopped;
  std::atomic<bool> Cancel = false;
  std::future<ProcessResult> Ending;
  StoppedLaunch Launch;
  uint64_t ResidentBytes = 0;
  /// How many wanted launches it made, if it ended well before the right one.
  uint64_t TooFew = 0;
};

} // namespace regopt::replay

#endif
