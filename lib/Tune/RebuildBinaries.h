// Keeps the original program while the build overwrites it, so that the two can
// run in turns.
#ifndef REGOPT_TUNE_REBUILDBINARIES_H
#define REGOPT_TUNE_REBUILDBINARIES_H

#include "Support/Scratch.h"
#include "llvm/Support/FileSystem.h"

#include <optional>
#include <vector>

namespace regopt::tune {

/// The copy gets the permissions of From and the times of Dated.
llvm::Error copyFile(const std::string &From, const std::string &To,
                     const std::string &Dated);

class SwappedBinaries {
public:
  /// Copies a file aside, before the first build. Its path has no symlink.
  llvm::Error add(const std::string &File);
  /// Empty if the file was not added.
  std::string originalOf(const std::string &File) const;
  /// Whether none has been written since it was added.
  bool areOriginal() const;

  /// After a build, lays each original beside the file that has replaced it.
  /// False where that cannot be done, as in a read-only folder.
  bool startSwapping();
  /// An original stands in under the time of the rebuilt file, so that a run
  /// that calls the build finds nothing to do.
  llvm::Error show(bool Original);
  /// Leaves the rebuilt files, and nothing beside them.
  llvm::Error stopSwapping();

  /// Starts to look out for others that write the files, as a swap does too.
  void watch();
  bool wereWritten() const;

  /// Leaves the original files with their own times. With KeepWritten, it
  /// passes over those that were written since watch.
  llvm::Error putBack(bool KeepWritten);

private:
  /// It changes with every write, and not with a rename.
  using Version = std::optional<
      std::tuple<llvm::sys::fs::UniqueID, uint64_t, llvm::sys::TimePoint<>>>;
  static Version versionOf(const std::string &File);

  struct Binary {
    std::string File, Copy;
    Version AsAdded, Shown;
    bool IsSwapped = false, ShowsOriginal = false;

    llvm::Error show(bool Original);
  };

  std::shared_ptr<ScratchDir> Folder;
  std::vector<Binary> All;
};

} // namespace regopt::tune

#endif
