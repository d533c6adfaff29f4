// Compiles a file with NVRTC, which is given no headers, and prints the log.
//
//   regopt rewrite kernel.cu -o kernel.jit.cu -- -arch=sm_90
//   nvcc jit.cpp -lnvrtc -o jit
//   ./jit kernel.jit.cu -arch=sm_90 --ptxas-options=-v
#include <cstdio>
#include <fstream>
#include <nvrtc.h>
#include <sstream>
#include <string>

int main(int Argc, char **Argv) {
  std::ifstream File(Argc > 1 ? Argv[1] : "");
  if (!File) {
    std::fputs("usage: jit FILE [NVRTC_OPTIONS...]\n", stderr);
    return 2;
  }
  std::stringstream Source;
  Source << File.rdbuf();

  nvrtcProgram Program;
  if (nvrtcCreateProgram(&Program, Source.str().c_str(), Argv[1], 0, nullptr,
                         nullptr) != NVRTC_SUCCESS)
    return 1;
  const nvrtcResult Result = nvrtcCompileProgram(Program, Argc - 2, Argv + 2);
  size_t Size = 0;
  nvrtcGetProgramLogSize(Program, &Size);
  std::string Log(Size, '\0');
  nvrtcGetProgramLog(Program, Log.data());
  std::puts(Log.c_str());
  nvrtcDestroyProgram(&Program);
  return Result == NVRTC_SUCCESS ? 0 : 1;
}
