#include "Replay/SourceBuild.h"

#include "Binary/Cubin.h"
#include "Binary/Symbols.h"
#include "Replay/ProbeBuild.h"
#include "Toolchain/Installation.h"

using namespace llvm;

namespace regopt::replay {

Expected<SourceBuild> SourceBuild::compile(const Job &Build,
                                           const CodeTarget &Target,
                                           FileContents Files) {
  // LTO-IR has no machine code, and only the symbols are of use then.
  if (CodeTarget Separate = Target; std::exchange(Separate.IsLto, false))
    return compile(Build, Separate, std::move(Files));
  SourceBuild Result;
  Result.Build = Build;
  Result.Target = Target;
  Result.Files = std::move(Files);
  if (Error E = Result.makeOutput())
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
  return Result;
}

unsigned SourceBuild::registersOf(const std::string &Kernel) const {
  const auto Found = Registers.find(demangledSignature(Kernel));
  return Found == Registers.end() ? 0 : Found->second;
}

Error SourceBuild::makeOutput() {
  // A search links such code, which is wanted here as it is before the link.
  if (Build.Source.Codegen.Relocatable)
    return compileDeviceCode(Build, Target, Files).moveInto(Output);
  Work = search::SharedWork::of(Build, Target);
  Expected<search::CompiledFile> Built = Work->asWritten(
      Files, {.ResourceDir = resourceDir(), .Cache = DiskCache::ofUser()},
      [&] { return regopt::Build::compile(Build, Target, Files); });
  if (Error E = Built ? ScratchDir::create().moveInto(Output.Folder)
                      : Built.takeError())
    return E;
  Output.Cubin = Output.Folder->file("device.cubin");
  Output.Ptx = Output.Folder->file("device.ptx");
  return joinErrors(writeFile(Output.Cubin, Built->Cubin),
                    writeFile(Output.Ptx, Built->Ptx));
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

Expected<search::Binary>
SourceBuild::buildProbe(const std::string &Kernel,
                        const search::Binary &Original) const {
  auto Assemble = [&](StringRef Ptx,
                      const std::string &Symbol) -> Expected<search::Binary> {
    Expected<std::string> Cubin = assembleProbe(
        Build, Target, Ptx, Symbol, Original.Registers, *Output.Folder);
    if (!Cubin)
      return Cubin.takeError();
    return search::Binary{*Cubin, Symbol};
  };
  if (Original.LinkedPtx)
    return Assemble(*Original.LinkedPtx, Original.Symbol);
  // Clang leaves no PTX beside a cubin.
  DeviceCode WithPtx = Output;
  if (WithPtx.Ptx.empty())
    if (Error E = compileDeviceCode(Build, Target, Files, {.PtxOnly = true})
                      .moveInto(WithPtx))
      return E;
  Expected<std::string> Ptx = readFile(WithPtx.Ptx);
  return Ptx ? Assemble(*Ptx, Kernel) : Ptx.takeError();
}

} // namespace regopt::replay
