// Reads the steps that `nvcc --dryrun` lists.
#include "Support/Shell.h"
#include "Target/Gpu.h"
#include "Toolchain/Job.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace regopt {
namespace {

/// The last value given to one of Names, as `NAME=value` or `NAME value`.
StringRef valueOf(const Words &Step, ArrayRef<StringRef> Names) {
  StringRef Result;
  for (size_t I = 1; I < Step.size(); ++I) {
    auto [Name, Value] = StringRef(Step[I]).split('=');
    if (is_contained(Names, Name))
      Result = Value.empty() && I + 1 < Step.size() ? Step[I + 1] : Value;
  }
  return Result;
}

std::optional<unsigned> toNumber(StringRef Text) {
  unsigned Number = 0;
  return to_integer(Text, Number, 10) ? std::optional(Number) : std::nullopt;
}

class DryRunReader {
public:
  explicit DryRunReader(Job &Result) : Result(Result), Source(Result.Source) {}

  void readLine(StringRef Line);
  Error finish();

private:
  void readPreprocessor(const Words &Step);
  void readCicc(const Words &Step);
  void readPtxas(const Words &Step);
  void readFatbinary(const Words &Step);
  void findGpusOfPasses();
  void addTarget(StringRef Virtual, StringRef Real, bool IsAssembled);

