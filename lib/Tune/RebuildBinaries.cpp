#include "Tune/RebuildBinaries.h"

#include "Support/Paths.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

#include <fcntl.h>
#include <sys/stat.h>

using namespace llvm;

namespace regopt::tune {

constexpr const char *OriginalSuffix = ".regopt-original",
                     *RebuiltSuffix = ".regopt-rebuilt";

Error copyFile(const std::string &From, const std::string &To,
               const std::string &Dated) {
  auto Copy = [&] {
    struct stat Source, Date;
    if (stat(From.c_str(), &Source) != 0 || stat(Dated.c_str(), &Date) != 0)
      return errnoAsErrorCode();
    if (std::error_code Fault = sys::fs::copy_file(From, To))
      return Fault;
    const timespec Times[] = {Date.st_atim, Date.st_mtim};
    if (chmod(To.c_str(), Source.st_mode & ALLPERMS) != 0 ||
        utimensat(AT_FDCWD, To.c_str(), Times, 0) != 0)
      return errnoAsErrorCode();
    return std::error_code();
  };
  std::ignore = sys::fs::remove(To);
  const std::error_code Fault = Copy();
  if (!Fault)
    return Error::success();
  std::ignore = sys::fs::remove(To);
  return createStringError("cannot write '" + displayPath(To) +
                           "': " + Fault.message());
}

static Error renameFile(const std::string &From, const std::string &To) {
  if (const std::error_code Fault = sys::fs::rename(From, To))
    return createStringError("cannot move '" + displayPath(From) + "' to '" +
                             displayPath(To) + "': " + Fault.message());
  return Error::success();
}

SwappedBinaries::Version SwappedBinaries::versionOf(const std::string &File) {
  sys::fs::file_status Status;
  if (sys::fs::status(File, Status))
    return std::nullopt;
  return {{Status.getUniqueID(), Status.getSize(),
           Status.getLastModificationTime()}};
}

Error SwappedBinaries::add(const std::string &File) {
  if (!originalOf(File).empty())
    return Error::success();
  // The build may empty its own folder.
  if (!Folder)
    if (Error E = ScratchDir::create().moveInto(Folder))
      return E;
  const std::string Copy = Folder->file(Twine(All.size()));
  All.push_back({File, Copy, versionOf(File)});
  return copyFile(File, Copy, File);
}

std::string SwappedBinaries::originalOf(const std::string &File) const {
  const auto Found = std::ranges::find(All, File, &Binary::File);
  return Found == All.end() ? "" : Found->Copy;
}

bool SwappedBinaries::areOriginal() const {
  return all_of(All, [](const Binary &Each) {
    return versionOf(Each.File) == Each.AsAdded;
  });
}

bool SwappedBinaries::startSwapping() {
  watch();
  for (Binary &Each : All) {
    if (Each.Shown == Each.AsAdded)
      continue;
    if (errorToBool(copyFile(Each.Copy, Each.File + OriginalSuffix, Each.File)))
      return false;
    Each.IsSwapped = true;
  }
  return true;
}

Error SwappedBinaries::Binary::show(bool Original) {
  if (!IsSwapped || ShowsOriginal == Original)
    return Error::success();
  const std::string Aside = File + (Original ? RebuiltSuffix : OriginalSuffix),
                    Next = File + (Original ? OriginalSuffix : RebuiltSuffix);
  if (Error E = renameFile(File, Aside))
    return E;
  ShowsOriginal = Original;
  Shown = versionOf(Next);
  return renameFile(Next, File);
}

Error SwappedBinaries::show(bool Original) {
  for (Binary &Each : All)
    if (Error E = Each.show(Original))
      return E;
  return Error::success();
}

void SwappedBinaries::watch() {
  for (Binary &Each : All)
    Each.Shown = versionOf(Each.File);
}

bool SwappedBinaries::wereWritten() const {
  return any_of(All, [](const Binary &Each) {
    return versionOf(Each.File) != Each.Shown;
  });
}

Error SwappedBinaries::stopSwapping() {
  Error Faults = Error::success();
  for (Binary &Each : All) {
    if (!std::exchange(Each.IsSwapped, false))
      continue;
    // A run that cleans the build folder has made the rebuilt file anew.
    if (std::exchange(Each.ShowsOriginal, false) &&
        sys::fs::exists(Each.File + RebuiltSuffix))
      Faults = joinErrors(std::move(Faults),
                          renameFile(Each.File + RebuiltSuffix, Each.File));
    std::ignore = sys::fs::remove(Each.File + OriginalSuffix);
  }
  return Faults;
}

Error SwappedBinaries::putBack(bool KeepWritten) {
  Error Faults = Error::success();
  for (Binary &Each : All) {
    const Version Now = versionOf(Each.File);
    if (Now == Each.AsAdded || (KeepWritten && Now != Each.Shown))
      continue;
    std::ignore =
        sys::fs::create_directories(sys::path::parent_path(Each.File));
    const std::string Staged = Each.File + OriginalSuffix;
    Error Fault = copyFile(Each.Copy, Staged, Each.Copy);
    if (!Fault)
      Fault = renameFile(Staged, Each.File);
    Faults = joinErrors(std::move(Faults), std::move(Fault));
  }
  return Faults;
}

} // namespace regopt::tune
