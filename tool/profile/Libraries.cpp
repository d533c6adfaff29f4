#include "Libraries.h"

#include <fstream>

#include <dlfcn.h>
#include <link.h>

namespace regopt::profile {

/// What cuptiGetVersion gives for CUDA 12.4, and cuDriverGetVersion.
constexpr uint32_t OldestCupti = 22;
constexpr int OldestDriver = 12040;

template <typename Function>
static bool find(void *Library, const char *Name, Function *&Slot) {
  Slot = reinterpret_cast<Function *>(Library ? dlsym(Library, Name) : nullptr);
  return Slot;
}

static void *driver() {
  return dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
}

std::string Cupti::describe(CUptiResult Status) const {
  const char *Text = nullptr;
  GetResultString(Status, &Text);
  return Text ? Text : "error " + std::to_string(Status);
}

/// Empty when the driver's age is no reason for a CUPTI of Version to refuse.
static std::string whyDriverIsTooOld(uint32_t Version) {
  decltype(&cuDriverGetVersion) GetVersion = nullptr;
  int Driver = 0;
  if (!find(driver(), "cuDriverGetVersion", GetVersion) || GetVersion(&Driver))
    return "";
  const std::string Text = "the driver is too old: it is for CUDA " +
                           std::to_string(Driver / 1000) + "." +
                           std::to_string(Driver % 1000 / 10);
  if (Driver < OldestDriver)
    return Text + ", and regopt needs 12.4 or later";
  // From CUDA 13 on, CUPTI's version is the toolkit's: 130001 for 13.0.1.
  if (const int Major = Version / 10000; Major > Driver / 1000)
    return Text + ", and CUPTI is from CUDA " + std::to_string(Major) +
           "; name an older CUPTI in REGOPT_CUPTI";
  return "";
}

/// A copy that the program has loaded, as PyTorch does, comes first: it fits
/// the program's CUDA, and two copies do not know of each other.
static std::vector<std::string> candidates() {
  std::vector<std::string> Paths;
  const bool IsUsersChoice = std::getenv("REGOPT_CUPTI");
  if (!IsUsersChoice)
    for (const std::string &Path : listBinaries())
      if (Path.substr(Path.rfind('/')).starts_with("/libcupti"))
        Paths.push_back(Path);
  if (const char *Toolkits = std::getenv(CuptiVariable))
    Paths.emplace_back(Toolkits);
  if (!IsUsersChoice)
    Paths.insert(Paths.end(), {"libcupti.so.13", "libcupti.so.12"});
  return Paths;
}

std::string subscribe(Cupti &Into, CUpti_CallbackFunc OnEvent) {
  std::string Refusal, Absence;
  for (const std::string &Path : candidates()) {
    void *Library = dlopen(Path.c_str(), RTLD_NOW);
    if (!Library) {
      if (Absence.empty())
        Absence = dlerror();
      continue;
    }
    decltype(&cuptiGetVersion) GetVersion = nullptr;
    decltype(&cuptiSubscribe) Subscribe = nullptr;
    uint32_t Version = 0;
    std::string Why;
    if (!find(Library, "cuptiGetVersion", GetVersion) ||
        !find(Library, "cuptiSubscribe", Subscribe) ||
        !find(Library, "cuptiEnableCallback", Into.EnableCallback) ||
        !find(Library, "cuptiActivitySetAttribute", Into.SetAttribute) ||
        !find(Library, "cuptiActivityRegisterCallbacks",
              Into.RegisterCallbacks) ||
        !find(Library, "cuptiActivityEnable", Into.Enable) ||
        !find(Library, "cuptiActivityFlushAll", Into.FlushAll) ||
        !find(Library, "cuptiActivityGetNextRecord", Into.GetNextRecord) ||
        !find(Library, "cuptiActivityGetNumDroppedRecords", Into.GetDropped) ||
        !find(Library, "cuptiGetResultString", Into.GetResultString)) {
      Why = "'" + Path + "' is not CUPTI";
    } else if (GetVersion(&Version) || Version < OldestCupti) {
      Why =
          "'" + Path +
          "' is too old; name the CUPTI of CUDA 12.4 or later in REGOPT_CUPTI";
    } else {
      const CUptiResult Status = Subscribe(&Into.Subscriber, OnEvent, nullptr);
      if (Status == CUPTI_SUCCESS)
        return "";
      if (Status == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
        return "another profiler or a debugger has taken CUPTI; run the "
               "program without it";
      Why = whyDriverIsTooOld(Version);
      if (Why.empty())
        Why = "'" + Path +
              "' will not follow the program: " + Into.describe(Status);
    }
    if (Refusal.empty())
      Refusal = Why;
  }
  return Refusal.empty() ? "CUPTI cannot be loaded (" + Absence +
                               "); install it, or name its library in "
                               "REGOPT_CUPTI"
                         : Refusal;
}

std::map<unsigned, GpuRecord> listGpus() {
  decltype(&cuDeviceGetCount) GetCount = nullptr;
  decltype(&cuDeviceGetName) GetName = nullptr;
  decltype(&cuDeviceGetAttribute) GetAttribute = nullptr;
  void *Driver = driver();
  int Count = 0;
  if (!find(Driver, "cuDeviceGetCount", GetCount) ||
      !find(Driver, "cuDeviceGetName", GetName) ||
      !find(Driver, "cuDeviceGetAttribute", GetAttribute) || GetCount(&Count))
    return {};
  std::map<unsigned, GpuRecord> Gpus;
  for (CUdevice Device = 0; Device < Count; ++Device) {
    auto Ask = [&](CUdevice_attribute Which) {
      int Value = 0;
      GetAttribute(&Value, Which, Device);
      return unsigned(Value);
    };
    char Name[256] = "";
    GetName(Name, sizeof Name - 1, Device);
    Gpus[Device] = {Name,
                    Ask(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10 +
                        Ask(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
                    Ask(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)};
  }
  return Gpus;
}

std::vector<size_t> parameterSizes(void *Handle) {
  // It is asked at each launch, so the driver's functions are found once.
  static const struct Functions {
    decltype(&cuFuncGetName) GetName = nullptr;
    CUresult (*OfFunction)(void *, size_t, size_t *, size_t *) = nullptr;
    decltype(OfFunction) OfKernel = nullptr;

    Functions() {
      find(driver(), "cuFuncGetName", GetName);
      find(driver(), "cuFuncGetParamInfo", OfFunction);
      find(driver(), "cuKernelGetParamInfo", OfKernel);
    }
  } Driver;
  if (!Driver.GetName)
    return {};
  const char *Name = nullptr;
  std::vector<size_t> Sizes;
  if (const auto GetInfo =
          Driver.GetName(&Name, static_cast<CUfunction>(Handle))
              ? Driver.OfKernel
              : Driver.OfFunction)
    for (size_t Offset = 0, Bytes = 0;
         !GetInfo(Handle, Sizes.size(), &Offset, &Bytes);)
      Sizes.push_back(Bytes);
  return Sizes;
}

uint64_t countLoads() {
  uint64_t Loads = 0;
  dl_iterate_phdr(
      [](dl_phdr_info *Info, size_t, void *Result) {
        *static_cast<uint64_t *>(Result) = Info->dlpi_adds;
        return 1;
      },
      &Loads);
  return Loads;
}

/// The loader's own names may be relative to a folder that the program has
/// left.
std::set<std::string> listBinaries() {
  std::set<std::string> Paths;
  std::ifstream Maps("/proc/self/maps");
  for (std::string Line; std::getline(Maps, Line);)
    if (const size_t Path = Line.find('/'); Path != Line.npos &&
                                            Line.find(" r-xp ") < Path &&
                                            !Line.ends_with(" (deleted)"))
      Paths.insert(Line.substr(Path));
  return Paths;
}

} // namespace regopt::profile
