#include "Report/Disassembler.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regopt {

std::string findNvdisasm(const Toolkit &Tools) {
  if (const char *Chosen = std::getenv("REGOPT_NVDISASM"))
    return Chosen;
  std::string Self = sys::fs::getMainExecutable("regopt", nullptr);
  for (const std::string &Name :
       {Tools.BinDir + "/nvdisasm", std::string("nvdisasm"),
        sys::path::parent_path(Self).str() + "/../tools/bin/nvdisasm"})
    if (std::string Path = findProgram(Name); !Path.empty())
      return Path;
  return "";
}

static Expected<std::string> outputOf(Words Argv, const Words &Mode) {
  append_range(Argv, Mode);
  Expected<ProcessResult> Run = runProcess({Argv});
  if (!Run)
    return Run.takeError();
  if (!Run->succeeded())
    return createStringError("'" + Argv.front() + "' failed with status " +
                             Twine(Run->Status) + ": " +
                             StringRef(Run->Err).trim());
  return std::move(Run->Out);
}

Expected<SassModule> disassemble(const std::string &Nvdisasm,
                                 const Cubin &Binary,
                                 ArrayRef<std::string> Symbols,
                                 const ScratchDir &Folder) {
  std::string File = Folder.file("disassembly.cubin");
  if (Error E = writeFile(File, Binary.ForDisassembly))
    return E;
  Words Argv = {Nvdisasm, "-c", File}, Indices;
  for (const std::string &Symbol : Symbols)
    if (auto Found = Binary.Functions.find(Symbol);
        Found != Binary.Functions.end())
      Indices.push_back(std::to_string(Found->second.SymbolIndex));
  if (!Indices.empty() && Indices.size() < Binary.Functions.size())
    append_range(Argv, Words{"-fun", join(Indices, ",")});

  Expected<std::string> WithLines = outputOf(Argv, {"-gi"});
  if (!WithLines)
    return WithLines.takeError();
  Expected<std::string> WithRegisters = outputOf(Argv, {"-lrm", "narrow"});
  if (!WithRegisters)
    return WithRegisters.takeError();
  return parseSass(*WithLines, *WithRegisters);
}

} // namespace regopt
