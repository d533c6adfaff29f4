#include "Replay/SourceBuild.h"

#include "Binary/Cubin.h"
#include "Binary/Symbols.h"
#include "Replay/Probe.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regopt::replay {

Expected<SourceBuild> SourceBuild::compile(const Job &Build,
                                           const CodeTarget &Target,
                                           FileContents Files) {
  SourceBuild Result;
  if (Error E = compileDeviceCode(Build, Target, Files).moveInto(Result.Output))
    return E;
  Expected<std::string> Bytes = readFile(Result.Output.Cubin);
  if (!Bytes)
    return Bytes.takeError();
  Expected<Cubin> Image = readCubin(*Bytes);
  if (!Image)
    return Image.takeError();
  for (const auto &[Symbol, Function] : Image->Functions)
    if (Function.IsKernel) {
      Result.Kernels.push_back(Symbol);
      Result.Registers[demangledSignature(Symbol)] = Function.Registers;
    }
  Result.Symbols = readSymbols(*Bytes);
  Result.Build = Build;
  Result.Target = Target;
  Result.Files = std::move(Files);
  return Result;
}

unsigned SourceBuild::registersOf(const std::string &Kernel) const {
  const auto Found = Registers.find(demangledSignature(Kernel));
  return Found == Registers.end() ? 0 : Found->second;
}

bool SourceBuild::isOneOf(const std::string &Kernel,
                          ArrayRef<CodeHashes> Code) const {
  // Some symbols hold the number of the process that compiled them.
  const auto Own = find_if(Kernels, [&](const std::string &Each) {
    return demangledSignature(Each) == demangledSignature(Kernel);
  });
  if (Own == Kernels.end() || !Symbols.Functions.contains(*Own))
    return false;
  const CodeHashes &Built = Symbols.Functions.at(*Own);
  return any_of(Code, [&](const CodeHashes &Each) {
    return Build.Source.Codegen.Relocatable ? Each.Unlinked == Built.Unlinked
                                            : Each.Whole == Built.Whole;
  });
}

Expected<search::Binary> SourceBuild::buildProbe(const std::string &Kernel,
                                                 unsigned Registers) const {
  // Clang leaves no PTX beside a cubin.
  DeviceCode WithPtx = Output;
  if (WithPtx.Ptx.empty())
    if (Error E = compileDeviceCode(Build, Target, Files, {.PtxOnly = true})
                      .moveInto(WithPtx))
      return E;
  Expected<std::string> Ptx = readFile(WithPtx.Ptx);
  if (Ptx)
    Ptx = makeProbe(*Ptx, Kernel);
  if (!Ptx)
    return Ptx.takeError();
  const std::string Source = Output.Folder->file("probe.ptx");
  const std::string Result = Output.Folder->file("probe.cubin");
  if (Error E = writeFile(Source, *Ptx))
    return E;

  // This many never cost occupancy.
  constexpr unsigned FreeRegisters = 32;
  Expected<ProcessResult> Run = runProcess(
      {{Build.Tools.BinDir + "/ptxas", "-arch=" + Target.Real, "-w",
        "-maxrregcount=" + utostr(std::max(Registers, FreeRegisters)),
        "--entry=" + Kernel, Source, "-o", Result}});
  if (!Run)
    return Run.takeError();
  if (!Run->succeeded())
    return createStringError(StringRef(Run->Err).split('\n').first);
  return search::Binary{Result, Kernel};
}

} // namespace regopt::replay
