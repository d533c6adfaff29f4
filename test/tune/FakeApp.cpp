// Stands in for a CUDA program with the replay library inside, so that `tune`
// can be tested with no GPU.
//
//   regopt-fake-app SYMBOL[=CUBIN]...
//
// launches those kernels in turn, in blocks of $THREADS threads on an sm_90,
// with the machine code that the cubin has for them. A candidate is fast if it
// has shared memory, and misbehaves if its file is called wrong.cubin,
// fault.cubin or hang.cubin. With $REFUSE, that is the answer to `stop`.
//
// With $DERIVED it asks about its kernel, and halves the block for a build that
// has shared memory. The value says what then happens: `fast`, `slow`,
// `differs`, `arguments` (it passes others) or `exits`.
#include "Model/Geometry.h"
#include "Replay/CubinSymbols.h"
#include "Replay/Marks.h"
#include "Replay/Protocol.h"

#include <cstdlib>
#include <fstream>
#include <iterator>

#include <elf.h>

using namespace regopt;
using namespace regopt::replay;

static std::string setting(const char *Name, const char *Default = "") {
  const char *Value = std::getenv(Name);
  return Value ? Value : Default;
}

static CubinSymbols symbolsOf(const std::string &Cubin) {
  std::ifstream File(Cubin, std::ios::binary);
  return readSymbols(std::string(std::istreambuf_iterator<char>(File), {}));
}

static bool hasSharedMemory(const std::string &Cubin) {
  constexpr size_t Reserved = 1024;
  std::ifstream File(Cubin, std::ios::binary);
  Elf64_Ehdr Header = {};
  File.read(reinterpret_cast<char *>(&Header), sizeof(Header));
  File.seekg(Header.e_shoff);
  for (Elf64_Shdr Section; Header.e_shnum--;)
    if (File.read(reinterpret_cast<char *>(&Section), sizeof(Section)) &&
        Section.sh_type == SHT_NOBITS && Section.sh_size > Reserved)
      return true;
  return false;
}

static void serve(const Channel &Link) {
  if (!setting("REFUSE").empty()) {
    Link.send({"refused", setting("REFUSE")});
    return;
  }
  const std::string Derived = setting("DERIVED");
  const bool IsHalved = hasSharedMemory(setting(StandInFileVariable));
  if (IsHalved && Derived == "exits")
    return;
  Geometry Size;
  Size.Grid[0] += IsHalved;
  Size.Block[0] = std::stoul(setting("THREADS", "1024")) / Size.Grid[0];
  Link.send({"stopped", "Fake GPU", "90", Size.encode(),
             IsHalved && Derived == "arguments" ? "2" : "1",
             Derived.empty() ? "0" : "1", "4096"});
  std::vector<std::string> Files = {""}, Sizes = {Size.encode()};
  bool IsSurveyed = false;
  while (std::optional<Message> Request = Link.receive()) {
    if (Request->front() == "load") {
      Files.push_back((*Request)[1]);
      Sizes.push_back(Request->back());
      Link.send({"ok", std::to_string(Files.size() - 1)});
      continue;
    }
    const size_t Id = std::stoul((*Request)[1]);
    const std::string &File = Files[Id];
    const std::string Effect = Sizes[Id] == Sizes[0] ? "" : Derived;
    if (File.ends_with("/hang.cubin"))
      pause();
    if (File.ends_with("/fault.cubin")) {
      Link.send({"faulted", "an illegal memory access was encountered"});
      return;
    }
    const bool IsWrong = File.ends_with("/wrong.cubin") || Effect == "differs";
    const std::string &Verb = Request->front();
    IsSurveyed |= Verb.ends_with("survey");
    if (Verb == "time" && Effect == "slow")
      Link.send({"ok", "3e6"});
    else if (Verb == "time")
      Link.send({"ok", IsWrong || hasSharedMemory(File) ? "1e6" : "2e6"});
    else if (Verb == "survey" &&
             !symbolsOf(File).Variables.contains(ProbeVariable))
      Link.send({"failed", "it is no probe"});
    else if (IsWrong)
      Link.send({IsSurveyed ? "differs" : "unsure", "12 bytes differ"});
    else
      Link.send({"ok"});
  }
}

int main(int Argc, char **Argv) {
  for (int I = 1; I < Argc; ++I) {
    const Channel Link = Channel::connectTo(setting(SocketVariable));
    const std::string Word = Argv[I], Symbol = Word.substr(0, Word.find('='));
    Link.send({"kernel", Symbol});
    if (Link.receive() != Message{"identify"})
      continue;
    Message Identity = {"code", "90"};
    if (Symbol != Word) {
      const CodeHashes Code =
          symbolsOf(Word.substr(Symbol.size() + 1)).Functions.at(Symbol);
      Identity.insert(Identity.end(), {Code.Whole, Code.Unlinked});
    }
    Link.send(Identity);
    if (Link.receive() == Message{"stop"}) {
      serve(Link);
      break;
    }
  }
}
