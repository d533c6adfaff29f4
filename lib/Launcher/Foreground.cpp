// The launcher as a process of its own, in a compiler's place.
#include "Launcher/Launcher.h"
#include "Support/Failure.h"
#include "Support/Scratch.h"
#include "Toolchain/Overlay.h"
#include "Toolchain/Wrapper.h"

using namespace llvm;

namespace regopt {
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
  return launchCompiler(Argv);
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

} // namespace

int launchCompiler(const Words &Argv) {
  const std::string Here = absolutePath(".");
  Expected<CompileCommand> What =
      describeCommand(withKokkosLauncher(Argv, Here), Here);
  if (What && What->Sources.empty())
    What->Plain.Foreground = true;
  return launch(std::move(What), outs(), errs());
}

int launchNvcc(ArrayRef<std::string> Argv) {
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
    return launchOnStandardInput(Nvcc->Line);
  return launchCompiler(Nvcc->Line);
}

} // namespace regopt
