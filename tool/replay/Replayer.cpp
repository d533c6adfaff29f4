#include "Replayer.h"

#include "Failure.h"
#include "GpuOutputs.h"
#include "ProgramState.h"
#include "Surveyor.h"

#include <charconv>
#include <fstream>
#include <iterator>

namespace regopt::replay {
namespace {

/// A kernel that can stand in for the program's.
struct Variant {
  CUfunction Kernel = nullptr;
  Geometry Size;
  CUmodule Module = nullptr;
  /// Its module has its own copy of each `__device__` variable: Actual, for
  /// the program's at Expected.
  std::vector<Comparison> Twins;
};

class Replayer {
public:
  Replayer(const Launch &Call, const LoadedKernel &Own, Variables Globals,
           Ledger &History)
      : Call(Call), Own(Own), History(History), Globals(std::move(Globals)),
        Memory(Gpu, writableMemory(Call, Own.Function, History.allocations(),
                                   this->Globals)),
        Variants{{Own.Function, Call.size()}} {}

  /// Returns how many bytes it changes.
  size_t runOriginal();
  Message answer(const Message &Request);

private:
  Message load(const std::string &File, const std::string &Symbol,
               const Geometry &Size);
  CUresult runAfresh(const Variant &Which);
  Message check(const Variant &Which, double Tolerance);
  Message survey(const Variant &Probe);
  Message time(const Variant &Which);
  void fillTwins(const Variant &Which);

