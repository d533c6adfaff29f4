// The figures that a project accepted, and their file.
#ifndef REGOPT_REPORT_BASELINE_H
#define REGOPT_REPORT_BASELINE_H

#include "Report/Fingerprint.h"
#include "Report/Report.h"

namespace regopt {

struct BaselineEntry {
  /// The file that was compiled, relative to the baseline's folder.
  std::string File;
  /// The signature.
  std::string Kernel;
  std::string Target;
  unsigned Registers = 0;
  unsigned SpillStores = 0;
  unsigned SpillLoads = 0;
  unsigned Stack = 0;
  /// In whole percent, which tells all warp counts apart.
  std::optional<unsigned> Occupancy;
  /// The block size that Occupancy is for, where a launch or the user gave it.
  /// Otherwise that is for the launch bounds, or else for AssumedThreads, with
  /// no dynamic shared memory.
  std::optional<unsigned> Threads;
  /// For a kernel that runs a lambda or a functor: its label.
  std::string Label;
  /// For one that runs a lambda whose source was at hand.
  std::optional<Fingerprint> Text;
  /// Null for an entry that was read from a file.
  const KernelReport *From = nullptr;

  auto key() const { return std::tie(File, Kernel, Target); }
};

struct Baseline {
  std::string Toolkit;
  /// Sorted by key, each key once.
  std::vector<BaselineEntry> Entries;

  /// Sorts Entries. Where a file is built in several ways, the worst of each
  /// figure stands for all.
  void normalise();
};

/// JSON with one kernel on a line.
std::string formatBaseline(const Baseline &B);
llvm::Expected<Baseline> parseBaseline(llvm::StringRef Text);

} // namespace regopt

#endif
