#include "Arguments.h"

namespace regopt::profile {

/// The kernel and its arguments. Each _ptsz call takes the same as the plain.
static std::pair<void *, void **> launched(CUpti_CallbackId Call,
                                           const void *Arguments) {
  if (Call == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx ||
      Call == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz) {
    const auto &From = *static_cast<const cuLaunchKernelEx_params *>(Arguments);
    return {From.f, From.kernelParams};
  }
  const auto &From = *static_cast<const cuLaunchKernel_params *>(Arguments);
  return {From.f, From.kernelParams};
}

void ArgumentLog::add(CUpti_CallbackId Call, const CUpti_CallbackData &Data) {
  const auto [Handle, Values] = launched(Call, Data.functionParams);
  if (!Values || !Data.symbolName)
    return;
  // Asked each time: a handle goes to another kernel once its module is
  // unloaded.
  const std::vector<size_t> Sizes = parameterSizes(Handle);
  std::vector<std::string_view> Each;
  std::string All;
  for (size_t Bytes : Sizes)
    All += Each.emplace_back(static_cast<const char *>(Values[Each.size()]),
                             Bytes);
  const std::scoped_lock Guard(Lock);
  Kernel &Known = Kernels[Data.symbolName];
  if (All == Known.Last)
    return;
  Known.Last = std::move(All);
  Known.Steady.add(SteadyArguments::of(Each));
}

std::map<std::string, SteadyArguments> ArgumentLog::steady() {
  const std::scoped_lock Guard(Lock);
  std::map<std::string, SteadyArguments> All;
  for (const auto &[Symbol, Known] : Kernels)
    All[Symbol] = Known.Steady;
  return All;
}

} // namespace regopt::profile
