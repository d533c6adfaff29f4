#include "Binary/Disassembler.h"

#include "Support/Process.h"
#include "Support/Scratch.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regopt {

using Words = std::vector<std::string>;

std::string findNvdisasm(const std::string &BinDir) {
  if (const char *Chosen = std::getenv("REGOPT_NVDISASM"))
    return Chosen;
  const std::string Own = findProgram(BinDir + "/nvdisasm");
  return Own.empty() ? findProgram("nvdisasm") : Own;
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
                                 ArrayRef<std::string> Symbols) {
  auto Folder = ScratchDir::create();
  if (!Folder)
    return Folder.takeError();
  std::string File = (*Folder)->file("disassembly.cubin");
  if (Error E = writeFile(File, Binary.ForDisassembly))
    return E;
  Words Argv = {Nvdisasm, "-c", File}, Indices;
  for (const std::string &Symbol : Symbols)
    if (auto Found = Binary.Functions.find(Symbol);
        Found != Binary.Functions.end())
      Indices.push_back(std::to_string(Found->second.SymbolIndex));
  // One word of a command has a limit on its length.
  constexpr size_t MostIndices = 10000;
  if (!Indices.empty() &&
      Indices.size() < std::min(Binary.Functions.size(), MostIndices))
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
