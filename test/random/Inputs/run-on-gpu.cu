// Prints for each kernel of a cubin what `regopt-random run` prints for PTX.
//
//   run-on-gpu arch           prints the GPU's architecture
//   run-on-gpu run SECONDS    reads lines FILE.cubin, and appends to FILE.out
//
// Starting the driver takes longer than all the launches, so one worker process
// serves every file. A fault poisons its context and a hang never returns, so
// either ends the worker, and a new one goes on with the next kernel.
#include "../Launch.h"
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <cuda.h>
#include <map>
#include <string>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace regopt;

/// Shared by the workers and the process that starts them.
static struct Progress {
  enum { Starting, Loading, Running } Stage;
  /// Empty between files.
  char Path[PATH_MAX];
  /// How many of its kernels were begun, and the last of them.
  unsigned Begun;
  char Kernel[256];
  char Error[256];
} *Shared;

static void check(CUresult Result) {
  if (Result == CUDA_SUCCESS)
    return;
  const char *Reason = nullptr;
  cuGetErrorString(Result, &Reason);
  std::snprintf(Shared->Error, sizeof Shared->Error, "%s (error %d)",
                Reason ? Reason : "unknown", Result);
  _exit(1);
}

static CUdevice firstDevice() {
  CUdevice Device;
  check(cuInit(0));
  check(cuDeviceGet(&Device, 0));
  return Device;
}

static void printArchitecture() {
  const CUdevice Device = firstDevice();
  int Major, Minor;
  check(cuDeviceGetAttribute(&Major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, Device));
  check(cuDeviceGetAttribute(&Minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, Device));
  std::printf("sm_%d%d\n", Major, Minor);
}

static std::map<std::string, CUfunction> kernelsOf(CUmodule Module) {
  unsigned Count;
  check(cuModuleGetFunctionCount(&Count, Module));
  std::vector<CUfunction> Kernels(Count);
  check(cuModuleEnumerateFunctions(Kernels.data(), Count, Module));
  std::map<std::string, CUfunction> ByName;
  for (CUfunction Kernel : Kernels) {
    const char *Name;
    check(cuFuncGetName(&Name, Kernel));
    ByName[Name] = Kernel;
  }
  return ByName;
}

static std::vector<uint32_t> run(CUfunction Kernel, CUdeviceptr In, CUdeviceptr Out) {
  static const std::vector<uint32_t> Input = launch::input();
  std::vector<uint32_t> Output(launch::OutputWords);
  launch::Arguments All{In, Out};
  void *Parameters[] = {&All, &All.Out, All.Words};
  const auto [X, Y, Z] = launch::Block;
  check(cuFuncLoad(Kernel));
  // A wrong kernel may have written to the input.
  check(cuMemcpyHtoD(In, Input.data(), launch::InputWords * 4));
  check(cuMemsetD32(Out, 0, launch::OutputWords));
  check(cuLaunchKernel(Kernel, 1, 1, 1, X, Y, Z, 0, nullptr, Parameters, nullptr));
  check(cuMemcpyDtoH(Output.data(), Out, launch::OutputWords * 4));
  return Output;
}

static bool nextFile() {
  Shared->Begun = 0;
  return std::scanf(" %4095[^\n]", Shared->Path) == 1;
}

static void work(unsigned Seconds) {
  CUcontext Context;
  CUdeviceptr In, Out;
  check(cuDevicePrimaryCtxRetain(&Context, firstDevice()));
  check(cuCtxSetCurrent(Context));
  // The driver cannot tell how much stack recursion and indirect calls need.
  check(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 8192));
  check(cuMemAlloc(&In, launch::InputWords * 4));
  check(cuMemAlloc(&Out, launch::OutputWords * 4));

  for (; *Shared->Path || nextFile(); *Shared->Path = 0) {
    const std::string Path = Shared->Path;
    const std::string Results = Path.substr(0, Path.rfind('.')) + ".out";
    Shared->Stage = Progress::Loading;
    if (!std::freopen(Results.c_str(), "a", stdout))
      check(CUDA_ERROR_FILE_NOT_FOUND);
    CUmodule Module;
    check(cuModuleLoad(&Module, Path.c_str()));
    unsigned Index = 0;
    for (const auto &[Name, Kernel] : kernelsOf(Module)) {
      if (Index++ < Shared->Begun)
        continue;
      Shared->Stage = Progress::Running;
      Shared->Begun = Index;
      std::snprintf(Shared->Kernel, sizeof Shared->Kernel, "%s", Name.c_str());
      alarm(Seconds);
      const std::vector<uint32_t> Output = run(Kernel, In, Out);
      alarm(0);
      launch::print(Name.c_str(), Output);
      std::fflush(stdout);
    }
    Shared->Stage = Progress::Loading;
    check(cuModuleUnload(Module));
  }
}

/// Returns why the job failed, or nothing. This process never uses the driver,
/// which does not survive a fork.
template <class Job> static std::string inWorker(Job Work) {
  Shared->Stage = Progress::Starting;
  const pid_t Worker = fork();
  if (Worker == 0) {
    Work();
    std::fflush(stdout);
    _exit(0);
  }
  int Status;
  if (Worker < 0 || waitpid(Worker, &Status, 0) < 0)
    return std::strerror(errno);
  if (WIFSIGNALED(Status))
    return WTERMSIG(Status) == SIGALRM ? "the kernel does not end" : strsignal(WTERMSIG(Status));
  return WEXITSTATUS(Status) ? Shared->Error : "";
}

int main(int Count, char **Arguments) {
  const bool Runs = Count == 3 && !std::strcmp(Arguments[1], "run") && std::atoi(Arguments[2]) > 0;
  if (!Runs && (Count != 2 || std::strcmp(Arguments[1], "arch")))
    return std::fputs("usage: run-on-gpu arch | run SECONDS\n", stderr), 2;
  Shared = static_cast<Progress *>(
      mmap(nullptr, sizeof *Shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  if (Shared == MAP_FAILED)
    return std::perror("run-on-gpu"), 1;
  // What a worker had read ahead would end with it.
  std::setvbuf(stdin, nullptr, _IONBF, 0);

  for (int Status = 0;; Status = 1) {
    const std::string Why = inWorker([&] { Runs ? work(std::atoi(Arguments[2])) : printArchitecture(); });
    if (Why.empty())
      return Status;
    switch (Shared->Stage) {
    case Progress::Starting:
      return std::fprintf(stderr, "error: cannot use the GPU: %s\n", Why.c_str()), 1;
    case Progress::Loading:
      std::fprintf(stderr, "%s: error: %s\n", Shared->Path, Why.c_str());
      *Shared->Path = 0;
      break;
    case Progress::Running:
      std::fprintf(stderr, "%s: error: %s: %s\n", Shared->Path, Shared->Kernel, Why.c_str());
    }
  }
}
