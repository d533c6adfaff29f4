// What the program has told the driver so far, and the driver will not repeat.
#ifndef REGOPT_TOOL_REPLAY_LEDGER_H
#define REGOPT_TOOL_REPLAY_LEDGER_H

#include "Driver.h"
#include "Replay/CubinSymbols.h"

#include <mutex>
#include <optional>
#include <set>
#include <vector>

namespace regopt::replay {

struct Span {
  CUdeviceptr Address = 0;
  size_t Bytes = 0;
};

/// Any thread may call any member.
class Ledger {
public:
  /// Call has returned with success.
  void recordCall(CUpti_CallbackId Call, const void *Arguments);
  /// With no bytes, the address is freed.
  void recordAllocation(Span Memory);
  void recordModule(std::string_view Cubin);
  void recordQuery(const std::string &Kernel);

  /// What is allocated, mapped or pinned, on any device.
  std::vector<Span> allocations();
  /// The loaded modules that define a kernel of this symbol, oldest first.
  std::vector<CubinSymbols> modulesWith(const std::string &Kernel);
  /// The kernels of this symbol that the program has taken from libraries.
  std::vector<std::pair<CUlibrary, CUkernel>>
  libraryKernels(const std::string &Symbol);
  /// Null unless the program has taken the module from a library.
  CUlibrary libraryOf(CUmodule Module);
  /// What the library was loaded from, or null.
  const void *imageOf(CUlibrary Library);
  /// Handle is a CUfunction or a CUkernel.
  std::optional<CUfunc_cache> cachePreference(const void *Handle);
  /// Whether the program has asked about a kernel of this symbol.
  bool wasQueried(const std::string &Kernel);

private:
  void forgetLibrary(CUlibrary Library);

  std::mutex Guard;
  std::map<CUdeviceptr, size_t> Allocations;
  std::vector<CubinSymbols> Modules;
  std::map<CUlibrary, const void *> Images;
  std::multimap<std::string, std::pair<CUlibrary, CUkernel>> LibraryKernels;
  std::map<CUmodule, CUlibrary> LibraryModules;
  std::map<const void *, CUfunc_cache> CachePreferences;
  std::set<std::string> Queried;
};

} // namespace regopt::replay

#endif
