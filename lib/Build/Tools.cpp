#include "Build/Tools.h"

#include "Binary/KernelNames.h"
#include "Binary/Symbols.h"
#include "Build/CalleeOverCap.h"
#include "Support/Scratch.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regopt {

std::string ToolOutput::complaint() const {
  for (StringRef Line : split(Log, '\n')) {
    const auto [Head, Text] = Line.split(" : ");
    if (!Head.contains(" error") && !Head.contains(" fatal"))
      continue;
    const std::string Name =
        demangledName(Text.split('\'').second.split('\'').first);
    if (Text.starts_with("Undefined reference") ||
        Text.starts_with("Unresolved extern"))
      return "no file at hand defines '" + Name + "'";
    if (Text.starts_with("Multiple definition"))
      return "several files define '" + Name + "'";
    if (const auto Call = CalleeOverCap::parse(Text))
      return formatv(
          "'{}' is capped at {} registers and calls '{}', which takes {}",
          labelOf(Call->Kernel), Call->Cap, demangledName(Call->Callee),
          Call->Needed);
    return Text.trim().str();
  }
  return StringRef(Log).trim().str();
}

std::set<std::string> ToolOutput::refusedKernels() const {
  std::set<std::string> Symbols;
  for (StringRef Line : split(Log, '\n'))
    if (Line.contains("max regcount") || Line.contains("uses too much"))
      Symbols.emplace(Line.split('\'').second.split('\'').first);
  return Symbols;
}

/// Debian keeps them on PATH, and not beside the real nvcc.
static std::string programOf(const Toolkit &Tools, const std::string &Name) {
  const std::string Own = findProgram(Tools.BinDir + "/" + Name);
  return Own.empty() ? Name : Own;
}

static Expected<ToolOutput> makeCubin(ProcessSpec Spec,
                                      const ScratchDir &Folder,
                                      const CodegenOptions &Codegen,
                                      std::vector<const PtxasLog *> Printed) {
  const std::string Output = Folder.file("made.cubin");
  append_range(Spec.Argv, Words{"-o", Output});
  Spec.Environment["TMPDIR"] = Folder.path();
  Expected<ProcessResult> Run = runProcess(Spec);
  if (!Run)
    return Run.takeError();
  if (Run->Stopped)
    return createStringError("'" + Spec.Argv.front() + "' was stopped");
  ToolOutput Result{Run->Out + Run->Err};
  if (!Run->succeeded())
    return Result;
  Expected<PtxasLog> Log = parsePtxasLog(Result.Log, Codegen);
  Expected<std::string> Bytes = Log ? readFile(Output) : Log.takeError();
  if (!Bytes)
    return Bytes.takeError();
  Printed.insert(Printed.begin(), &*Log);
  if (Error E = readImage(std::move(*Bytes), Printed).moveInto(Result.Made))
    return E;
  return Result;
}

Expected<ToolOutput> assemblePtx(const Toolkit &Tools, StringRef Ptx,
                                 const std::string &TargetName,
                                 const CodegenOptions &Codegen,
                                 const Words &Flags) {
  auto Folder = ScratchDir::create();
  if (!Folder)
    return Folder.takeError();
  const std::string Input = (*Folder)->file("given.ptx");
  if (Error E = writeFile(Input, Ptx))
    return E;
  Words Argv = {programOf(Tools, "ptxas"), "-v", "-arch=" + TargetName, Input};
  if (Codegen.Relocatable)
    Argv.emplace_back("-c");
  append_range(Argv, Flags);
  return makeCubin({Argv}, **Folder, Codegen, {});
}

/// nvlink loads lib64/libnvvm.so from the folder that it is given. NVIDIA's
/// Python packages have the library in the toolkit's own lib.
static std::string nvvmFolder(const Toolkit &Tools, const ScratchDir &Folder) {
  const std::string Usual = Tools.BinDir + "/../nvvm";
  return sys::fs::exists(Usual + "/lib64") ||
                 sys::fs::create_link(Tools.BinDir + "/../lib",
                                      Folder.file("lib64"))
             ? Usual
             : Folder.path();
}

Expected<ToolOutput> linkDeviceCode(const Toolkit &Tools,
                                    const std::string &TargetName,
                                    const LinkInput &Input) {
  auto Folder = ScratchDir::create();
  if (!Folder)
    return Folder.takeError();
  Words Argv = {programOf(Tools, "nvlink"), "-arch=" + TargetName};
  append_range(Argv, Input.Files);
  // As nvcc does, for kernels that launch kernels.
  for (const std::string &Libraries :
       {Tools.IncludeDir + "/../lib", Tools.BinDir + "/../lib64"})
    Argv.push_back("-L" + Libraries);
  Argv.emplace_back("-lcudadevrt");
  if (Input.IsLto)
    append_range(Argv, Words{"-dlto", "-Xptxas=-v",
                             "-nvvmpath=" + nvvmFolder(Tools, **Folder)});
  return makeCubin({.Argv = Argv, .TimeoutSeconds = Input.TimeoutSeconds},
                   **Folder, {}, Input.Printed);
}

} // namespace regopt
