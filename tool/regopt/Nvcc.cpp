// regopt nvcc
#include "Command.h"
#include "Launcher/Launcher.h"

using namespace regopt;

namespace {

Command Self(
    {"nvcc", "Compile as nvcc does, with the directives in force",
     "[[CACHE] NVCC] ARGS...",
     R"(Takes all that nvcc takes. It rewrites the files that have directives, runs nvcc
and checks the budgets against what ptxas reports. Your files are not changed.
A broken budget leaves no output and exits with 1; otherwise the status is
nvcc's.

NVCC is a path to nvcc. Without one, regopt takes $REGOPT_NVCC, the nvcc on
PATH, or the one in $CUDA_HOME. NVCC may also be a wrapper such as Kokkos's
nvcc_wrapper. CACHE is ccache or sccache. For nvcc's own help, run
'nvcc --help'.)",
     R"(regopt nvcc -O3 -arch=sm_90 -c step.cu -o step.o
regopt /opt/cuda-12.9/bin/nvcc -O3 -arch=sm_80 step.cu -o step
regopt ccache nvcc -O3 -arch=sm_90 -c step.cu
make NVCC='regopt nvcc'
cmake -B build -DCMAKE_CUDA_COMPILER_LAUNCHER=regopt)"},
    launchNvcc);

} // namespace
