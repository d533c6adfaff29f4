#include "Survey/Built.h"

#include "Binary/BuiltFile.h"
#include "Build/Tools.h"
#include "Support/Parallel.h"
#include "Survey/Timings.h"
#include "Target/Gpu.h"
#include "llvm/ADT/StringExtras.h"

#include <mutex>

using namespace llvm;

namespace regopt {
namespace {

/// A piece of a file, on its way to figures.
struct Module {
  size_t File;
  const CodePiece *Piece;
  /// For LTO-IR: the code beside it that serves where the link fails, or null.
  const CodePiece *Beside = nullptr;
  std::string TargetName;
  /// Kept only while it awaits the link.
  std::shared_ptr<const Image> Code;
  std::vector<KernelReport> Kernels;
  std::string Toolkit, Fault;
  bool MayHideSpills = false;

  bool isLto() const { return Piece->Kind == CodePiece::LtoIr; }
};

/// Of one fatbin's pieces for a GPU, a link takes the LTO-IR, and the driver
/// the machine code before the PTX. A Card that is not 0 is the only GPU.
void addModules(size_t File, ArrayRef<CodePiece> Pieces, Arch Card,
                std::vector<Module> &Modules) {
  while (!Pieces.empty()) {
    const ArrayRef<CodePiece> Fatbin =
        Pieces[0].Fatbin.empty()
            ? Pieces.take_front()
            : Pieces.take_while([&](const CodePiece &P) {
                return P.Fatbin.data() == Pieces[0].Fatbin.data();
              });
    Pieces = Pieces.drop_front(Fatbin.size());
    const CodePiece &Preferred =
        *std::ranges::max_element(Fatbin, {}, [&](const CodePiece &P) {
          return preferenceFor(parseArch(P.TargetName).value_or(0),
                               P.Kind != CodePiece::Ptx, Card);
        });
    for (const CodePiece &Piece : Fatbin) {
      if (const std::optional<Arch> Code = parseArch(Piece.TargetName);
          Card && (Code != parseArch(Preferred.TargetName) || Code > Card))
        continue;
      auto Twin = [&](CodePiece::KindType Kind) -> const CodePiece * {
        const auto *Found = find_if(Fatbin, [&](const CodePiece &P) {
          return P.Kind == Kind &&
                 parseArch(P.TargetName) == parseArch(Piece.TargetName);
        });
        return Found == Fatbin.end() ? nullptr : Found;
      };
      const CodePiece *Cubin = Twin(CodePiece::Cubin);
      if (Piece.Kind == CodePiece::LtoIr)
        Modules.push_back({File, &Piece, Cubin ? Cubin : Twin(CodePiece::Ptx)});
      else if (!Twin(CodePiece::LtoIr) &&
               (Piece.Kind == CodePiece::Cubin || !Cubin))
        Modules.push_back({File, &Piece});
    }
  }
}

class BuiltSurvey {
public:
  BuiltSurvey(const SurveyInput &Input, const LaunchLimits &Given)
      : Input(Input), Given(Given) {}

  void read(Module &M) {
    M.TargetName = M.Piece->TargetName;
    if (const CodePiece *Piece = M.isLto() ? M.Beside : M.Piece)
      M.Fault = toString(load(M, *Piece));
    if (!M.Code)
      return;
    const Cubin &Binary = M.Code->Binary;
    if (M.Toolkit.empty() && !Binary.ToolkitVersion.empty())
      M.Toolkit = "nvcc " + Binary.ToolkitVersion;
    M.MayHideSpills = M.Toolkit.empty() &&
                      all_of(make_second_range(Binary.Functions),
                             [](const auto &F) { return F.Spills.empty(); });
    const auto Compiled =
        to_vector_of<KernelResources, 0>(make_second_range(M.Code->Kernels));
    for (auto [Made, Name] : zip(Compiled, nameKernels(Compiled, {})))
      M.Kernels.push_back(describe(M, Made, Name, *M.Code));
    if (!Binary.IsRelocatable)
      M.Code.reset();
  }

