#include "Nvcc/OutputGuard.h"

#include "llvm/ADT/STLExtras.h"

#include <sys/stat.h>
#include <unistd.h>

namespace regopt {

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

void OutputGuard::discard() const {
  for (const auto &[File, Old] : Before)
    if (std::optional<State> Now = stateOf(File);
        Now && Now->IsRegular && Now != Old)
      unlink(File.c_str());
}

bool OutputGuard::canDiscard() const {
  return llvm::all_of(Before, [](const auto &Entry) {
    return !Entry.second || Entry.second->IsRegular;
  });
}

} // namespace regopt
