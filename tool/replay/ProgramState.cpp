#include "ProgramState.h"

#include <algorithm>
#include <cstring>

namespace regopt::replay {

std::vector<Variable>
locateVariables(CUmodule Module, CUlibrary Library,
                const std::vector<VariableSymbol> &Symbols) {
  std::vector<Variable> Found;
  for (const VariableSymbol &Each : Symbols) {
    Span Where;
    const char *Symbol = Each.Symbol.c_str();
    if ((Library && cuLibraryGetManaged(&Where.Address, &Where.Bytes, Library,
                                        Symbol) == CUDA_SUCCESS) ||
        cuModuleGetGlobal(&Where.Address, &Where.Bytes, Module, Symbol) ==
            CUDA_SUCCESS)
      Found.push_back({Each, Where});
  }
  return Found;
}

/// The address by which this device's kernels reach Pointer. Zero when they
/// cannot: it was freed with its context, or is another GPU's alone.
static CUdeviceptr deviceAddress(CUdeviceptr Pointer) {
  CUdeviceptr Address = 0;
  if (cuPointerGetAttribute(&Address, CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
                            Pointer) != CUDA_SUCCESS)
    return 0;
  unsigned Access = CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE;
  cuPointerGetAttribute(&Access, CU_POINTER_ATTRIBUTE_ACCESS_FLAGS, Pointer);
  return Access == CU_POINTER_ATTRIBUTE_ACCESS_FLAG_NONE ? 0 : Address;
}

static bool covers(const std::vector<Span> &Memory, CUdeviceptr Pointer) {
  return std::ranges::any_of(Memory, [&](const Span &Each) {
    return Pointer - Each.Address <= Each.Bytes;
  });
}

static std::vector<Span> disjoint(std::vector<Span> Memory) {
  std::ranges::sort(Memory, {}, &Span::Address);
  std::vector<Span> Result;
  for (const Span &Each : Memory) {
    Span *Last = Result.empty() ? nullptr : &Result.back();
    if (Last && Each.Address < Last->Address + Last->Bytes)
      Last->Bytes = std::max<size_t>(Last->Bytes,
                                     Each.Address + Each.Bytes - Last->Address);
    else
      Result.push_back(Each);
  }
  return Result;
}

std::vector<Span> writableMemory(const Launch &Call, CUfunction Kernel,
                                 const std::vector<Span> &Allocations,
                                 std::vector<Span> Reachable) {
  std::vector<Span> Memory = std::move(Reachable);
  for (const Span &Each : Allocations)
    if (CUdeviceptr Address = deviceAddress(Each.Address))
      Memory.push_back({Address, Each.Bytes});

  // An argument may point at what no call of this process allocated: another
  // module's variable, or memory that another process shares.
  for (std::string_view Argument : Call.arguments(Kernel))
    for (CUdeviceptr Pointer = 0; Argument.size() >= sizeof(Pointer);
         Argument.remove_prefix(sizeof(Pointer))) {
      std::memcpy(&Pointer, Argument.data(), sizeof(Pointer));
      Span Whole;
      if (Pointer && !covers(Memory, Pointer) &&
          deviceAddress(Pointer) == Pointer &&
          cuMemGetAddressRange(&Whole.Address, &Whole.Bytes, Pointer) ==
              CUDA_SUCCESS)
        Memory.push_back(Whole);
    }
  return disjoint(std::move(Memory));
}

} // namespace regopt::replay