  Job &Result;
  Unit &Source;
  /// "compute_90" by the PTX file made for it.
  StringMap<std::string> VirtualByPtx;
  Words Virtuals, WithLtoIr;
  /// The passes whose PTX goes into the object.
  std::set<Arch> ShippedAsPtx;
  /// The name of a target that cannot be decoded.
  std::string Unknown;
  SmallVector<StringRef> SearchPath;
  /// The dialect that nvcc settled on, as a flag for the host compiler.
  std::string Standard;
};

void DryRunReader::readLine(StringRef Line) {
  if (Line.starts_with("nvcc warning") && Line.contains("-arch=native"))
    Result.LacksNativeGpu = true;
  if (!Line.consume_front("#$ "))
    return;
  if (Line.consume_front("_HERE_="))
    Result.Tools.BinDir = absolutePath(Line.trim(), Source.Directory);
  if (Line.consume_front("PATH="))
    SearchPath = to_vector(split(Line, ':'));
  // nvcc runs its steps through sh.
  const Words Step = splitShellCommand(Line, Quoting::ShellWithVariables);
  if (Step.empty())
    return;
  const StringRef Program = sys::path::filename(Step.front());
  if (Program == "cicc")
    readCicc(Step);
  else if (Program == "ptxas")
    readPtxas(Step);
  else if (Program == "fatbinary")
    readFatbinary(Step);
  else if (is_contained(Step, "-E") && is_contained(Step, Source.File))
    readPreprocessor(Step);
}

void DryRunReader::readPreprocessor(const Words &Step) {
  Source.HostCompiler = Step.front();
  Pass P;
  for (size_t I = 1; I < Step.size(); ++I) {
    if (Step[I] == "-x" || Step[I] == "-o")
      ++I;
    else if (Step[I] != "-E" && Step[I] != Source.File)
      P.Args.push_back(Step[I]);
  }
  P.Target = toNumber(valueOf(Step, {"-D__CUDA_ARCH__"})).value_or(0) / 10;
  if (P.Target) {
    Source.Devices.push_back(std::move(P));
    return;
  }

  const StringRef Major = valueOf(Step, {"-D__CUDACC_VER_MAJOR__"}),
                  Minor = valueOf(Step, {"-D__CUDACC_VER_MINOR__"}),
                  Build = valueOf(Step, {"-D__CUDACC_VER_BUILD__"});
  Result.Tools.Version = join_items('.', Major, Minor, Build);
  Source.Codegen.ToolkitVersion =
      toNumber(Major).value_or(0) * 100 + toNumber(Minor).value_or(0);
  Source.Codegen.Relocatable = is_contained(Step, "-D__CUDACC_RDC__");
  Source.Codegen.DeviceDebug = is_contained(Step, "-D__CUDACC_DEBUG__");
  for (StringRef Word : Step)
    if (Word.consume_front("-I") &&
        sys::fs::exists(absolutePath(Word, Source.Directory) +
                        "/cuda_runtime.h"))
      Result.Tools.IncludeDir = absolutePath(Word, Source.Directory);
  Source.Host = std::move(P);
}

void DryRunReader::readCicc(const Words &Step) {
  const StringRef Virtual = valueOf(Step, {"-arch"});
  Virtuals.emplace_back(Virtual);
  if (is_contained(Step, "-olto") || is_contained(Step, "-lto"))
    WithLtoIr.emplace_back(Virtual);
  VirtualByPtx[valueOf(Step, {"-o"})] = Virtual;
  for (StringRef Word : Step)
    if (Word.consume_front("--c++"))
      Standard = "-std=gnu++" + Word.str();
  Result.HasLineInfo |=
      is_contained(Step, "-generate-line-info") || is_contained(Step, "-g");
  Source.Codegen.RestrictParameters |=
      is_contained(Step, "-kernel-params-are-restrict");
  Source.Codegen.LinkTimeOptimized |=
      is_contained(Step, "-olto") || is_contained(Step, "-lto");
  Source.Codegen.Approximates |= is_contained(Step, "-prec_div=0") ||
                                 is_contained(Step, "-prec_sqrt=0") ||
                                 is_contained(Step, "-fast-math");
  Source.Codegen.Fuses &= !is_contained(Step, "-fmad=0");
  if (!Source.Codegen.MaxRegCount)
    Source.Codegen.MaxRegCount = toNumber(valueOf(Step, {"-maxreg"}));
}

void DryRunReader::readPtxas(const Words &Step) {
  if (auto Cap = toNumber(valueOf(Step, {"-maxrregcount", "--maxrregcount"})))
    Source.Codegen.MaxRegCount = Cap;
  // With a virtual -arch, ptxas only checks the PTX.
  const StringRef Real = valueOf(Step, {"-arch"});
  for (const std::string &Word : Step)
    if (!Real.starts_with("compute_") && VirtualByPtx.contains(Word))
      addTarget(VirtualByPtx[Word], Real, /*IsAssembled=*/true);
}

void DryRunReader::readFatbinary(const Words &Step) {
  for (StringRef Word : Step)
    if (Word.starts_with("--image3=kind=ptx,"))
      if (auto Pass =
              parseArch(VirtualByPtx.lookup(Word.split("file=").second)))
        ShippedAsPtx.insert(*Pass);
}

void DryRunReader::addTarget(StringRef Virtual, StringRef Real,
                             bool IsAssembled) {
  const std::optional<Arch> From = parseArch(Virtual), To = parseArch(Real);
  if (From && To)
    Result.Targets.push_back({*From, *To, Virtual.str(), Real.str(),
                              IsAssembled, is_contained(WithLtoIr, Virtual)});
  else
    Unknown = From ? Real : Virtual;
}

void DryRunReader::findGpusOfPasses() {
  for (const CodeTarget &T : Result.Targets) {
    PassGpus &Gpus = Source.Codegen.Gpus[T.PassTarget];
    Gpus.Assembled.insert(T.Target);
    Gpus.ShipsPtx |=
        ShippedAsPtx.contains(T.PassTarget) && !T.Virtual.ends_with('a');
    Source.Codegen.HasSpecificTarget |= T.Real.ends_with('a');
    std::vector<Arch> Others;
    if (T.Real.ends_with('f'))
      Others = laterInFamily(T.Target);
    if (ShippedAsPtx.contains(T.PassTarget))
      Others.push_back(T.PassTarget);
    for (Arch Other : Others)
      if (none_of(Result.Targets,
                  [&](const CodeTarget &Own) { return Own.Target == Other; }))
        Gpus.Others.insert(Other);
  }
}

Error DryRunReader::finish() {
  constexpr unsigned OldestToolkit = 1204;
  if (unsigned Version = Source.Codegen.ToolkitVersion;
      Version && Version < OldestToolkit)
    return createStringError("regopt needs CUDA 12.4 or later, and '" +
                             Result.Tools.Nvcc + "' is " +
                             Result.Tools.Version);
  for (const std::string &Virtual : Virtuals)
    if (none_of(Result.Targets,
                [&](const CodeTarget &T) { return T.Virtual == Virtual; }))
      addTarget(Virtual, "sm_" + StringRef(Virtual).split('_').second.str(),
                /*IsAssembled=*/false);
  if (!Unknown.empty())
    return createStringError("regopt cannot tell which GPU the target '" +
                             Unknown + "' stands for");
  if (Source.Host.Args.empty() || Source.Devices.empty() ||
      Result.Targets.empty())
    return createStringError("cannot tell from '" + Result.Tools.Nvcc +
                             " --dryrun' how it compiles CUDA");
  sort(Result.Targets, [](const CodeTarget &A, const CodeTarget &B) {
    return std::tie(A.Target, A.Real, A.Virtual) <
           std::tie(B.Target, B.Real, B.Virtual);
  });
  findGpusOfPasses();
  sort(Source.Devices, [](const Pass &A, const Pass &B) {
    return std::tie(A.Target, A.Args) < std::tie(B.Target, B.Args);
  });

  if (!Standard.empty() && none_of(Source.Host.Args, [](StringRef Word) {
        return Word.starts_with("-std=");
      })) {
    Source.Host.Args.push_back(Standard);
    for (Pass &P : Source.Devices)
      P.Args.push_back(Standard);
  }
  // nvcc puts folders of its own first on PATH, and Debian keeps a gcc there.
  if (ErrorOr<std::string> Found =
          sys::findProgramByName(Source.HostCompiler, SearchPath))
    Source.HostCompiler = absolutePath(*Found, Source.Directory);
  return Error::success();
}

} // namespace

Error readDryRun(StringRef Text, Job &Result) {
  DryRunReader Reader(Result);
  for (StringRef Line : split(Text, '\n'))
    Reader.readLine(Line);
  return Reader.finish();
}

} // namespace regopt
