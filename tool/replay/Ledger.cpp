#include "Ledger.h"

#include "Streams.h"

namespace regopt::replay {

static CUdeviceptr addressOf(const void *Host) {
  return reinterpret_cast<CUdeviceptr>(Host);
}

void Ledger::recordAllocation(Span Memory) {
  std::scoped_lock Lock(Guard);
  if (Memory.Bytes)
    Allocations[Memory.Address] = Memory.Bytes;
  else
    Allocations.erase(Memory.Address);
}

void Ledger::forgetLibrary(CUlibrary Library) {
  Images.erase(Library);
  std::erase_if(LibraryModules,
                [&](const auto &Each) { return Each.second == Library; });
  std::erase_if(LibraryKernels,
                [&](const auto &Each) { return Each.second.first == Library; });
}

#define LOCKED(Name, ...)                                                      \
  ON_CALL(Name, std::scoped_lock Lock(Guard); __VA_ARGS__)

void Ledger::recordCall(CUpti_CallbackId Call, const void *Arguments) {
  auto &Live = Allocations;
  // What goes into a graph happens when that is launched.
  auto Queue = [&](CUstream Stream, Span Memory) {
    if (!isCapturing(Stream))
      recordAllocation(Memory);
  };
  switch (Call) {
    LOCKED(cuMemAlloc_v2, Live[*Args.dptr] = Args.bytesize)
    LOCKED(cuMemAllocPitch_v2, Live[*Args.dptr] = *Args.pPitch * Args.Height)
    LOCKED(cuMemAllocManaged, Live[*Args.dptr] = Args.bytesize)
    LOCKED(cuMemFree_v2, Live.erase(Args.dptr))

    ON_CALL(cuMemAllocAsync, Queue(Args.hStream, {*Args.dptr, Args.bytesize}))
    ON_CALL(cuMemAllocAsync_ptsz,
            Queue(perThread(Args.hStream), {*Args.dptr, Args.bytesize}))
    ON_CALL(cuMemAllocFromPoolAsync,
            Queue(Args.hStream, {*Args.dptr, Args.bytesize}))
    ON_CALL(cuMemAllocFromPoolAsync_ptsz,
            Queue(perThread(Args.hStream), {*Args.dptr, Args.bytesize}))
    ON_CALL(cuMemFreeAsync, Queue(Args.hStream, {Args.dptr}))
    ON_CALL(cuMemFreeAsync_ptsz, Queue(perThread(Args.hStream), {Args.dptr}))

    LOCKED(cuMemMap, Live[Args.ptr] = Args.size)
    LOCKED(cuMemUnmap, Live.erase(Live.lower_bound(Args.ptr),
                                  Live.lower_bound(Args.ptr + Args.size)))

    LOCKED(cuMemHostAlloc, Live[addressOf(*Args.pp)] = Args.bytesize)
    LOCKED(cuMemAllocHost_v2, Live[addressOf(*Args.pp)] = Args.bytesize)
    LOCKED(cuMemHostRegister_v2, Live[addressOf(Args.p)] = Args.bytesize)
    LOCKED(cuMemFreeHost, Live.erase(addressOf(Args.p)))
    LOCKED(cuMemHostUnregister, Live.erase(addressOf(Args.p)))

    LOCKED(cuLibraryLoadData, Images[*Args.library] = Args.code)
    LOCKED(cuLibraryGetModule, LibraryModules[*Args.pMod] = Args.library)
    LOCKED(cuLibraryGetKernel,
           LibraryKernels.insert({Args.name, {Args.library, *Args.pKernel}}))
    LOCKED(cuLibraryUnload, forgetLibrary(Args.library))

    LOCKED(cuFuncSetCacheConfig, CachePreferences[Args.hfunc] = Args.config)
    LOCKED(cuKernelSetCacheConfig, CachePreferences[Args.kernel] = Args.config)
  default:
    break;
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

std::vector<std::pair<CUlibrary, CUkernel>>
Ledger::libraryKernels(const std::string &Symbol) {
  std::scoped_lock Lock(Guard);
  std::vector<std::pair<CUlibrary, CUkernel>> Result;
  for (auto [At, End] = LibraryKernels.equal_range(Symbol); At != End; ++At)
    Result.push_back(At->second);
  return Result;
}

CUlibrary Ledger::libraryOf(CUmodule Module) {
  std::scoped_lock Lock(Guard);
  return LibraryModules[Module];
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
