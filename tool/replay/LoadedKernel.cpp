#include "LoadedKernel.h"

#include "Failure.h"

#include <algorithm>

#include <dlfcn.h>

namespace regopt::replay {

const char *symbolOf(void *Handle) {
  const char *Symbol = nullptr;
  if (cuFuncGetName(&Symbol, static_cast<CUfunction>(Handle)))
    cuKernelGetName(&Symbol, static_cast<CUkernel>(Handle));
  return Symbol;
}

LoadedKernel::LoadedKernel(void *Handle, Ledger &History)
    : History(History), Symbol(symbolOf(Handle)),
      Function(static_cast<CUfunction>(Handle)) {
  if (const char *Name = nullptr; cuFuncGetName(&Name, Function)) {
    Kernel = static_cast<CUkernel>(Handle);
    require(cuKernelGetFunction(&Function, Kernel),
            "load the program's kernel");
    if (cuKernelGetLibrary)
      cuKernelGetLibrary(&Library, Kernel);
  }
  require(cuFuncLoad(Function), "load the program's kernel");
  require(cuFuncGetModule(&Module, Function), "find the kernel's module");
  // A graph names the function, whichever the program gave it.
  for (auto [Home, Each] : History.libraryKernels(Symbol))
    if (CUfunction Own = nullptr;
        !Library && !cuKernelGetFunction(&Own, Each) && Own == Function)
      std::tie(Library, Kernel) = std::pair(Home, Each);
  if (!Library)
    Library = History.libraryOf(Module);
}

void LoadedKernel::copySettings(CUfunction To) const {
  auto Copy = [&](CUfunction_attribute Attribute) {
    int Value = 0, Default = 0;
    if (!cuFuncGetAttribute(&Value, Attribute, Function) &&
        (cuFuncGetAttribute(&Default, Attribute, To) || Value != Default))
      cuFuncSetAttribute(To, Attribute, Value);
  };
  Copy(CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);
  Copy(CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED);
  Copy(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH);
  Copy(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT);
  Copy(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH);
  Copy(CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE);
  for (const void *Each :
       {static_cast<void *>(Function), static_cast<void *>(Kernel)})
    if (std::optional<CUfunc_cache> Cache = History.cachePreference(Each))
      cuFuncSetCacheConfig(To, *Cache);

  // The default limit shrinks as static shared memory grows, and would do so
  // in the rebuilt program too. Only a raised one carries over.
  int Static = 0, Dynamic = 0;
  cuFuncGetAttribute(&Static, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, Function);
  cuFuncGetAttribute(&Dynamic, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                     Function);
  if (Static + Dynamic > 48 * 1024)
    Copy(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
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

Message LoadedKernel::identify() const {
  auto CodeOf = [&](const CubinSymbols &Each) {
    return Each.Functions.at(Symbol);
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
