// The user's sources while a patch is tried in them.
#ifndef REGOPT_TUNE_REBUILDSOURCES_H
#define REGOPT_TUNE_REBUILDSOURCES_H

#include "Support/Interrupt.h"
#include "Support/Paths.h"
#include "llvm/Support/Error.h"

#include <chrono>
#include <set>

namespace regopt::tune {

/// Fails if another regopt has patched the file, and has not decided yet.
llvm::Error checkNotOnTrial(const std::string &File);

/// A patched file has its original beside it, as FILE.regopt-original, in case
/// regopt is killed. After each change, all files that were ever patched are
/// newer than anything that was built before. An edit of the user's is never
/// undone: it is an error. End with keep or restore; interrupts wait for that.
class PatchedSources {
public:
  /// Tick is the finest difference in time that a build is trusted to see.
  PatchedSources(const FileContents &Original, std::chrono::nanoseconds Tick)
      : Original(Original), Tick(Tick) {}

  /// The other files go back.
  llvm::Error write(const FileContents &Changed);
  llvm::Error keep();
  /// It goes on past a file that cannot go back.
  llvm::Error restore();

private:
  llvm::Error checkUnedited() const;
  llvm::Error backUp(const std::string &File);
  llvm::Error putBack(const std::string &File);
  llvm::Error makeNewest() const;

  DeferInterrupts Deferral;
  const FileContents &Original;
  std::chrono::nanoseconds Tick;
  /// The files that have a backup, with what they should hold.
  FileContents Written;
  std::set<std::string> EverWritten;
};

} // namespace regopt::tune

#endif
