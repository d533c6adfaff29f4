// The way in. The driver loads the library that CUDA_INJECTION64_PATH names and
// calls InitializeInjection, which has CUPTI report every driver call. The
// runtime's calls end in the driver's, so those need no hooks of their own.
#include "Failure.h"
#include "LoadedKernel.h"
#include "Queries.h"
#include "Replayer.h"

#include <atomic>
#include <cstdlib>
#include <set>

#include <dlfcn.h>

namespace regopt::replay {
namespace {

struct Process {
  std::string Socket;
  Ledger History;
  std::mutex Asking;
  std::set<std::string, std::less<>> Ignored;
  /// By handle, those that regopt has asked about. None once it has said that
  /// it wants another function of that symbol.
  std::map<std::pair<void *, std::string>, std::optional<Message>> Identities;
  /// By the context that it is loaded in.
  std::map<CUcontext, CUfunction> StandIns;
  std::atomic<bool> IsStopped = false;
};

} // namespace

/// Never destroyed: the runtime calls the driver from its exit handlers.
static Process &process() {
  static auto *Only = new Process;
  return *Only;
}

/// Set while this thread's driver calls are the library's own.
static thread_local bool InsideLibrary = false;

[[noreturn]] static void sleepForever() {
  for (;;)
    pause();
}

static const char *symbolOf(void *Handle, bool &IsLibraryKernel) {
  const char *Symbol = nullptr;
  IsLibraryKernel =
      cuFuncGetName(&Symbol, static_cast<CUfunction>(Handle)) != CUDA_SUCCESS;
  if (IsLibraryKernel)
    cuKernelGetName(&Symbol, static_cast<CUkernel>(Handle));
  return Symbol;
}

static void onLaunch(const Launch &Call) {
  bool IsLibraryKernel = false;
  const char *Symbol = symbolOf(Call.Handle, IsLibraryKernel);
  Process &Self = process();
  std::scoped_lock Lock(Self.Asking);
  if (!Symbol || Self.Ignored.contains(Symbol))
    return;

  const std::pair<void *, std::string> Key = {Call.Handle, Symbol};
  if (auto Known = Self.Identities.find(Key);
      Known != Self.Identities.end() && !Known->second)
    return;

  Channel Link = Channel::connectTo(Self.Socket);
  auto Ask = [&](const Message &Question) {
    Link.send(Question);
    return Link.receive().value_or(Message{"ignore"})[0];
  };
  if (Ask({"kernel", Symbol}) != "identify") {
    Self.Ignored.insert(Symbol);
    return;
  }

  reportFailuresAs("refused", Link);
  const LoadedKernel Kernel(Call.Handle, IsLibraryKernel, Symbol);
  std::optional<Message> &Identity = Self.Identities[Key];
  if (!Identity)
    Identity = Kernel.identify(Self.History);
  const std::string Answer = Ask(*Identity);
  if (Answer == "ignore")
    Identity.reset();
  if (Answer != "stop")
    return;

  Self.IsStopped = true;
  if (Call.isRecorded())
    fail("it goes into a CUDA graph, where its memory does not exist yet; "
         "launch the kernel directly while tuning");
  serve(Link, Call, Kernel, Self.History);
}

static void onQuery(const Query &Question) {
  bool IsLibraryKernel = false;
  const char *Symbol = symbolOf(Question.Handle, IsLibraryKernel);
  if (!Symbol)
    return;
  Process &Self = process();
  Self.History.recordQuery(Symbol);
  const char *Replaced = std::getenv(StandInForVariable);
  if (!Replaced || std::strcmp(Replaced, Symbol) != 0)
    return;

  std::scoped_lock Lock(Self.Asking);
  const Channel Link = Channel::connectTo(Self.Socket);
  reportFailuresAs("refused", Link);
  CUcontext Context = nullptr;
  cuCtxGetCurrent(&Context);
  CUfunction &StandIn = Self.StandIns[Context];
  if (CUmodule Module = nullptr; !StandIn) {
    require(cuModuleLoad(&Module, std::getenv(StandInFileVariable)),
            "load the candidate");
    require(cuModuleGetFunction(&StandIn, Module,
                                std::getenv(StandInSymbolVariable)),
            "find the candidate's kernel");
  }
  LoadedKernel(Question.Handle, IsLibraryKernel, Symbol)
      .copySettings(StandIn, Self.History);
  require(Question.AnswerFor(StandIn), "ask the driver about the candidate");
}

static void onDriverCall(CUpti_CallbackId Call,
                         const CUpti_CallbackData &Data) {
  if (Data.callbackSite == CUPTI_API_EXIT) {
    if (*static_cast<CUresult *>(Data.functionReturnValue) != CUDA_SUCCESS)
      return;
    process().History.recordCall(Call, Data.functionParams);
    if (std::optional<Query> Question = readQuery(Call, Data.functionParams))
      onQuery(*Question);
    return;
  }
  // The program's other threads must leave the GPU alone from now on.
  if (process().IsStopped)
    sleepForever();
  if (std::optional<Launch> Found = readLaunch(Call, Data.functionParams))
    onLaunch(*Found);
}

static void CUPTIAPI onEvent(void *, CUpti_CallbackDomain Domain,
                             CUpti_CallbackId Id, const void *Data) {
  if (Domain == CUPTI_CB_DOMAIN_RESOURCE) {
    const auto &Module = *static_cast<const CUpti_ModuleResourceData *>(
        static_cast<const CUpti_ResourceData *>(Data)->resourceDescriptor);
    process().History.recordModule({Module.pCubin, Module.cubinSize});
  } else if (!InsideLibrary) {
    InsideLibrary = true;
    onDriverCall(Id, *static_cast<const CUpti_CallbackData *>(Data));
    InsideLibrary = false;
  }
}

static void subscribe() {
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
  Find(Subscribe, "cuptiSubscribe");
  Find(EnableDomain, "cuptiEnableDomain");
  Find(EnableCallback, "cuptiEnableCallback");
  Find(Describe, "cuptiGetResultString");

  CUpti_SubscriberHandle Subscriber = nullptr;
  CUptiResult Status = Subscribe(&Subscriber, onEvent, nullptr);
  if (Status == CUPTI_SUCCESS)
    Status = EnableDomain(1, Subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
  if (Status == CUPTI_SUCCESS)
    Status = EnableCallback(1, Subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                            CUPTI_CBID_RESOURCE_MODULE_LOADED);
  if (Status != CUPTI_SUCCESS) {
    const char *Text = "unknown error";
    Describe(Status, &Text);
    fail(std::string("CUPTI will not follow the program: ") + Text);
  }
}

// NOLINTNEXTLINE(readability-identifier-naming): the driver fixes the name.
extern "C" int InitializeInjection() {
  const char *Socket = std::getenv(SocketVariable);
  if (!Socket || !process().Socket.empty())
    return 1;
  process().Socket = Socket;
  Channel Link = Channel::connectTo(Socket);
  reportFailuresAs("refused", Link);
  subscribe();
  Link.send({"started"});
  return 1;
}

} // namespace regopt::replay