  /// Members are the relocatable modules for one GPU.
  void link(ArrayRef<Module *> Members) {
    ToolOutput Run;
    const std::string Fault = toString(linkAll(Members).moveInto(Run));
    const std::shared_ptr<const Image> Linked = Run.Made;
    if (!Linked) {
      const std::string Why = Fault.empty() ? Run.complaint() : Fault;
      const std::set<std::string> Refused = Run.refusedKernels();
      for (Module *M : Members) {
        if (!M->Code)
          M->Fault = "it holds only LTO-IR, and " + Why;
        for (KernelReport &K : M->Kernels) {
          K.NotFinal = whyUnlinked(Why);
          if (Refused.contains(K.Mangled))
            M->Fault = "its device link fails: " + Why;
        }
      }
      return;
    }
    std::set<StringRef> Claimed;
    for (Module *M : Members)
      for (const KernelReport &K : std::exchange(M->Kernels, {}))
        if (auto Found = Linked->Kernels.find(K.Mangled);
            Found != Linked->Kernels.end()) {
          Claimed.insert(Found->first);
          M->Kernels.push_back(describe(*M, Found->second, K.Called, *Linked));
        }
    // Only the link names the kernels of LTO-IR that has no code beside it.
    const auto *Opaque = find_if(Members, [](Module *M) { return !M->Code; });
    std::vector<KernelResources> Rest;
    for (const auto &[Symbol, Made] : Linked->Kernels)
      if (Opaque != Members.end() && !Claimed.contains(Symbol))
        Rest.push_back(Made);
    for (auto [Made, Name] : zip(Rest, nameKernels(Rest, {})))
      (*Opaque)->Kernels.push_back(describe(**Opaque, Made, Name, *Linked));
  }

private:
  /// Only PTX and relocatable code need a toolkit.
  Expected<const Job &> toolkit() {
    std::call_once(Planned, [&] {
      Expected<NvccCommand> Nvcc = NvccCommand::parse(Input.Flags);
      NamesTarget = Nvcc && !Nvcc->flags(FlagRole::Target).empty();
      PlanFault = toString(Nvcc ? planJobs(*Nvcc, {"any.cu"}).moveInto(Plans)
                                : Nvcc.takeError());
    });
    if (Plans.empty())
      return createStringError(PlanFault);
    return Plans.front();
  }

  Error load(Module &M, const CodePiece &Piece) {
    Expected<std::string> Bytes = Piece.bytes();
    if (!Bytes)
      return Bytes.takeError();
    if (Piece.Kind == CodePiece::Ptx)
      return assemble(M, *Bytes);
    if (Error E = readImage(std::move(*Bytes)).moveInto(M.Code))
      return E;
    if (M.TargetName.empty())
      M.TargetName = M.Code->Binary.TargetName;
    return Error::success();
  }

  Error assemble(Module &M, StringRef Ptx) {
    Expected<const Job &> Plan = toolkit();
    if (!Plan)
      return Plan.takeError();
    if (M.TargetName.empty())
      M.TargetName =
          NamesTarget
              ? Plan->Targets.back().Real
              : getToken(Ptx.split("\n.target").second, " \t\r\n,").first.str();
    M.Toolkit = "nvcc " + Plan->Tools.Version;
    Expected<ToolOutput> Run = assemblePtx(
        Plan->Tools, Ptx, M.TargetName, {.Relocatable = M.Piece->AwaitsLink});
    // A file of PTX does not say whether it is relocatable.
    if (Run && !Run->Made && StringRef(Run->Log).contains("Unresolved extern"))
      Run = assemblePtx(Plan->Tools, Ptx, M.TargetName, {.Relocatable = true});
    if (!Run)
      return Run.takeError();
    M.Code = Run->Made;
    return M.Code ? Error::success()
                  : createStringError("ptxas rejects it: " + Run->complaint());
  }

