#include "Toolchain/DeviceCode.h"

#include "Toolchain/ClangCommand.h"
#include "Toolchain/Overlay.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace regopt {
namespace {

/// Thrust and CUB put the list of all targets into their symbols and choose
/// their tunings by it, so a compile for one target keeps the whole list.
void keepArchList(const Job &J, const CodeTarget &Target, Words &Argv) {
  const std::vector<Pass> &Passes = J.Source.Devices;
  if (Passes.size() < 2 || none_of(Passes, [&](const Pass &P) {
        return P.Target == Target.PassTarget;
      }))
    return;
  for (StringRef Word : J.Source.Host.Args)
    if (Word.starts_with("-D__CUDA_ARCH_LIST__="))
      append_range(Argv, Words{"-U__CUDA_ARCH_LIST__",
                               join(to_vector(split(Word, ',')), "\\,")});
}

ProcessSpec nvccStep(const Job &J, const CodeTarget &Target,
                     const DeviceCodeOptions &Options,
                     const ScratchDir &Folder) {
  ProcessSpec Spec = J.nvccWithSettings();
  Words &Argv = Spec.Argv;
  keepArchList(J, Target, Argv);
  // It would make CUDA of the PTX.
  for (auto Word = Argv.begin(); !Options.Ptx.empty() && Word != Argv.end();)
    if (const FlagMatch Match = matchFlag(*Word);
        Match.Spec && Match.Spec->Long == "x")
      Word = Argv.erase(Word, Word + (Match.Value ? 1 : 2));
    else
      ++Word;
  if (Options.LineInfo && !J.Source.Codegen.DeviceDebug)
    Argv.emplace_back("-lineinfo");
  append_range(Argv, Options.ExtraFlags);
  Argv.push_back("-arch=" + Target.Virtual);
  if (Options.PtxOnly)
    Argv.emplace_back("-ptx");
  else if (Target.IsLto)
    append_range(Argv, Words{"-code=" + Target.Virtual + ",lto_" +
                                 Target.Real.substr(strlen("sm_")),
                             "-fatbin", "-keep", "-keep-dir", Folder.path()});
  else
    append_range(Argv, Words{"-code=" + Target.Real, "-cubin", "-keep",
                             "-keep-dir", Folder.path()});
  if (!Options.PtxOnly && !Target.IsLto && !Options.Quiet)
    Argv.emplace_back("-Xptxas=-v");
  return Spec;
}

ProcessSpec clangStep(const Job &J, const CodeTarget &Target,
                      const DeviceCodeOptions &Options,
                      const FileContents &Files) {
  ProcessSpec Spec{J.Clang, J.Source.Directory};
  Words &Argv = Spec.Argv;
  if (Options.LineInfo && !J.Source.Codegen.DeviceDebug)
    Argv.emplace_back("-gline-directives-only");
  append_range(Argv, Options.ExtraFlags);
  append_range(Argv, clangOverlayFlags(J, Files));
  append_range(Argv, Words{"--cuda-device-only", Options.PtxOnly ? "-S" : "-c",
                           "--offload-arch=" + Target.Real, "-x", "cuda"});
  if (!Options.PtxOnly)
    append_range(Argv, Words{"-Xcuda-ptxas", "-v"});
  return Spec;
}

std::string findPtx(const ScratchDir &Folder) {
  std::error_code Fault;
  for (sys::fs::directory_iterator Entry(Folder.path(), Fault), End;
       !Fault && Entry != End; Entry.increment(Fault))
    if (StringRef(Entry->path()).ends_with(".ptx"))
      return Entry->path();
  return "";
}

} // namespace

Expected<DeviceCode> compileDeviceCode(const Job &J, const CodeTarget &Target,
                                       const FileContents &Files,
                                       const DeviceCodeOptions &Options) {
  DeviceCode Result;
  if (Error E = ScratchDir::create().moveInto(Result.Folder))
    return E;
  const ScratchDir &Folder = *Result.Folder;

  const std::string Output = Folder.file(Options.PtxOnly ? "device.ptx"
                                         : Target.IsLto  ? "device.fatbin"
                                                         : "device.cubin");
  if (!Options.PtxOnly)
    Result.Cubin = Output;

  ProcessSpec Spec = J.isBuiltByClang() ? clangStep(J, Target, Options, Files)
                                        : nvccStep(J, Target, Options, Folder);
  const std::string Input =
      Options.Ptx.empty() ? J.Source.File : Folder.file("given.ptx");
  if (!Options.Ptx.empty())
    if (Error E = writeFile(Input, Options.Ptx))
      return E;
  append_range(Spec.Argv, Words{Input, "-o", Output});
  Spec.Environment["TMPDIR"] = Folder.path();
  Spec.TimeoutSeconds = Options.TimeoutSeconds;
  Spec.Cancel = Options.Cancel;
  Expected<ProcessResult> Run =
      runWithOverlay(std::move(Spec), Files, J, Folder);
  if (!Run)
    return Run.takeError();
  if (Run->Stopped)
    return createStringError("the compile of '" + J.Source.File +
                             "' was stopped");
  Result.Log = Run->Out + Run->Err;
  if (!Run->succeeded())
    return createStringError("cannot compile '" + J.Source.File + "' for " +
                             Target.Real + ":\n" +
                             StringRef(Result.Log).trim());
  Result.Ptx = findPtx(Folder);
  return Result;
}

} // namespace regopt
