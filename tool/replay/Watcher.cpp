#include "Watcher.h"

#include "Ancestors.h"
#include "Failure.h"
#include "Replayer.h"
#include "Streams.h"

#include <cstdlib>

namespace regopt::replay {

Watcher::Answer Watcher::ask(void *Handle) {
  const char *Symbol = symbolOf(Handle);
  // The driver will turn that launch down.
  if (!Symbol)
    return Answer::Ignore;
  auto Ask = [&](const Message &Question) {
    Link.send(Question);
    return Link.receive().value_or(Message{"ignore"})[0];
  };
  if (!IgnoredSymbols.contains(Symbol)) {
    Link = Channel::connectTo(Socket);
    if (Ask({"kernel", Symbol}) != "identify")
      IgnoredSymbols.insert(Symbol);
  }
  if (!IgnoredSymbols.contains(Symbol)) {
    reportFailuresOver(&Link, "refused");
    CUcontext Context = nullptr;
    cuCtxGetCurrent(&Context);
    Message &Identity = Identities[{Handle, Context}];
    if (Identity.empty())
      Identity = LoadedKernel(Handle, History).identify();
    const std::string Said = Ask(Identity);
    IsStopped = Said == "stop";
    if (IsStopped)
      return Answer::Stop;
    reportFailuresOver(nullptr, "refused");
    if (Said == "pass")
      return Answer::Pass;
  }
  Ignored.insert(Handle);
  return Answer::Ignore;
}

void Watcher::onLaunch(const Launch &Call) {
  std::scoped_lock Lock(Asking);
  if (Ignored.contains(Call.Handle) || isCapturing(Call.Config.hStream))
    return;
  CUcontext Context = contextOf(Call.Config.hStream);
  if (!Context)
    return;
  const InContext Entered(Context);
  if (ask(Call.Handle) != Answer::Stop)
    return;
  const LoadedKernel Kernel(Call.Handle, History);
  reportIfStoodIn(Link, Call, Kernel);
  finishEarlierWork();
  serve(Link, Call, Kernel, {});
}

void Watcher::stopInGraph(const Executable &Whole, size_t Index,
                          CUstream Stream, CUcontext Context) {
  const Launch Call =
      std::get<KernelNode>(Whole.Nodes[Index].Work).launchOn(Stream);
  const LoadedKernel Kernel(Call.Handle, History);
  reportIfStoodIn(Link, Call, Kernel);
  finishEarlierWork();
  std::vector<Span> Allocated;
  {
    const InContext Entered(Context);
    finishEarlierWork();
    Allocated = runAncestors(Whole, Index, Graphs.deviceMayLaunch(), History);
  }
  allowSharedMemory(Kernel.Function, Call.Config.sharedMemBytes);
  serve(Link, Call, Kernel, Allocated);
}

void Watcher::onGraph(const Executable &Whole, CUstream Stream) {
  CUcontext Context = contextOf(Stream);
  std::scoped_lock Lock(Asking);
  for (size_t Index : Whole.Nodes.order()) {
    const Node &Each = Whole.Nodes[Index];
    const auto *Kernel = std::get_if<KernelNode>(&Each.Work);
    if (!Context || !Kernel || Ignored.contains(Kernel->handle()))
      continue;
    const std::string Uncounted = Whole.whyUncounted(Index);
    if (!Each.IsEnabled && Whole.LostAt.empty())
      continue;
    const InContext Entered(Kernel->Call.ctx ? Kernel->Call.ctx : Context);
    const Answer Said = ask(Kernel->handle());
    // No later launch could be told by its number either.
    if (Said == Answer::Pass && !Uncounted.empty())
      fail("cannot replay the kernel: " + Uncounted);
    if (Said == Answer::Stop && !Uncounted.empty())
      fail(Uncounted);
    if (Said == Answer::Stop)
      stopInGraph(Whole, Index, Stream, Context);
  }
}

void Watcher::onQuery(const Query &Question) {
  const char *Symbol = symbolOf(Question.Handle);
  if (!Symbol)
    return;
  History.recordQuery(Symbol);
  const char *Replaced = std::getenv(StandInForVariable);
  if (!Replaced || std::strcmp(Replaced, Symbol) != 0)
    return;

  std::scoped_lock Lock(Asking);
  // A load must not spoil a capture that is under way.
  CUstreamCaptureMode Mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  cuThreadExchangeStreamCaptureMode(&Mode);
  CUcontext Context = nullptr;
  cuCtxGetCurrent(&Context);
  CUfunction &StandIn = StandIns[Context];
  if (CUmodule Module = nullptr; !StandIn) {
    require(cuModuleLoad(&Module, std::getenv(StandInFileVariable)),
            "load the candidate");
    require(cuModuleGetFunction(&StandIn, Module,
                                std::getenv(StandInSymbolVariable)),
            "find the candidate's kernel");
  }
  LoadedKernel(Question.Handle, History).copySettings(StandIn);
  require(Question.AnswerFor(StandIn), "ask the driver about the candidate");
  cuThreadExchangeStreamCaptureMode(&Mode);
}

void Watcher::beforeCall(CUpti_CallbackId Call, const void *Arguments) {
  // The program's other threads must leave the GPU alone from now on.
  while (IsStopped)
    pause();
  if (const std::optional<Launch> Found = readLaunch(Call, Arguments))
    onLaunch(*Found);
  else if (const auto Launched = readGraphLaunch(Call, Arguments))
    if (const auto Whole = Graphs.find(Launched->Handle);
        Whole && !isCapturing(Launched->Stream))
      onGraph(*Whole, Launched->Stream);
}

/// Whether the driver may now give a kernel's handle to another.
static bool unloadsCode(CUpti_CallbackId Call) {
  switch (Call) {
  case CUPTI_DRIVER_TRACE_CBID_cuModuleUnload:
  case CUPTI_DRIVER_TRACE_CBID_cuLibraryUnload:
  case CUPTI_DRIVER_TRACE_CBID_cuCtxDestroy_v2:
  case CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxRelease:
  case CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxRelease_v2:
  case CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxReset:
  case CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxReset_v2:
    return true;
  default:
    return false;
  }
}

void Watcher::afterCall(CUpti_CallbackId Call, const CUpti_CallbackData &Data) {
  const void *Arguments = Data.functionParams;
  History.recordCall(Call, Arguments);
  // Kernels may launch such a graph from now on, unseen.
  if (const auto New = Graphs.recordCall(Call, Data); New && New->IsForDevice)
    onGraph(*New, nullptr);
  if (const std::optional<Query> Question = readQuery(Call, Arguments))
    onQuery(*Question);
  if (const auto Launched = readGraphLaunch(Call, Arguments))
    if (const auto Whole = Graphs.find(Launched->Handle))
      for (size_t Index : Whole->Nodes.order())
        if (auto *Memory = std::get_if<MemoryNode>(&Whole->Nodes[Index].Work))
          History.recordAllocation(Memory->Allocation);
  if (unloadsCode(Call)) {
    std::scoped_lock Lock(Asking);
    Ignored.clear();
    Identities.clear();
  }
}

void Watcher::onModule(std::string_view Cubin) {
  if (!IsStopped)
    History.recordModule(Cubin);
}

} // namespace regopt::replay
