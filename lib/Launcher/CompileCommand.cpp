#include "Launcher/CompileCommand.h"

#include "Toolchain/ClangCommand.h"
#include "Toolchain/Wrapper.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regopt {
namespace {

CompileCommand describeNvcc(const NvccCommand &Command,
                            const std::string &Directory) {
  CompileCommand What{{Command.Line, Directory}, Command.outputs()};
  Words Files = Command.compilesCuda() ? Command.cudaInputs() : Words();
  // A wrapper that compiles a copy fails if the original has directives.
  auto IsGiven = [&](StringRef File) {
    return any_of(Command.Line, [&](StringRef Word) {
      return realPath(Word, Directory) == realPath(File, Command.Directory);
    });
  };
  if (const Words Given = sourcesOf(Command.Line);
      Command.Line.front() != Command.Nvcc && !Files.empty() &&
      !Given.empty() && none_of(Files, IsGiven))
    Files = Given;
  for (const std::string &File : Files)
    What.Sources.push_back(absolutePath(File, Command.Directory));
  What.Plan = [=] { return planJobs(Command, Files); };

  const Words Ptxas = Command.forwarded("ptxas-options");
  What.IsCached =
      Command.Line.front() != Command.Nvcc || isCompilerCache(Command.Nvcc);
  What.RunsProgram = Command.has("run");
  What.Plain.Foreground =
      What.RunsProgram || is_contained(Command.inputs(), "-");
  What.OnlyPreprocesses = Command.has("preprocess") || Command.has("cuda");
  What.StopsAtPtx = Command.has("ptx") || Command.has("optix-ir");
  What.ShowsPtxasInfo = is_contained(Ptxas, "-v") ||
                        is_contained(Ptxas, "--verbose") ||
                        Command.has("resource-usage");
  What.HidesWarnings = Command.has("disable-warnings");
  What.WarningsAreErrors =
      is_contained(Command.forwarded("Werror"), "all-warnings");
  return What;
}

/// For Clang, or a compiler of host code.
CompileCommand describeOther(const Words &Argv, const std::string &Directory) {
  CompileCommand What{{Argv, Directory}};
  const Words Files = clangCudaInputs(Argv, Directory);
  for (const std::string &File : sourcesOf(Argv))
    append_range(What.Outputs, clangOutputs(Argv, Directory, File));
  for (const std::string &File : Files)
    What.Sources.push_back(absolutePath(File, Directory));
  What.Plan = [=] { return planClangJobs(Argv, Directory, Files); };
  What.IsCached = isCompilerCache(Argv.front());
  What.OnlyPreprocesses = is_contained(Argv, "-E");
  What.StopsAtPtx = is_contained(Argv, "-S");
  What.ShowsPtxasInfo = is_contained(Argv, "-v");
  What.HidesWarnings = is_contained(Argv, "-w");
  return What;
}

} // namespace

Expected<CompileCommand> describeCommand(const Words &Argv,
                                         const std::string &Directory) {
  auto Nvcc = nvccBehind(Argv, Directory);
  if (!Nvcc)
    return Nvcc.takeError();
  return *Nvcc ? describeNvcc(**Nvcc, Directory)
               : describeOther(Argv, Directory);
}

} // namespace regopt
