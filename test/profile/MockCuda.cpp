#include "MockCuda.h"

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <set>

#include <cupti.h>
#include <dlfcn.h>
#include <unistd.h>

namespace {

/// As that of a later CUPTI, it is longer than the library knows.
struct Record {
  CUpti_ActivityKernel9 Known;
  uint64_t Added[3];
};

struct State {
  CUpti_CallbackFunc OnEvent = nullptr;
  std::set<std::pair<CUpti_CallbackDomain, CUpti_CallbackId>> Watched;
  CUpti_BuffersCallbackRequestFunc Request = nullptr;
  CUpti_BuffersCallbackCompleteFunc Complete = nullptr;
  bool IsTiming = false;

  std::mutex Lock;
  uint8_t *Buffer = nullptr;
  size_t Room = 0, Filled = 0;
  bool HasRunningKernel = false;
  std::optional<Record> Late;
  std::atomic<size_t> Dropped = 0, Flushes = 0;
  uint32_t Calls = 0;
  uint64_t Clock = 1;

  void notify(CUpti_CallbackDomain Domain, CUpti_CallbackId Id,
              const void *Data) const {
    if (Watched.contains({Domain, Id}))
      OnEvent(nullptr, Domain, Id, Data);
  }

  void deliver() {
    if (Buffer)
      Complete(nullptr, 0, Buffer, Room, Filled);
    Buffer = nullptr;
    Room = Filled = 0;
  }

  void append(const Record &Each) {
    if (size_t Most = 0; Filled + sizeof Each > Room) {
      deliver();
      Request(&Buffer, &Room, &Most);
    }
    std::memcpy(Buffer + Filled, &Each, sizeof Each);
    Filled += sizeof Each;
  }
};

State &state() {
  static auto *Only = new State;
  return *Only;
}

int setting(const char *Name, int Default) {
  const char *Value = std::getenv(Name);
  return Value ? std::strtol(Value, nullptr, 10) : Default;
}

} // namespace

void mock::start() {
  if (const char *Path = std::getenv("CUDA_INJECTION64_PATH"))
    reinterpret_cast<int (*)()>(
        dlsym(dlopen(Path, RTLD_NOW), "InitializeInjection"))();
  state().notify(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_CREATED,
                 nullptr);
}

void mock::launch(const Launch &Call) {
  State &S = state();
  const std::scoped_lock Guard(S.Lock);
  Record Made = {};
  CUpti_ActivityKernel9 &K = Made.Known;
  K.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
  K.name = Call.Symbol;
  K.registersPerThread = Call.Registers;
  K.staticSharedMemory = Call.StaticSharedBytes;
  K.dynamicSharedMemory = Call.Size.SharedBytes;
  K.deviceId = Call.Gpu;
  K.gridX = Call.Size.Grid[0];
  K.gridY = Call.Size.Grid[1];
  K.gridZ = Call.Size.Grid[2];
  K.blockX = Call.Size.Block[0];
  K.blockY = Call.Size.Block[1];
  K.blockZ = Call.Size.Block[2];
  K.streamId = Call.Stream;
  K.correlationId = S.Calls += !Call.IsNode;
  if (Call.Nanoseconds) {
    K.start = S.Clock - Call.Overlap;
    K.end = S.Clock += Call.Nanoseconds;
  }
  S.HasRunningKernel |= !Call.Nanoseconds;
  if (S.IsTiming && Call.IsLate) {
    S.Late = Made;
  } else if (S.IsTiming) {
    S.append(Made);
    if (S.Late)
      S.append(*S.Late);
    S.Late.reset();
  }

  CUresult Result = CUDA_SUCCESS;
  CUpti_CallbackData Data = {};
  Data.callbackSite = CUPTI_API_EXIT;
  Data.functionReturnValue = &Result;
  Data.correlationId = S.Calls;
  int Values[] = {7, Call.Argument};
  void *Addresses[] = {&Values[0], &Values[1]};
  const cuLaunchKernel_params Parameters = {.kernelParams = Addresses};
  Data.functionParams = &Parameters;
  Data.symbolName = Call.Symbol;
  S.notify(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
           &Data);
}

void mock::drop(size_t Records) { state().Dropped += Records; }

void mock::steal() { state().IsTiming = false; }

void mock::failFatally() {
  CUpti_StateData Data = {};
  Data.notification.message = "out of memory";
  state().notify(CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR, &Data);
}

void mock::awaitFlush() {
  // The first may have begun before now, and the second writes before the
  // third.
  for (const size_t Wanted = state().Flushes + 3; state().Flushes < Wanted;)
    usleep(1000);
}

// NVIDIA's headers fix the names.
// NOLINTBEGIN(readability-identifier-naming)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUresult cuDriverGetVersion(int *Version) {
  *Version = setting("MOCK_DRIVER", 13000);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *Count) {
  *Count = 2;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *Name, int Room, CUdevice Device) {
  std::snprintf(Name, Room, "Mock %s", Device ? "A100" : "H100");
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *Value, CUdevice_attribute Which,
                              CUdevice Device) {
  *Value = 0;
  if (Which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
    *Value = Device ? 8 : 9;
  if (Which == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)
    *Value = Device ? 108 : 132;
  return CUDA_SUCCESS;
}

/// The runtime passes a CUkernel for a CUfunction.
CUresult cuFuncGetName(const char **, CUfunction) {
  return CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuKernelGetParamInfo(CUkernel, size_t Index, size_t *Offset,
                              size_t *Bytes) {
  *Offset = Index * (*Bytes = sizeof(int));
  return Index < 2 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUptiResult cuptiGetVersion(uint32_t *Version) {
  *Version = setting("MOCK_CUPTI", 130001);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult, const char **Text) {
  *Text = "CUPTI_ERROR_MOCK";
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *, CUpti_CallbackFunc OnEvent,
                           void *) {
  state().OnEvent = OnEvent;
  return CUptiResult(setting("MOCK_SUBSCRIBE", CUPTI_SUCCESS));
}

CUptiResult cuptiEnableCallback(uint32_t, CUpti_SubscriberHandle,
                                CUpti_CallbackDomain Domain,
                                CUpti_CallbackId Id) {
  state().Watched.emplace(Domain, Id);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute, size_t *,
                                      void *) {
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc Request,
                               CUpti_BuffersCallbackCompleteFunc Complete) {
  state().Request = Request;
  state().Complete = Complete;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind Kind) {
  state().IsTiming = Kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t Flags) {
  State &S = state();
  const std::scoped_lock Guard(S.Lock);
  if (Flags == CUPTI_ACTIVITY_FLAG_FLUSH_FORCED || !S.HasRunningKernel)
    S.deliver();
  ++S.Flushes;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *Buffer, size_t Filled,
                                       CUpti_Activity **Last) {
  uint8_t *Next =
      *Last ? reinterpret_cast<uint8_t *>(*Last) + sizeof(Record) : Buffer;
  *Last = reinterpret_cast<CUpti_Activity *>(Next);
  return Next < Buffer + Filled ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext, uint32_t,
                                              size_t *Dropped) {
  *Dropped = state().Dropped.exchange(0);
  return CUPTI_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
// NOLINTEND(readability-identifier-naming)