  Expected<ToolOutput> linkAll(ArrayRef<Module *> Members) {
    Expected<const Job &> Plan = toolkit();
    if (!Plan)
      return Plan.takeError();
    auto Folder = ScratchDir::create();
    if (!Folder)
      return Folder.takeError();
    LinkInput Link;
    for (const Module *M : Members) {
      Link.IsLto |= M->isLto();
      Link.Files.push_back((*Folder)->file(
          Twine(Link.Files.size()) + (M->isLto() ? ".fatbin" : ".cubin")));
      if (Error E = writeFile(Link.Files.back(),
                              M->isLto() ? M->Piece->Fatbin : M->Code->Bytes))
        return E;
    }
    return linkDeviceCode(Plan->Tools, Members.front()->TargetName, Link);
  }

  KernelReport describe(const Module &M, const KernelResources &Made,
                        const KernelName &Name, const Image &Code) const {
    KernelReport K = describeKernel(Made, Name, Code, nullptr, Given);
    K.UnitFile = Input.Built[M.File];
    K.TargetName = M.TargetName;
    if (M.Piece->Kind == CodePiece::Ptx)
      K.NotFinal = OnlyPtxShips;
    return K;
  }

  const SurveyInput &Input;
  const LaunchLimits &Given;
  std::once_flag Planned;
  std::vector<Job> Plans;
  std::string PlanFault;
  bool NamesTarget = false;
};

} // namespace

std::vector<Measurement> measureBuilt(const SurveyInput &Input,
                                      const MeasureOptions &Options,
                                      std::set<std::string> &Toolkits) {
  std::vector<Measurement> Results(Input.Built.size());
  auto Fail = [&](size_t File, const std::string &Why) {
    Results[File] = {.Fault = "cannot read '" + displayPath(Input.Built[File]) +
                              "': " + StringRef(Why).split('\n').first.str()};
  };
  std::vector<std::optional<BuiltFile>> Files(Input.Built.size());
  std::vector<Module> Modules;
  for (auto [Index, Path] : enumerate(Input.Built))
    if (Error E = BuiltFile::open(Path).moveInto(Files[Index]))
      Fail(Index, toString(std::move(E)));
    else if (Files[Index]->pieces().empty())
      Fail(Index, "it holds no CUDA device code");
    else
      addModules(Index, Files[Index]->pieces(),
                 Options.Runs ? Options.Runs->card() : 0, Modules);

  BuiltSurvey Reader(Input, Options.Launches);
  forEachInParallel(Modules.size(), Input.Threads,
                    [&](size_t I) { Reader.read(Modules[I]); });
  std::map<std::string, std::vector<Module *>> Relocatable;
  for (Module &M : Modules)
    if (M.Fault.empty() && (M.Code || M.isLto()))
      Relocatable[M.TargetName].push_back(&M);
  for (const std::vector<Module *> &Members : make_second_range(Relocatable))
    Reader.link(Members);

  // Each source file that instantiates a template leaves a copy of the kernel,
  // and a library may hold both a device link and what went into it.
  std::set<std::tuple<size_t, std::string, std::string, unsigned, unsigned,
                      unsigned, unsigned>>
      Seen;
  for (Module &M : Modules) {
    Measurement &Result = Results[M.File];
    if (!M.Fault.empty())
      Fail(M.File, M.Fault);
    if (!M.Toolkit.empty())
      Toolkits.insert(M.Toolkit);
    for (KernelReport &K : M.Kernels) {
      const Figures &F = K.Built;
      if (M.MayHideSpills && F.StackBytes && Result.Notes.empty())
        Result.Notes.emplace_back(
            "CUDA 12.4 does not mark spills in its machine code, so in files "
            "that it built they count only as stack.");
      if (Result.Fault.empty() &&
          Seen.emplace(M.File, K.Mangled, K.TargetName, F.Registers,
                       F.StackBytes, F.SharedBytes, F.spillBytes())
              .second)
        Result.Kernels.push_back(std::move(K));
    }
  }
  if (Toolkits.empty() && !Modules.empty())
    Toolkits.emplace("an unnamed toolkit");
  return Results;
}

} // namespace regopt
