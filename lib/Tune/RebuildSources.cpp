#include "Tune/RebuildSources.h"

#include "Support/Files.h"
#include "Support/Scratch.h"
#include "Tune/RebuildBinaries.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"

#include <thread>

#include <fcntl.h>
#include <sys/stat.h>

using namespace llvm;
using namespace std::chrono_literals;

namespace regopt::tune {

static std::string backupOf(const std::string &File) {
  return File + ".regopt-original";
}

static bool holds(const std::string &File, const std::string &Text) {
  return expectedToOptional(readFile(File)) == Text;
}

static Error edited(const std::string &File) {
  return createStringError("'" + displayPath(File) +
                           "' was edited while tune ran, and is left as it is");
}

Error checkNotOnTrial(const std::string &File) {
  if (!sys::fs::exists(backupOf(File)))
    return Error::success();
  return createStringError(
      "another 'regopt tune' is trying a patch in '" + displayPath(File) +
      "', or was killed while it did\nnote: if it was killed, '" +
      displayPath(backupOf(File)) +
      "' has the text from before; take the patch out of the source, and "
      "delete that file");
}

Error PatchedSources::checkUnedited() const {
  for (const auto &[File, Text] : Written)
    if (!holds(File, Text))
      return createStringError("a source has changed, so the patch cannot be "
                               "proved");
  return Error::success();
}

Error PatchedSources::backUp(const std::string &File) {
  const std::string Backup = backupOf(File);
  if (Error E = checkNotOnTrial(File))
    return E;
  if (!holds(File, Original.at(File)))
    return edited(File);
  // A link brings back the very file, with its other names and attributes.
  if (sys::fs::create_hard_link(File, Backup))
    if (Error E = copyFile(File, Backup, File))
      return E;
  Written[File] = Original.at(File);
  EverWritten.insert(File);
  return Error::success();
}

Error PatchedSources::putBack(const std::string &File) {
  const std::string Backup = backupOf(File);
  const std::string Text = std::move(Written.extract(File).mapped());
  const std::string Advice = "\nnote: it may still hold the patch; '" +
                             displayPath(Backup) + "' is its text from before";
  if (!holds(File, Text) && !holds(File, Original.at(File)))
    return createStringError(toString(edited(File)) + Advice);
  // A build that cleans its folder may have taken the backup.
  if (sys::fs::rename(Backup, File))
    if (Error E = replaceFiles({{File, Original.at(File)}}))
      return createStringError(toString(std::move(E)) + Advice);
  // Renaming does nothing while both name the same file.
  std::ignore = sys::fs::remove(Backup);
  return Error::success();
}

/// The file system's own clock has to move on, however coarse it is.
Error PatchedSources::makeNewest() const {
  constexpr auto Pause = 5ms, Patience = 3000ms;
  std::optional<int64_t> Start;
  for (auto Waited = 0ms; Waited < Patience; Waited += Pause) {
    int64_t Oldest = INT64_MAX, Newest = 0;
    for (const std::string &File : EverWritten) {
      sys::fs::file_status Status;
      if (!sys::fs::exists(File))
        continue;
      if (utimensat(AT_FDCWD, File.c_str(), nullptr, 0) != 0 ||
          sys::fs::status(File, Status))
        return createFileError(displayPath(File), errnoAsErrorCode());
      const int64_t Now =
          Status.getLastModificationTime().time_since_epoch() / Tick;
      Oldest = std::min(Oldest, Now);
      Newest = std::max(Newest, Now);
    }
    Start = Start.value_or(Newest);
    if (Oldest > *Start)
      break;
    std::this_thread::sleep_for(Pause);
  }
  return Error::success();
}

Error PatchedSources::write(const FileContents &Changed) {
  if (Error E = checkUnedited())
    return E;
  for (const std::string &File : EverWritten)
    if (Written.contains(File) && !Changed.contains(File))
      if (Error E = putBack(File))
        return E;
  for (const std::string &File : make_first_range(Changed))
    if (!Written.contains(File))
      if (Error E = backUp(File))
        return E;
  if (Error E = replaceFiles(Changed))
    return E;
  Written = Changed;
  return makeNewest();
}

Error PatchedSources::keep() {
  if (Error E = checkUnedited())
    return E;
  for (const std::string &File : make_first_range(Written))
    std::ignore = sys::fs::remove(backupOf(File));
  Written.clear();
  return Error::success();
}

Error PatchedSources::restore() {
  Error Faults = Error::success();
  for (const std::string &File : EverWritten)
    if (Written.contains(File))
      Faults = joinErrors(std::move(Faults), putBack(File));
  return joinErrors(std::move(Faults), makeNewest());
}

} // namespace regopt::tune
