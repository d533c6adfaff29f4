#include "LoadedKernel.h"

#include "Failure.h"

#include <algorithm>

#include <dlfcn.h>

namespace regopt::replay {

LoadedKernel::LoadedKernel(void *Handle, bool IsLibraryKernel,
                           std::string Symbol)
    : Symbol(std::move(Symbol)), Function(static_cast<CUfunction>(Handle)) {
  if (IsLibraryKernel) {
    auto *Kernel = static_cast<CUkernel>(Handle);
    require(cuKernelGetFunction(&Function, Kernel),
            "load the program's kernel");
    cuKernelGetLibrary(&Library, Kernel);
  }
  require(cuFuncLoad(Function), "load the program's kernel");
}

int currentArch() {
  CUdevice Card = 0;
  int Major = 0, Minor = 0;
  require(cuCtxGetDevice(&Card), "identify the GPU");
  cuDeviceGetAttribute(&Major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                       Card);
  cuDeviceGetAttribute(&Minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
                       Card);
  return Major * 10 + Minor;
}

/// Has CUPTI report the library's cubin once more. Only an image that is part
/// of a loaded file, as nvcc's are, is sure to be there still.
static void reload(const void *Image) {
  Dl_info File = {};
  CUlibrary Copy = nullptr;
  CUmodule Module = nullptr;
  if (!Image || !dladdr(Image, &File) ||
      cuLibraryLoadData(&Copy, Image, nullptr, nullptr, 0, nullptr, nullptr, 0))
    return;
  cuLibraryGetModule(&Module, Copy);
  cuLibraryUnload(Copy);
}

Message LoadedKernel::identify(Ledger &History) const {
  auto CodeOf = [&](const CubinSymbols &Module) {
    return Module.Functions.at(Symbol);
  };
  // Static kernels of several files can have one symbol, and CUPTI does not say
  // which handle a cubin is for.
  std::vector<CubinSymbols> Modules = History.modulesWith(Symbol);
  if (std::ranges::adjacent_find(Modules, std::not_equal_to(), CodeOf) !=
      Modules.end()) {
    reload(History.imageOf(Library));
    if (std::vector<CubinSymbols> Now = History.modulesWith(Symbol);
        Now.size() > Modules.size())
      Modules = {Now.back()};
  }

  Message Identity = {"code", std::to_string(currentArch())};
  for (const CubinSymbols &Each : Modules)
    Identity.insert(Identity.end(),
                    {CodeOf(Each).Whole, CodeOf(Each).Unlinked});
  return Identity;
}

} // namespace regopt::replay
