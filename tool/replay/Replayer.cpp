#include "Replayer.h"

#include "Failure.h"
#include "GpuOutputs.h"
#include "ProgramState.h"
#include "Stopwatch.h"
#include "Surveyor.h"

#include <algorithm>
#include <array>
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
  Replayer(const Launch &Call, const LoadedKernel &Own,
           std::vector<Variable> Globals, const std::vector<Span> &Writable)
      : Call(Call), Own(Own), Globals(std::move(Globals)),
        Gpu(Call.Config.hStream), Memory(Gpu, Writable),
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
  CUresult clock(const Variant &Which, bool IsCold, double &Nanoseconds);
  bool runsColdInProgram();
  Message time(const Variant &Which);
  void fillTwins(const Variant &Which);

  const Launch &Call;
  const LoadedKernel &Own;
  std::vector<Variable> Globals;
  Device Gpu;
  Stopwatch Watch{Gpu};
  Snapshot Memory;
  std::vector<Variant> Variants;
  GpuOutputs Results{Gpu, Memory};
  /// None until the bits first differ.
  std::optional<Comparer> Rules;
  /// Whether L2 is emptied before each timing. None until the first.
  std::optional<bool> TimesCold;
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
                       size_t Written) {
  CUdevice Card = 0;
  char Name[256] = "";
  require(cuCtxGetDevice(&Card), "identify the GPU");
  cuDeviceGetName(Name, sizeof(Name), Card);
  return {"stopped",
          Name,
          std::to_string(currentArch()),
          Call.size().encode(),
          std::to_string(Call.digestOfArguments(Kernel.Function)),
          std::to_string(Kernel.History.wasQueried(Kernel.Symbol)),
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
  Own.copySettings(New.Kernel);

  const std::vector<Variable> Twins =
      locateVariables(Module, nullptr, readSymbols(Image).Variables);
  for (auto [Ours, Theirs] : pairVariables({Twins.begin(), Twins.end()},
                                           {Globals.begin(), Globals.end()})) {
    const Variable &Twin = Twins[Ours];
    const Span &From = Globals[Theirs].Where;
    if (From.Bytes != Twin.Where.Bytes)
      return {"failed",
              "has another size for '" + Twin.Name + "' than the program"};
    if (Globals[Theirs].IsConstant)
      require(cuMemcpyDtoDAsync(Twin.Where.Address, From.Address, From.Bytes,
                                Gpu.stream()),
              "copy a constant");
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

CUresult Replayer::clock(const Variant &Which, bool IsCold,
                         double &Nanoseconds) {
  Memory.undoResult();
  fillTwins(Which);
  if (IsCold)
    Memory.pushOutOfCache();
  CUresult Status = CUDA_SUCCESS;
  Nanoseconds = Watch.time(
      [&] { Status = Call.repeat(Which.Kernel, Which.Size, Gpu.stream()); });
  return Status;
}

/// A launch that is repeated finds its data in L2. In the program, the kernels
/// in between may have pushed it out, and then its time there shows that.
bool Replayer::runsColdInProgram() {
  // In a longer launch, refilling L2 is under 2% of the time.
  constexpr double Longest = 2e6;
  const char *Given = std::getenv(TypicalTimeVariable);
  const double Typical = Given ? std::strtoull(Given, nullptr, 10) : 0;
  if (Typical == 0 || Typical > Longest)
    return false;
  auto ErrorWhen = [&](bool IsCold) {
    std::array<double, 5> Times;
    for (double &Each : Times)
      require(clock(Variants[0], IsCold, Each), "repeat the program's launch");
    std::ranges::sort(Times);
    return std::abs(Times[Times.size() / 2] - Typical);
  };
  return ErrorWhen(true) < ErrorWhen(false);
}

Message Replayer::time(const Variant &Which) {
  if (!TimesCold)
    TimesCold = runsColdInProgram();
  double Nanoseconds = 0;
  if (CUresult Status = clock(Which, *TimesCold, Nanoseconds))
    return cannotLaunch(Status);
  return {"ok", spell(Nanoseconds)};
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

void reportIfStoodIn(const Channel &Link, const Launch &Call,
                     const LoadedKernel &Kernel) {
  if (!std::getenv(StandInFileVariable))
    return;
  Link.send(stopped(Call, Kernel, 0));
  _exit(0);
}

static std::vector<Variable> variablesOf(const LoadedKernel &Kernel) {
  // The variables of other modules with such a kernel are not found in this.
  std::set<std::string> Seen;
  std::vector<VariableSymbol> Symbols;
  for (const CubinSymbols &Module : Kernel.History.modulesWith(Kernel.Symbol))
    for (const VariableSymbol &Each : Module.Variables)
      if (Seen.insert(Each.Symbol).second)
        Symbols.push_back(Each);
  return locateVariables(Kernel.Module, Kernel.Library, Symbols);
}

void serve(const Channel &Link, const Launch &Call, const LoadedKernel &Kernel,
           std::vector<Span> Reachable) {
  std::vector<Variable> Globals = variablesOf(Kernel);
  for (const Variable &Each : Globals)
    if (!Each.IsConstant)
      Reachable.push_back(Each.Where);
  Replayer Replay(Call, Kernel, std::move(Globals),
                  writableMemory(Call, Kernel.Function,
                                 Kernel.History.allocations(),
                                 std::move(Reachable)));
  Link.send(stopped(Call, Kernel, Replay.runOriginal()));
  reportFailuresOver(&Link, "faulted");
  while (std::optional<Message> Request = Link.receive())
    Link.send(Replay.answer(*Request));
  _exit(0);
}

} // namespace regopt::replay
