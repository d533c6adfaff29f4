// Stands in for a CUDA program with the profile or the replay library inside,
// so that `tune` can be tested with no GPU.
//
//   regopt-fake-app SYMBOL[=CUBIN][@BLOCKS,MICROSECONDS]...
//
// launches those kernels in turn, in blocks of $THREADS threads on an sm_90,
// with the machine code that the cubin has for them. A build takes half the
// time if it has shared memory, but twice the time in a grid of $SLOW blocks.
// A candidate misbehaves if its file is called wrong.cubin, fault.cubin or
// hang.cubin. With $REFUSE, that is the answer to `stop` at any kernel, or at
// $REFUSED alone. The second and later launches of $IDLE change no memory.
// With $INTERRUPT, it sends regopt a Ctrl-C when it looks again at a fast
// build. $ARGUMENTS are those of each kernel, as SteadyArguments spells them.
// A launch in blocks of $FAST threads takes half the time too.
//
// With $DERIVED it asks about its kernel, and halves the block for a build that
// has shared memory. The value says what then happens: `fast`, `slow`,
// `differs`, `arguments` (it passes others) or `exits`.
#include "Profile/Records.h"
#include "Replay/CubinSymbols.h"
#include "Replay/Marks.h"
#include "Replay/Protocol.h"

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <iterator>

#include <elf.h>

using namespace regopt;
using namespace regopt::replay;

static std::string setting(const char *Name, const char *Default = "") {
  const char *Value = std::getenv(Name);
  return Value ? Value : Default;
}

static std::string contentsOf(const std::string &File) {
  std::ifstream Stream(File, std::ios::binary);
  return {std::istreambuf_iterator<char>(Stream), {}};
}

static bool hasSharedMemory(const std::string &Cubin,
                            const std::string &Symbol) {
  constexpr size_t Reserved = 1024;
  const std::string Bytes = contentsOf(Cubin);
  if (Bytes.empty())
    return false;
  const auto &Header = *reinterpret_cast<const Elf64_Ehdr *>(Bytes.data());
  const auto *Sections =
      reinterpret_cast<const Elf64_Shdr *>(&Bytes[Header.e_shoff]);
  const char *Names = &Bytes[Sections[Header.e_shstrndx].sh_offset];
  return std::any_of(Sections, Sections + Header.e_shnum,
                     [&](const auto &Each) {
                       return Names + Each.sh_name == ".nv.shared." + Symbol &&
                              Each.sh_size > Reserved;
                     });
}

namespace {

struct Launch {
  explicit Launch(std::string Word) {
    Size.Block[0] = std::stoul(setting("THREADS", "1024"));
    if (const size_t At = Word.find('@'); At != std::string::npos) {
      Size.Grid[0] = std::stoul(Word.substr(At + 1));
      Nanoseconds = 1000 * std::stoul(Word.substr(Word.find(',', At) + 1));
      Word.resize(At);
    }
    Symbol = Word.substr(0, Word.find('='));
    if (Symbol != Word)
      Cubin = Word.substr(Symbol.size() + 1);
  }

  uint64_t nanosecondsWith(bool HasShared) const {
    return !HasShared                                         ? Nanoseconds
           : setting("SLOW") == std::to_string(Size.blocks()) ? Nanoseconds * 2
                                                              : Nanoseconds / 2;
  }

  std::string Symbol, Cubin;
  Geometry Size;
  uint64_t Nanoseconds = 2'000'000;
};

struct Variant {
  std::string File, Size;
  bool HasShared = false;
};

} // namespace

/// Once for all runs of the program: $INTERRUPT names a folder to note it by.
static void interruptOnce(const Channel &Link) {
  ucred Peer = {};
  socklen_t Bytes = sizeof(Peer);
  getsockopt(Link.descriptor(), SOL_SOCKET, SO_PEERCRED, &Peer, &Bytes);
  if (std::filesystem::create_directory(setting("INTERRUPT")))
    kill(Peer.pid, SIGINT);
}

