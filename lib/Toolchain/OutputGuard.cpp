#include "Toolchain/OutputGuard.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

namespace regopt {
namespace {

/// Tries a write, which meets quotas and reserved blocks as the compiler did.
bool isFull(const std::string &Folder) {
  const int Fd = open(Folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
  if (Fd < 0) {
    struct statvfs Disk;
    return statvfs(Folder.c_str(), &Disk) == 0 && Disk.f_blocks != 0 &&
           Disk.f_bavail == 0;
  }
  const char Block[4096] = {};
  const bool Refused = write(Fd, Block, sizeof Block) < 0 &&
                       (errno == ENOSPC || errno == EDQUOT);
  close(Fd);
  return Refused;
}

} // namespace

std::optional<OutputGuard::State>
OutputGuard::stateOf(const std::string &File) {
  struct stat Info;
  if (lstat(File.c_str(), &Info) != 0)
    return std::nullopt;
  return State{S_ISREG(Info.st_mode), Info.st_ino, Info.st_size,
               Info.st_ctim.tv_sec, Info.st_ctim.tv_nsec};
}

OutputGuard::OutputGuard(llvm::ArrayRef<std::string> Files) {
  for (const std::string &File : Files)
    Before[File] = stateOf(File);
}

std::vector<std::string> OutputGuard::written() const {
  std::vector<std::string> Files;
  for (const auto &[File, Old] : Before)
    if (std::optional<State> Now = stateOf(File);
        Now && Now->IsRegular && Now != Old)
      Files.push_back(File);
  return Files;
}

void OutputGuard::discard() const {
  for (const std::string &File : written())
    unlink(File.c_str());
}

std::optional<std::string> OutputGuard::writtenOnFullDisk() const {
  for (const std::string &File : written())
    if (isFull(llvm::sys::path::parent_path(File).str()))
      return File;
  return std::nullopt;
}

bool OutputGuard::canDiscard() const {
  return llvm::all_of(Before, [](const auto &Entry) {
    return !Entry.second || Entry.second->IsRegular;
  });
}

} // namespace regopt
