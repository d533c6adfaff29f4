#include "Launch.h"

#include "Replay/Forgiving.h"
#include "Streams.h"

namespace regopt::replay {

template <typename Call> static Launch fromPlainCall(const Call &From) {
  return {.Handle = From.f,
          .Config = {From.gridDimX, From.gridDimY, From.gridDimZ,
                     From.blockDimX, From.blockDimY, From.blockDimZ,
                     From.sharedMemBytes, From.hStream},
          .Parameters = From.kernelParams};
}

static bool shapesLaunch(const CUlaunchAttribute &Attribute) {
  switch (Attribute.id) {
  case CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION:
  case CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT:
  case CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT:
    return false;
  default:
    return true;
  }
}

static Launch fromExtendedCall(const cuLaunchKernelEx_params &From) {
  Launch Result = {.Handle = From.f,
                   .Config = *From.config,
                   .Parameters = From.kernelParams,
                   .Extra = From.extra};
  for (unsigned I = 0; I < From.config->numAttrs; ++I)
    if (shapesLaunch(From.config->attrs[I]))
      Result.Attributes.push_back(From.config->attrs[I]);
  return Result;
}

static std::optional<Launch> decode(CUpti_CallbackId Call,
                                    const void *Arguments) {
  // Each _ptsz call takes the same arguments as the plain one.
  switch (Call) {
  case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel:
  case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz: {
    const auto &From = *static_cast<const cuLaunchKernel_params *>(Arguments);
    Launch Result = fromPlainCall(From);
    Result.Extra = From.extra;
    return Result;
  }
  case CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel:
  case CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz: {
    Launch Result = fromPlainCall(
        *static_cast<const cuLaunchCooperativeKernel_params *>(Arguments));
    Result.Attributes.push_back({CU_LAUNCH_ATTRIBUTE_COOPERATIVE});
    Result.Attributes.back().value.cooperative = 1;
    return Result;
  }
  case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx:
  case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz:
    return fromExtendedCall(
        *static_cast<const cuLaunchKernelEx_params *>(Arguments));
  default:
    return std::nullopt;
  }
}

std::optional<Launch> readLaunch(CUpti_CallbackId Call, const void *Arguments) {
  std::optional<Launch> Result = decode(Call, Arguments);
  bool PerThread =
      Call == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz ||
      Call == CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz ||
      Call == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz;
  if (Result && PerThread)
    Result->Config.hStream = perThread(Result->Config.hStream);
  return Result;
}

Geometry Launch::size() const {
  return {{Config.gridDimX, Config.gridDimY, Config.gridDimZ},
          {Config.blockDimX, Config.blockDimY, Config.blockDimZ},
          Config.sharedMemBytes};
}

CUresult Launch::repeat(CUfunction Kernel, const Geometry &Size,
                        CUstream Stream) const {
  std::vector<CUlaunchAttribute> Writable = Attributes;
  const auto &[Grid, Block, SharedBytes] = Size;
  const CUlaunchConfig Again = {Grid[0],         Grid[1],
                                Grid[2],         Block[0],
                                Block[1],        Block[2],
                                SharedBytes,     Stream,
                                Writable.data(), unsigned(Writable.size())};
  return cuLaunchKernelEx(&Again, Kernel, Parameters, Extra);
}

std::vector<std::string_view> Launch::arguments(CUfunction Kernel) const {
  const char *Packed = packedArguments(Extra).data();
  std::vector<std::string_view> Result;
  if (Packed || Parameters)
    for (auto [Offset, Size] : parameterLayout(Kernel))
      Result.emplace_back(
          Packed ? Packed + Offset
                 : static_cast<const char *>(Parameters[Result.size()]),
          Size);
  return Result;
}

uint64_t Launch::digestOfArguments(CUfunction Kernel) const {
  // Linux puts heaps, stacks and mappings at random between these.
  constexpr uint64_t Lowest = 0x55ULL << 40, Highest = 1ULL << 48;
  uint64_t Digest = 0;
  for (std::string_view Argument : arguments(Kernel))
    for (size_t At = 0; At < Argument.size(); At += sizeof(uint64_t)) {
      uint64_t Word = 0;
      Argument.copy(reinterpret_cast<char *>(&Word), sizeof(Word), At);
      Digest =
          scrambled(Digest + (Word >= Lowest && Word < Highest ? 1 : Word));
    }
  return Digest;
}

std::vector<std::pair<size_t, size_t>> parameterLayout(void *Handle) {
  auto *Function = static_cast<CUfunction>(Handle);
  const char *Name = nullptr;
  const bool IsFunction = !cuFuncGetName(&Name, Function);
  std::vector<std::pair<size_t, size_t>> Layout;
  size_t Offset = 0, Size = 0;
  while (!(IsFunction
               ? cuFuncGetParamInfo(Function, Layout.size(), &Offset, &Size)
               : cuKernelGetParamInfo(static_cast<CUkernel>(Handle),
                                      Layout.size(), &Offset, &Size)))
    Layout.emplace_back(Offset, Size);
  return Layout;
}

std::string_view packedArguments(void **Extra) {
  const char *Buffer = nullptr;
  size_t Bytes = 0;
  for (void **Entry = Extra; Entry && *Entry; Entry += 2) {
    const auto Key = reinterpret_cast<size_t>(*Entry);
    if (Key == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT)
      Buffer = static_cast<const char *>(Entry[1]);
    if (Key == CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT)
      Bytes = *static_cast<const size_t *>(Entry[1]);
  }
  return {Buffer, Buffer ? Bytes : 0};
}

void allowSharedMemory(CUfunction Kernel, int Bytes) {
  constexpr auto Limit = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
  if (int Allowed = 0; Kernel && Bytes &&
                       !cuFuncGetAttribute(&Allowed, Limit, Kernel) &&
                       Allowed < Bytes)
    cuFuncSetAttribute(Kernel, Limit, Bytes);
}

} // namespace regopt::replay