static void serve(const Channel &Link, const Launch &Call, bool IsFirst) {
  if (!setting("REFUSE").empty() &&
      setting("REFUSED", Call.Symbol.c_str()) == Call.Symbol) {
    Link.send({"refused", setting("REFUSE")});
    return;
  }
  const std::string Derived = setting("DERIVED");
  const bool IsHalved = hasSharedMemory(setting(StandInFileVariable),
                                        setting(StandInSymbolVariable));
  if (IsHalved && Derived == "exits")
    return;
  Geometry Size = Call.Size;
  Size.Grid[0] <<= IsHalved;
  Size.Block[0] >>= IsHalved;
  Link.send({"stopped", "Fake GPU", "90", Size.encode(),
             IsHalved && Derived == "arguments" ? "2" : "1",
             Derived.empty() ? "0" : "1",
             IsFirst || setting("IDLE") != Call.Symbol ? "4096" : "0"});
  std::vector<Variant> Loaded = {{"", Size.encode()}};
  std::set<std::string> Checked;
  bool IsSurveyed = false;
  while (std::optional<Message> Request = Link.receive()) {
    if (Request->front() == "load") {
      Loaded.push_back({(*Request)[1], (*Request)[3],
                        hasSharedMemory((*Request)[1], (*Request)[2])});
      Link.send({"ok", std::to_string(Loaded.size() - 1)});
      continue;
    }
    const auto &[File, OwnSize, HasShared] = Loaded[std::stoul((*Request)[1])];
    const std::string Effect = OwnSize == Loaded[0].Size ? "" : Derived;
    if (File.ends_with("/hang.cubin"))
      pause();
    if (File.ends_with("/fault.cubin")) {
      Link.send({"faulted", "an illegal memory access was encountered"});
      return;
    }
    const bool IsWrong = File.ends_with("/wrong.cubin") || Effect == "differs";
    const std::string &Verb = Request->front();
    if (Verb == "check" && HasShared && !Checked.insert(File).second &&
        !setting("INTERRUPT").empty())
      interruptOnce(Link);
    IsSurveyed |= Verb.ends_with("survey");
    if (Verb == "time" && Effect == "slow")
      Link.send({"ok", "3e6"});
    else if (Verb == "time")
      Link.send(
          {"ok",
           std::to_string(Call.nanosecondsWith(
               IsWrong || HasShared ||
               setting("FAST") ==
                   std::to_string(Geometry::decode(OwnSize)->threads())))});
    else if (Verb == "survey" &&
             !std::ranges::count(readSymbols(contentsOf(File)).Variables,
                                 ProbeVariable, &VariableSymbol::Name))
      Link.send({"failed", "it is no probe"});
    else if (IsWrong)
      Link.send({IsSurveyed ? "differs" : "unsure", "12 bytes differ"});
    else
      Link.send({"ok"});
  }
}

static void writeProfile(profile::Records &Log,
                         const std::vector<Launch> &All) {
  Log.Gpus[0] = {"Fake GPU", 90, 132};
  for (const Launch &Each : All) {
    Log.add({Each.Symbol, 64}, Each.Size,
            Each.nanosecondsWith(hasSharedMemory(Each.Cubin, Each.Symbol)));
    Log.Arguments[Each.Symbol] = SteadyArguments(setting("ARGUMENTS"));
    if (!Each.Cubin.empty())
      Log.Binaries.insert(std::filesystem::canonical(Each.Cubin));
  }
  Log.write();
}

int main(int Argc, char **Argv) {
  const std::vector<Launch> All(Argv + 1, Argv + Argc);
  if (profile::Records Log; !Log.folder().empty())
    writeProfile(Log, All);
  std::set<std::string> Launched;
  for (const Launch &Call : All) {
    const bool IsFirst = Launched.insert(Call.Symbol).second;
    const Channel Link = Channel::connectTo(setting(SocketVariable));
    Link.send({"kernel", Call.Symbol});
    if (Link.receive() != Message{"identify"})
      continue;
    Message Identity = {"code", "90"};
    if (!Call.Cubin.empty()) {
      const CodeHashes Code =
          readSymbols(contentsOf(Call.Cubin)).Functions.at(Call.Symbol);
      Identity.insert(Identity.end(), {Code.Whole, Code.Unlinked});
    }
    Link.send(Identity);
    if (Link.receive() == Message{"stop"}) {
      serve(Link, Call, IsFirst);
      break;
    }
  }
}
