#include "Support/Paths.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"

namespace regopt {

std::string displayPath(const std::string &File) {
  llvm::SmallString<256> Directory;
  llvm::StringRef Rest = File;
  if (!llvm::sys::fs::real_path(".", Directory) &&
      Rest.consume_front(Directory) && Rest.consume_front("/"))
    return Rest.str();
  return File;
}

} // namespace regopt
