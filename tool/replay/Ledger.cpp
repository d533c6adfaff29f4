#include "Ledger.h"

namespace regopt::replay {

static CUdeviceptr addressOf(const void *Host) {
  return reinterpret_cast<CUdeviceptr>(Host);
}

// A case for one driver call, in which `Args` names its arguments.
#define ON_CALL(Name, ...)                                                     \
  case CUPTI_DRIVER_TRACE_CBID_##Name: {                                       \
    const auto &Args = *static_cast<const Name##_params *>(Arguments);         \
    std::scoped_lock Lock(Guard);                                              \
    __VA_ARGS__;                                                               \
    return;                                                                    \
  }

void Ledger::recordCall(CUpti_CallbackId Call, const void *Arguments) {
  auto &Live = Allocations;
  switch (Call) {
    ON_CALL(cuMemAlloc_v2, Live[*Args.dptr] = Args.bytesize)
    ON_CALL(cuMemAllocPitch_v2, Live[*Args.dptr] = *Args.pPitch * Args.Height)
    ON_CALL(cuMemAllocManaged, Live[*Args.dptr] = Args.bytesize)
    ON_CALL(cuMemFree_v2, Live.erase(Args.dptr))

    ON_CALL(cuMemAllocAsync, Live[*Args.dptr] = Args.bytesize)
    ON_CALL(cuMemAllocAsync_ptsz, Live[*Args.dptr] = Args.bytesize)
    ON_CALL(cuMemAllocFromPoolAsync, Live[*Args.dptr] = Args.bytesize)
    ON_CALL(cuMemAllocFromPoolAsync_ptsz, Live[*Args.dptr] = Args.bytesize)
    ON_CALL(cuMemFreeAsync, Live.erase(Args.dptr))
    ON_CALL(cuMemFreeAsync_ptsz, Live.erase(Args.dptr))

    ON_CALL(cuMemMap, Live[Args.ptr] = Args.size)
    ON_CALL(cuMemUnmap, Live.erase(Live.lower_bound(Args.ptr),
                                   Live.lower_bound(Args.ptr + Args.size)))

    ON_CALL(cuMemHostAlloc, Live[addressOf(*Args.pp)] = Args.bytesize)
    ON_CALL(cuMemAllocHost_v2, Live[addressOf(*Args.pp)] = Args.bytesize)
    ON_CALL(cuMemHostRegister_v2, Live[addressOf(Args.p)] = Args.bytesize)
    ON_CALL(cuMemFreeHost, Live.erase(addressOf(Args.p)))
    ON_CALL(cuMemHostUnregister, Live.erase(addressOf(Args.p)))

    ON_CALL(cuLibraryLoadData, Images[*Args.library] = Args.code)
    ON_CALL(cuLibraryUnload, Images.erase(Args.library))

    ON_CALL(cuFuncSetCacheConfig, CachePreferences[Args.hfunc] = Args.config)
    ON_CALL(cuKernelSetCacheConfig, CachePreferences[Args.kernel] = Args.config)
  default:
    return;
  }
}

void Ledger::recordModule(std::string_view Cubin) {
  CubinSymbols Symbols = readSymbols(Cubin);
  std::scoped_lock Lock(Guard);
  Modules.push_back(std::move(Symbols));
}

void Ledger::recordQuery(const std::string &Kernel) {
  std::scoped_lock Lock(Guard);
  Queried.insert(Kernel);
}

bool Ledger::wasQueried(const std::string &Kernel) {
  std::scoped_lock Lock(Guard);
  return Queried.contains(Kernel);
}

std::vector<Span> Ledger::allocations() {
  std::scoped_lock Lock(Guard);
  std::vector<Span> Result;
  for (auto [Address, Bytes] : Allocations)
    if (Bytes)
      Result.push_back({Address, Bytes});
  return Result;
}

std::vector<CubinSymbols> Ledger::modulesWith(const std::string &Kernel) {
  std::scoped_lock Lock(Guard);
  std::vector<CubinSymbols> Result;
  for (const CubinSymbols &Module : Modules)
    if (Module.Functions.contains(Kernel))
      Result.push_back(Module);
  return Result;
}

const void *Ledger::imageOf(CUlibrary Library) {
  std::scoped_lock Lock(Guard);
  return Images[Library];
}

std::optional<CUfunc_cache> Ledger::cachePreference(const void *Handle) {
  std::scoped_lock Lock(Guard);
  auto Found = CachePreferences.find(Handle);
  if (Found == CachePreferences.end())
    return std::nullopt;
  return Found->second;
}

} // namespace regopt::replay
