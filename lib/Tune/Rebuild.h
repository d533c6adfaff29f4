// Proves a patch on the program itself: rebuilds it, runs every input in turns
// with the original, and drops the parts of the patch that do not hold there.
#ifndef REGOPT_TUNE_REBUILD_H
#define REGOPT_TUNE_REBUILD_H

#include "Profile/Profile.h"
#include "Search/Statistics.h"
#include "Support/Files.h"
#include "Support/Progress.h"
#include "llvm/Support/JSON.h"

namespace regopt::tune {

/// The directives for one kernel.
struct PatchPart {
  std::string Label;
  /// The kernel as the original program runs it.
  std::string Symbol;
  /// The path of the winner's cubin, and the kernel's name in it.
  std::string Cubin, CubinSymbol;
  /// The user asked for a budget, so it stays even if it is slower.
  bool IsDemanded = false;
  /// The program's files show the kernel's code as it is compiled, so only the
  /// winner's very code will do.
  bool MustMatch = false;
  /// The block that its `launch` directive gives, or 0.
  unsigned BlockThreads = 0;
};

struct RebuildSpec {
  /// For sh.
  std::string BuildCommand;
  std::string Cupti;
  /// One for each input, of the program as it was.
  llvm::ArrayRef<profile::Profile> Inputs;
  llvm::ArrayRef<PatchPart> Parts;
  /// Every file that a part edits, as the search read it.
  const FileContents &Sources;
  /// The files that change with these of the parts, with their new text.
  std::function<FileContents(llvm::ArrayRef<size_t>)> Patched;
  /// Leave what holds in the sources. Otherwise they and the build go back.
  bool InPlace = false;
  /// It takes fewer turns to keep to this, and never cuts a build short.
  const Deadline &Time;
  Progress &Shown;
  /// Some builds compare the times of files in whole seconds.
  std::chrono::nanoseconds ClockTick = std::chrono::seconds(1);
  std::function<decltype(profile::record)> Record = profile::record;
};

struct InputProof {
  std::string Command;
  unsigned Turns = 0;
  /// The wall times are in seconds, and 0 for an input that was cut short.
  search::Timing GpuBefore, GpuAfter, WallBefore, WallAfter;
  /// Each run was stopped after that long, or 0.
  double CutSeconds = 0;
  /// The GPU times are scaled to the launches of the input's first profile.
  bool IsScaled = false;
  bool IsWallProfiled = false;
};

struct Proof {
  /// With the parts that were kept. Empty when there is none.
  std::vector<InputProof> Inputs;
  /// For each part, why it was dropped, or empty. Notes may follow on further
  /// lines.
  std::vector<std::string> WhyDropped;
  /// No part was in the rebuilt program. WhyDropped has the remedy.
  bool LacksTunedCode = false;
  /// Otherwise all runs of one program came before those of the other.
  bool IsInTurns = true;

  /// Both leave WhyDropped to the caller.
  void printText(llvm::raw_ostream &OS) const;
  llvm::json::Value json() const;
};

/// After an error or Ctrl-C the sources are as they were.
llvm::Expected<Proof> prove(const RebuildSpec &Spec);

/// About what prove takes, where one build takes that long. In haste it takes
/// the fewest turns.
double secondsToProve(llvm::ArrayRef<profile::Profile> Inputs,
                      double BuildSeconds, bool InPlace, bool InHaste);

} // namespace regopt::tune

#endif
