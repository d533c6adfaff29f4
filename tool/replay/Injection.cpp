// The way in. The driver loads the library that CUDA_INJECTION64_PATH names and
// calls InitializeInjection, which has CUPTI report every driver call. The
// runtime's calls end in the driver's, so those need no hooks of their own.
#include "Failure.h"
#include "Watcher.h"

#include <cstdlib>

#include <dlfcn.h>

namespace regopt::replay {

/// Set while this thread's driver calls are the library's own.
static thread_local bool InsideLibrary = false;

static void CUPTIAPI onEvent(void *Subscribed, CUpti_CallbackDomain Domain,
                             CUpti_CallbackId Id, const void *Data) {
  auto &Program = *static_cast<Watcher *>(Subscribed);
  if (Domain == CUPTI_CB_DOMAIN_RESOURCE) {
    const auto &Module = *static_cast<const CUpti_ModuleResourceData *>(
        static_cast<const CUpti_ResourceData *>(Data)->resourceDescriptor);
    Program.onModule({Module.pCubin, Module.cubinSize});
    return;
  }
  if (std::exchange(InsideLibrary, true))
    return;
  const auto &Call = *static_cast<const CUpti_CallbackData *>(Data);
  if (Call.callbackSite == CUPTI_API_ENTER)
    Program.beforeCall(Id, Call.functionParams);
  else if (*static_cast<CUresult *>(Call.functionReturnValue) == CUDA_SUCCESS)
    Program.afterCall(Id, Call);
  InsideLibrary = false;
}

/// Needed is as cuDriverGetVersion gives it.
static void requireDriver(int Needed, const std::string &Who,
                          const std::string &Advice) {
  auto Spell = [](int Version) {
    return "CUDA " + std::to_string(Version / 1000) + '.' +
           std::to_string(Version % 1000 / 10);
  };
  int Installed = 0;
  require(cuDriverGetVersion(&Installed), "ask the driver for its version");
  if (Installed < Needed)
    fail("the NVIDIA driver is too old: it is for " + Spell(Installed) +
         ", and " + Who + " needs one for " + Spell(Needed) + " or later; " +
         Advice);
}

static void subscribe(Watcher *Program) {
  const char *Path = std::getenv(CuptiVariable);
  void *Cupti = dlopen(Path ? Path : "libcupti.so", RTLD_NOW);
  if (!Cupti)
    fail(std::string("CUPTI cannot be loaded (") + dlerror() +
         "); install it, or name its library in " + CuptiVariable);
  auto Find = [&]<typename Function>(Function *&Slot, const char *Name) {
    Slot = reinterpret_cast<Function *>(dlsym(Cupti, Name));
    if (!Slot)
      fail(std::string("the CUPTI library has no ") + Name);
  };
  decltype(&cuptiSubscribe) Subscribe = nullptr;
  decltype(&cuptiEnableDomain) EnableDomain = nullptr;
  decltype(&cuptiEnableCallback) EnableCallback = nullptr;
  decltype(&cuptiGetResultString) Describe = nullptr;
  decltype(&cuptiGetVersion) GetVersion = nullptr;
  Find(GetVersion, "cuptiGetVersion");
  Find(Subscribe, "cuptiSubscribe");
  Find(EnableDomain, "cuptiEnableDomain");
  Find(EnableCallback, "cuptiEnableCallback");
  Find(Describe, "cuptiGetResultString");

  CUpti_SubscriberHandle Subscriber = nullptr;
  CUptiResult Status = Subscribe(&Subscriber, onEvent, Program);
  if (Status == CUPTI_SUCCESS)
    Status = EnableDomain(1, Subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
  if (Status == CUPTI_SUCCESS)
    Status = EnableCallback(1, Subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                            CUPTI_CBID_RESOURCE_MODULE_LOADED);
  if (Status != CUPTI_SUCCESS) {
    // From CUDA 13 on, CUPTI's version is the toolkit's, as in 130200.
    uint32_t Version = 0;
    GetVersion(&Version);
    requireDriver(Version / 10000 * 1000, "this CUPTI",
                  std::string("name an older one in ") + CuptiVariable);
    const char *Text = "unknown error";
    Describe(Status, &Text);
    fail(std::string("CUPTI will not follow the program: ") + Text);
  }
}

// NOLINTNEXTLINE(readability-identifier-naming): the driver fixes the name.
extern "C" int InitializeInjection() {
  const char *Socket = std::getenv(SocketVariable);
  // Never destroyed: the runtime calls the driver from its exit handlers.
  static Watcher *Program = nullptr;
  if (!Socket || Program)
    return 1;
  Program = new Watcher(Socket);
  reportFailuresTo(Socket);
  requireDriver(12040, "tune", "'regopt suggest' needs none");
  subscribe(Program);
  Channel::connectTo(Socket).send({"started"});
  return 1;
}

} // namespace regopt::replay
