// regopt nvcc
#include "Command.h"
#include "Launcher.h"
#include "Support/Scratch.h"
#include "Toolchain/Overlay.h"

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

/// A script named nvcc that runs plain `regopt nvcc` would find itself on PATH
/// again and again, so each regopt tells its children which nvcc it runs.
bool leadsBackToUs(const std::string &Nvcc) {
  constexpr const char *Variable = "REGOPT_RUNNING";
  const char *Outer = getenv(Variable);
  if (Outer && Nvcc == Outer)
    return true;
  setenv(Variable, Nvcc.c_str(), /*replace=*/1);
  return false;
}

/// For a regopt inside such a script, when another one has chosen the text to
/// compile: `report --compare` wants it without the directives.
int passOn(const NvccCommand &Nvcc) {
  ProcessSpec Spec{.Argv = {Nvcc.Nvcc},
                   .Foreground = true,
                   .OnErrorLine = [](StringRef Line) { errs() << Line; }};
  append_range(Spec.Argv, Nvcc.Args);
  Expected<ProcessResult> Run = runProcess(Spec);
  return Run ? Run->Status : fail(Run.takeError());
}

int run(ArrayRef<std::string> Argv) {
  Expected<NvccCommand> Nvcc = NvccCommand::parse(Argv);
  if (!Nvcc)
    return fail(Nvcc.takeError());
  if (leadsBackToUs(Nvcc->Nvcc))
    return fail("'" + Nvcc->Nvcc +
                "' runs regopt, which would run it again; have it name the "
                "real nvcc, as in 'regopt /usr/local/cuda/bin/nvcc \"$@\"'");
  if (isUnderOverlay())
    return passOn(*Nvcc);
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