  const Launch &Call;
  const LoadedKernel &Own;
  Ledger &History;
  Variables Globals;
  Device Gpu;
  Snapshot Memory;
  std::vector<Variant> Variants;
  GpuOutputs Results{Gpu, Memory};
  /// None until the bits first differ.
  std::optional<Comparer> Rules;
};

} // namespace

/// Unlike printf, it ignores the program's locale.
static std::string spell(double Value) {
  char Text[32];
  return {Text, std::to_chars(Text, std::end(Text), Value).ptr};
}

static Message cannotLaunch(CUresult Status) {
  return {"failed", "cannot be launched: " + describe(Status)};
}

size_t Replayer::runOriginal() {
  require(Call.repeat(Own.Function, Call.size(), Gpu.stream()),
          "repeat the program's launch");
  require(cuStreamSynchronize(Gpu.stream()), "run the program's own kernel");
  return Memory.keepResult();
}

static Message stopped(const Launch &Call, const LoadedKernel &Kernel,
                       Ledger &History, size_t Written) {
  CUdevice Card = 0;
  char Name[256] = "";
  require(cuCtxGetDevice(&Card), "identify the GPU");
  cuDeviceGetName(Name, sizeof(Name), Card);
  return {"stopped",
          Name,
          std::to_string(currentArch()),
          Call.size().encode(),
          std::to_string(Call.digestOfArguments(Kernel.Function)),
          std::to_string(History.wasQueried(Kernel.Symbol)),
          std::to_string(Written)};
}

Message Replayer::load(const std::string &File, const std::string &Symbol,
                       const Geometry &Size) {
  std::ifstream Stream(File, std::ios::binary);
  std::string Image(std::istreambuf_iterator<char>(Stream), {});
  Variant New{.Size = Size};
  CUmodule &Module = New.Module;
  CUresult Status = cuModuleLoadData(&Module, Image.c_str());
  if (Status == CUDA_SUCCESS)
    Status = cuModuleGetFunction(&New.Kernel, Module, Symbol.c_str());
  if (Status != CUDA_SUCCESS)
    return {"failed", "cannot be loaded: " + describe(Status)};
  if (parameterLayout(New.Kernel) != parameterLayout(Variants[0].Kernel))
    return {"failed", "takes other parameters than the program's kernel"};
  Own.copySettings(New.Kernel, History);

  for (const auto &[Name, Twin] :
       locateVariables(Module, nullptr, readSymbols(Image).Variables)) {
    auto Program = Globals.find(Name);
    if (Program == Globals.end())
      continue;
    const Span &From = Program->second.Where;
    if (From.Bytes != Twin.Where.Bytes)
      return {"failed", "has another size for '" + Name + "' than the program"};
    if (Program->second.IsConstant)
      Gpu.copy(Twin.Where.Address, From.Address, From.Bytes);
    else
      New.Twins.push_back({From.Address, Twin.Where.Address, From.Bytes});
  }
  Gpu.finish();
  Variants.push_back(std::move(New));
  return {"ok", std::to_string(Variants.size() - 1)};
}

void Replayer::fillTwins(const Variant &Which) {
  for (const Comparison &Twin : Which.Twins)
    Gpu.copy(Twin.Actual, Twin.Expected, Twin.Bytes);
}

CUresult Replayer::runAfresh(const Variant &Which) {
  Memory.undoAll();
  fillTwins(Which);
  if (CUresult Status = Call.repeat(Which.Kernel, Which.Size, Gpu.stream()))
    return Status;
  Gpu.finish();

  // What the kernel wrote to a variable by name goes to the program's copy.
  // What it wrote through a pointer is there already, and must stay.
  std::vector<Comparison> SinceStart = Which.Twins;
  for (Comparison &Twin : SinceStart)
    Twin.Expected = Memory.savedCopyOf(Twin.Expected);
  std::vector<Difference> Written = Gpu.compare(SinceStart);
  for (size_t I = 0; I < Written.size(); ++I)
    if (const Comparison &Twin = Which.Twins[I]; Written[I].Bytes)
      Gpu.copy(Twin.Expected, Twin.Actual, Twin.Bytes);
  return CUDA_SUCCESS;
}

Message Replayer::check(const Variant &Which, double Tolerance) {
  if (CUresult Status = runAfresh(Which))
    return cannotLaunch(Status);
  if (Memory.compareWithResult()) {
    const std::string Why = !Rules ? ""
                            : &Which == &Variants[0]
                                ? Rules->learn(Tolerance)
                                : Rules->objection(Tolerance);
    Memory.undoAll();
    if (!Rules)
      return {"unsure"};
    if (!Why.empty())
      return {"differs", Why};
  }
  if (!Rules)
    return {"ok"};
  return {"ok", std::to_string(Rules->lessons()), Rules->allowances()};
}

Message Replayer::survey(const Variant &Probe) {
  Survey Found = surveyStores(Gpu, Memory, Probe.Module, Probe.Twins,
                              [&] { require(runAfresh(Probe), "launch it"); });
  Memory.undoAll();
  const bool StoresAnything = !Found.Windows.empty();
  Rules.emplace(Results, std::move(Found));
  return {"ok", std::to_string(StoresAnything)};
}

Message Replayer::time(const Variant &Which) {
  Memory.undoResult();
  fillTwins(Which);
  Gpu.startClock();
  if (CUresult Status = Call.repeat(Which.Kernel, Which.Size, Gpu.stream()))
    return cannotLaunch(Status);
  Gpu.stopClock();
  return {"ok", spell(Gpu.nanoseconds())};
}

Message Replayer::answer(const Message &Request) {
  if (Request[0] == "load" && Request.size() == 4)
    if (const auto Size = Geometry::decode(Request[3]))
      return load(Request[1], Request[2], *Size);
  const size_t Id = std::strtoul(Request.at(1).c_str(), nullptr, 10);
  if (Request[0] == "check" && Id < Variants.size()) {
    const std::string &Text = Request.back();
    double Tolerance = 0;
    std::from_chars(Text.data(), Text.data() + Text.size(), Tolerance);
    return check(Variants[Id], Tolerance);
  }
  if (Request[0] == "survey" && Id < Variants.size())
    return survey(Variants[Id]);
  if (Request[0] == "no-survey") {
    Rules.emplace(Results, Survey());
    return {"ok"};
  }
  if (Request[0] == "time" && Id < Variants.size())
    return time(Variants[Id]);
  fail("the replay library belongs to another version of regopt");
}

void serve(const Channel &Link, const Launch &Call, const LoadedKernel &Kernel,
           Ledger &History) {
  if (std::getenv(StandInFileVariable)) {
    Link.send(stopped(Call, Kernel, History, 0));
    _exit(0);
  }
  require(cuCtxSynchronize(), "finish the program's earlier work");
  CUmodule Module = nullptr;
  require(cuFuncGetModule(&Module, Kernel.Function),
          "find the kernel's module");
  // The variables of other modules with such a kernel are not found in this.
  Variables Globals;
  for (const CubinSymbols &Each : History.modulesWith(Kernel.Symbol))
    Globals.merge(locateVariables(Module, Kernel.Library, Each.Variables));
  Replayer Replay(Call, Kernel, std::move(Globals), History);
  Link.send(stopped(Call, Kernel, History, Replay.runOriginal()));
  reportFailuresAs("faulted", Link);
  while (std::optional<Message> Request = Link.receive())
    Link.send(Replay.answer(*Request));
  _exit(0);
}

} // namespace regopt::replay
