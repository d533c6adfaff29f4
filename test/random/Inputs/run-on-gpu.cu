// Prints for each kernel of a cubin what `regopt-random run` prints for PTX.
#include "../Launch.h"
#include <cstdlib>
#include <cuda.h>
#include <map>
#include <string>

using namespace regopt;

static void check(CUresult Result, const char *Subject) {
  if (Result == CUDA_SUCCESS)
    return;
  const char *Reason = "unknown error";
  cuGetErrorString(Result, &Reason);
  std::fprintf(stderr, "run-on-gpu: error: %s: %s\n", Subject, Reason);
  std::exit(1);
}

static std::map<std::string, CUfunction> loadKernels(const char *Path) {
  CUmodule Module;
  unsigned Count;
  check(cuModuleLoad(&Module, Path), Path);
  check(cuModuleGetFunctionCount(&Count, Module), Path);
  std::vector<CUfunction> Kernels(Count);
  check(cuModuleEnumerateFunctions(Kernels.data(), Count, Module), Path);
  std::map<std::string, CUfunction> ByName;
  for (CUfunction Kernel : Kernels) {
    const char *Name;
    check(cuFuncGetName(&Name, Kernel), Path);
    ByName[Name] = Kernel;
  }
  return ByName;
}

// Writes FILE.cubin's results to FILE.out. Starting the driver takes longer
// than all the launches, so one process serves many files.
int main(int Count, char **Arguments) {
  CUdevice Device;
  CUcontext Context;
  check(cuInit(0), "driver");
  check(cuDeviceGet(&Device, 0), "device");
  check(cuDevicePrimaryCtxRetain(&Context, Device), "context");
  check(cuCtxSetCurrent(Context), "context");

  std::vector<uint32_t> Output(launch::OutputWords);
  CUdeviceptr In, Out;
  uint32_t Salt = launch::Salt;
  void *Parameters[] = {&In, &Out, &Salt};
  check(cuMemAlloc(&In, launch::InputWords * 4), "input");
  check(cuMemAlloc(&Out, launch::OutputWords * 4), "output");
  check(cuMemcpyHtoD(In, launch::input().data(), launch::InputWords * 4), "input");

  for (int I = 1; I < Count; ++I) {
    const std::string Path = Arguments[I];
    const std::string Results = Path.substr(0, Path.rfind('.')) + ".out";
    if (!std::freopen(Results.c_str(), "w", stdout))
      return std::perror(Results.c_str()), 1;
    for (const auto &[Name, Kernel] : loadKernels(Path.c_str())) {
      const auto [X, Y, Z] = launch::Block;
      const std::string Subject = Path + ": " + Name;
      check(cuFuncLoad(Kernel), Subject.c_str());
      check(cuMemsetD32(Out, 0, launch::OutputWords), Subject.c_str());
      check(cuLaunchKernel(Kernel, 1, 1, 1, X, Y, Z, 0, nullptr, Parameters, nullptr),
            Subject.c_str());
      check(cuMemcpyDtoH(Output.data(), Out, launch::OutputWords * 4), Subject.c_str());
      launch::print(Name.c_str(), Output);
    }
  }
}
