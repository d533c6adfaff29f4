#include "Support/Scratch.h"

#include "Support/Paths.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

#include <cstdlib>

using namespace llvm;

namespace regopt {

Expected<std::shared_ptr<ScratchDir>> ScratchDir::create() {
  std::shared_ptr<ScratchDir> Result(new ScratchDir);
  SmallString<128> Parent;
  sys::path::system_temp_directory(/*erasedOnReboot=*/true, Parent);
  if (Parent.empty())
    Parent = "/tmp";
  std::string Path = absolutePath("regopt-XXXXXX", Parent);
  if (!mkdtemp(Path.data()))
    return createStringError("cannot make a temporary folder in '" + Parent +
                             "': " + errnoAsErrorCode().message());
  Result->Path = Path;
  return Result;
}

ScratchDir::~ScratchDir() {
  if (!Path.empty())
    std::ignore = sys::fs::remove_directories(Path);
}

Expected<std::string> readFile(const Twine &Path) {
  auto Buffer = MemoryBuffer::getFileAsStream(Path);
  if (!Buffer)
    return createStringError("cannot read '" + Path +
                             "': " + Buffer.getError().message());
  return (*Buffer)->getBuffer().str();
}

Error writeFile(const Twine &Path, StringRef Text) {
  int Fd = -1;
  std::error_code Fault = sys::fs::openFileForWrite(Path, Fd);
  if (!Fault) {
    raw_fd_ostream OS(Fd, /*shouldClose=*/true);
    OS << Text;
    OS.close();
    Fault = OS.error();
    OS.clear_error();
  }
  if (Fault)
    return createStringError("cannot write '" + Path + "': " + Fault.message());
  return Error::success();
}

} // namespace regopt
