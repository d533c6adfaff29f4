#include "Toolchain/Installation.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regopt {

std::string installedLibrary(StringRef Name) {
  static char Anchor;
  const std::string Program = sys::fs::getMainExecutable("regopt", &Anchor);
  return (sys::path::parent_path(sys::path::parent_path(Program)) + "/lib/" +
          Name)
      .str();
}

std::string resourceDir() {
  std::string Own = installedLibrary("regopt/clang");
  return sys::fs::exists(Own + "/include/stddef.h") ? Own
                                                    : REGOPT_CLANG_RESOURCE_DIR;
}

} // namespace regopt
