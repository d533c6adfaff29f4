#include "Support/Paths.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regopt {

std::string absolutePath(StringRef Path, StringRef Directory) {
  SmallString<256> Result;
  if (!sys::path::is_absolute(Path)) {
    Result = Directory;
    std::ignore = sys::fs::make_absolute(Result);
  }
  sys::path::append(Result, Path);
  sys::path::remove_dots(Result);
  return Result.str().str();
}

std::string realPath(StringRef Path, StringRef Directory) {
  const std::string Absolute = absolutePath(Path, Directory);
  SmallString<256> Real;
  return sys::fs::real_path(Absolute, Real) ? Absolute : Real.str().str();
}

std::string displayPath(const std::string &File) {
  StringRef Rest = File;
  return Rest.consume_front(realPath(".") + "/") ? Rest.str() : File;
}

} // namespace regopt
