#include "Replay/ProbeBuild.h"

#include "Build/Tools.h"
#include "Replay/Probe.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regopt::replay {

static Expected<std::string> keep(Expected<ToolOutput> Run, std::string File) {
  if (!Run)
    return Run.takeError();
  if (!Run->Made)
    return createStringError(Run->complaint());
  if (Error E = writeFile(File, Run->Made->Bytes))
    return E;
  return File;
}

Expected<std::string> assembleProbe(const Job &J, const CodeTarget &Target,
                                    StringRef Ptx, const std::string &Kernel,
                                    unsigned Registers,
                                    const ScratchDir &Folder) {
  const CodegenOptions &Codegen = J.Source.Codegen;
  Expected<std::string> Probe = makeProbe(Ptx, Kernel);
  if (!Probe)
    return Probe;
  // This many never cost occupancy.
  constexpr unsigned FreeRegisters = 32;
  Words Flags = {"-w",
                 "-maxrregcount=" + utostr(std::max(Registers, FreeRegisters))};
  auto Assemble = [&](StringRef Module, const Twine &Name) {
    return keep(assemblePtx(J.Tools, Module, Target.Real, Codegen, Flags),
                Folder.file(Name));
  };
  if (!Codegen.Relocatable) {
    Flags.push_back("--entry=" + Kernel);
    return Assemble(*Probe, "probe.cubin");
  }

  constexpr StringLiteral Heading = "\n.version ";
  LinkInput Parts;
  for (StringRef Module : drop_begin(split(*Probe, Heading))) {
    const std::string Name = "probe-" + utostr(Parts.Files.size()) + ".cubin";
    if (Error E = Assemble((Heading + Module).str(), Name)
                      .moveInto(Parts.Files.emplace_back()))
      return E;
  }
  return keep(linkDeviceCode(J.Tools, Target.Real, Parts),
              Folder.file("probe.cubin"));
}

} // namespace regopt::replay
