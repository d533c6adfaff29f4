// regopt nvcc
#include "Command.h"
#include "Launcher.h"
#include "Nvcc/Scratch.h"

using namespace llvm;
using namespace regopt;

namespace {

/// Source has to be read more than once, so standard input goes into a file.
int launchOnStandardInput(Words Argv) {
  auto Scratch = ScratchDir::create();
  if (!Scratch)
    return fail(Scratch.takeError());
  const std::string Copy = (*Scratch)->file("stdin.cu");
  Expected<std::string> Text = readFile("/dev/stdin");
  if (Error E = Text ? writeFile(Copy, *Text) : Text.takeError())
    return fail(std::move(E));
  for (size_t I = 0; I < Argv.size(); ++I) {
    const FlagMatch Match = matchFlag(Argv[I]);
    if (Match.Spec && Match.Spec->Form != FlagForm::Switch && !Match.Value)
      ++I;
    else if (Argv[I] == "-")
      Argv[I] = Copy;
  }
  Expected<NvccCommand> Nvcc = NvccCommand::parse(Argv);
  return Nvcc ? launchNvcc(*Nvcc, outs(), errs()) : fail(Nvcc.takeError());
}

int run(ArrayRef<std::string> Argv) {
  Expected<NvccCommand> Nvcc = NvccCommand::parse(Argv);
  if (!Nvcc)
    return fail(Nvcc.takeError());
  if (Nvcc->compilesCuda() && is_contained(Nvcc->cudaInputs(), "-"))
    return launchOnStandardInput(Argv);
  return launchNvcc(*Nvcc, outs(), errs());
}

Command Self(
    {"nvcc", "Compile as nvcc does, with the directives in force",
     "[[CACHE] NVCC] ARGS...",
     R"(Takes all that nvcc takes. It rewrites the files that have directives, runs nvcc
and checks the budgets against what ptxas reports. Your files are not changed.
A broken budget leaves no output and exits with 1; otherwise the status is
nvcc's.

NVCC is a path to nvcc. Without one, regopt takes $REGOPT_NVCC, the nvcc on
PATH, or the one in $CUDA_HOME. CACHE is ccache or sccache. For nvcc's own
help, run 'nvcc --help'.)",
     R"(regopt nvcc -O3 -arch=sm_90 -c step.cu -o step.o
regopt /opt/cuda-12.9/bin/nvcc -O3 -arch=sm_80 step.cu -o step
regopt ccache nvcc -O3 -arch=sm_90 -c step.cu
make NVCC='regopt nvcc'
cmake -B build -DCMAKE_CUDA_COMPILER_LAUNCHER=regopt)"},
    run);

} // namespace
