#include "Profile/Machine.h"

#include "llvm/ADT/StringExtras.h"

#include <dlfcn.h>
#include <glob.h>

using namespace llvm;

namespace regopt {

std::string findCupti(StringRef BinDir) {
  if (const char *Chosen = std::getenv("REGOPT_CUPTI"))
    return Chosen;
  for (StringRef Folder : {"extras/CUPTI/lib64", "lib64", "lib",
                           "targets/*/lib", "lib/*-linux-gnu"}) {
    glob_t Found = {};
    glob((BinDir + "/../" + Folder + "/libcupti.so*").str().c_str(), 0, nullptr,
         &Found);
    std::string Path = Found.gl_pathc ? Found.gl_pathv[0] : "";
    globfree(&Found);
    if (!Path.empty())
      return Path;
  }
  return "libcupti.so";
}

std::string whyNoGpu() {
  void *Driver = dlopen("libcuda.so.1", RTLD_NOW);
  auto *Init = reinterpret_cast<int (*)(unsigned)>(
      Driver ? dlsym(Driver, "cuInit") : nullptr);
  if (!Init)
    return "no NVIDIA driver is installed (libcuda.so.1 cannot be loaded)";
  if (const int Status = Init(0))
    return "the driver finds no usable one (CUDA error " + itostr(Status) + ")";
  return "";
}

} // namespace regopt
