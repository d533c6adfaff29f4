#include "Profile/GpuLock.h"

#include "Support/Interrupt.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

using namespace llvm;

namespace regopt {

GpuLock::GpuLock() {
  std::string Name = "regopt-gpu-" + utostr(getuid());
  if (const char *Devices = std::getenv("CUDA_VISIBLE_DEVICES"))
    Name += "-" + utohexstr(xxh3_64bits(Devices));
  SmallString<128> Path;
  sys::path::system_temp_directory(/*ErasedOnReboot=*/true, Path);
  sys::path::append(Path, Name + ".lock");
  File = open(Path.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
}

GpuLock::~GpuLock() {
  if (File >= 0)
    close(File);
}

void GpuLock::acquire(int Mode) {
  // A blocking flock would be restarted after Ctrl-C.
  while (flock(File, Mode | LOCK_NB) != 0 && errno == EWOULDBLOCK &&
         !pendingInterrupt())
    usleep(2000);
}

void GpuLock::share() {
  if (!IsHeldAlone)
    acquire(LOCK_SH);
}

void GpuLock::holdAlone() {
  acquire(LOCK_EX);
  IsHeldAlone = true;
}

void GpuLock::release() {
  flock(File, LOCK_UN);
  IsHeldAlone = false;
}

} // namespace regopt
