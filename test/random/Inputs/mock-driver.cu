// A libcuda whose kernels write nothing. In a regopt build, those named in the
// variables FAULTS, HANGS, CRASHES and DIFFERS do as these say.
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <cuda.h>
#include <fstream>
#include <list>
#include <set>
#include <string>
#include <unistd.h>

struct CUfunc_st {
  std::string Name;
  bool IsRewritten;
};
struct CUmod_st {
  std::list<CUfunc_st> Kernels;
};

/// As in the real driver, a fault shows at the next wait and never goes away.
static CUresult State = CUDA_ERROR_NOT_INITIALIZED;
static CUfunction Launched;

static bool launchedOneThat(const char *Does) {
  const char *Name = std::getenv(Does);
  return Name && Launched->IsRewritten && Launched->Name.find(Name) != std::string::npos;
}

CUresult cuInit(unsigned) {
  if (State == CUDA_ERROR_NOT_INITIALIZED)
    State = std::getenv("NO_DEVICE") ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
  return State;
}
CUresult cuGetErrorString(CUresult Error, const char **Text) {
  *Text = Error == CUDA_ERROR_MISALIGNED_ADDRESS ? "misaligned address" : nullptr;
  return *Text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
CUresult cuDeviceGet(CUdevice *Device, int) { return *Device = 0, State; }
CUresult cuDeviceGetAttribute(int *Value, CUdevice_attribute Which, CUdevice) {
  return *Value = Which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 9 : 0, State;
}
CUresult cuDevicePrimaryCtxRetain(CUcontext *Context, CUdevice) { return *Context = nullptr, State; }
CUresult cuCtxSetCurrent(CUcontext) { return State; }
CUresult cuCtxSetLimit(CUlimit, size_t) { return State; }
CUresult cuMemAlloc(CUdeviceptr *Address, size_t) { return *Address = 256, State; }
CUresult cuMemcpyHtoD(CUdeviceptr, const void *, size_t) { return State; }
CUresult cuMemsetD32(CUdeviceptr, unsigned, size_t) { return State; }

/// Each kernel has a section for its parameters.
CUresult cuModuleLoad(CUmodule *Module, const char *Path) {
  const std::string Prefix = ".nv.constant0.";
  std::set<std::string> Names;
  std::ifstream File(Path);
  for (std::string Text; std::getline(File, Text, '\0');)
    if (Text.rfind(Prefix, 0) == 0)
      Names.insert(Text.substr(Prefix.size()));
  *Module = new CUmod_st;
  for (const std::string &Name : Names)
    (*Module)->Kernels.push_front({Name, std::strstr(Path, ".regopt.cubin") != nullptr});
  return Names.empty() ? CUDA_ERROR_INVALID_IMAGE : State;
}
CUresult cuModuleUnload(CUmodule Module) { return delete Module, State; }
CUresult cuModuleGetFunctionCount(unsigned *Count, CUmodule Module) {
  return *Count = Module->Kernels.size(), State;
}
CUresult cuModuleEnumerateFunctions(CUfunction *Kernels, unsigned, CUmodule Module) {
  for (CUfunc_st &Kernel : Module->Kernels)
    *Kernels++ = &Kernel;
  return State;
}
CUresult cuFuncGetName(const char **Name, CUfunction Kernel) { return *Name = Kernel->Name.c_str(), State; }
CUresult cuFuncLoad(CUfunction) { return State; }
CUresult cuLaunchKernel(CUfunction Kernel, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                        unsigned, CUstream, void **, void **) {
  return Launched = Kernel, State;
}
CUresult cuMemcpyDtoH(void *To, CUdeviceptr, size_t Bytes) {
  if (launchedOneThat("FAULTS"))
    State = CUDA_ERROR_MISALIGNED_ADDRESS;
  while (launchedOneThat("HANGS"))
    pause();
  if (launchedOneThat("CRASHES"))
    std::raise(SIGKILL);
  std::memset(To, 0, Bytes);
  static_cast<char *>(To)[Bytes - 1] = launchedOneThat("DIFFERS");
  return State;
}
