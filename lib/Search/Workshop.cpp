#include "Search/Workshop.h"

#include "Binary/Cubin.h"
#include "Binary/Symbols.h"
#include "Build/BudgetCheck.h"
#include "Rewrite/Rewriter.h"
#include "Search/Needs.h"
#include "Search/Search.h"
#include "Toolchain/Overlay.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace regopt::search {

/// For an estimate of occupancy, when the user has not said.
constexpr unsigned UsualThreads = 128;

Unit unitFor(const Job &Build, const CodeTarget &Target) {
  Unit Source = Build.Source;
  erase_if(Source.Devices,
           [&](const Pass &Each) { return Each.Target != Target.PassTarget; });
  return Source;
}

Workshop::Workshop(Job Build, CodeTarget Target, const Subject &Kernel,
                   RewriteOptions Rewriting, bool MarkArch)
    : Build(std::move(Build)), Target(std::move(Target)), Kernel(Kernel),
      Rewriting(std::move(Rewriting)),
      Style{Kernel.Functions.front().Begin,
            Kernel.Kernel.Threads ? 0 : Kernel.Threads.value_or(0),
            MarkArch ? this->Target.PassTarget : 0, Kernel.MinBlocksText} {}

static std::string hashOf(ArrayRef<std::string> Parts) {
  BLAKE3 Hash;
  for (const std::string &Part : Parts) {
    Hash.update(std::to_string(Part.size()) + ':');
    Hash.update(Part);
  }
  return toHex(Hash.final<16>(), /*LowerCase=*/true);
}

Error Workshop::readSources() {
  Words Files = {Kernel.MinBlocksText.Begin.File};
  for (const FunctionOutline &Function : Kernel.Functions)
    Files.push_back(Function.Begin.File);
  for (const std::string &File : Files)
    if (!File.empty() && !Sources.count(File))
      if (Error E = readFile(File).moveInto(Sources[File]))
        return E;

  // Another regopt may rewrite the same directives otherwise.
  sys::fs::file_status Self;
  std::string Executable = sys::fs::getMainExecutable(nullptr, nullptr);
  if (std::error_code Failure = sys::fs::status(Executable, Self))
    return createFileError(Executable, Failure);
  Words Parts = {
      std::to_string(Self.getLastModificationTime().time_since_epoch().count()),
      std::to_string(Self.getSize()),
      Build.Tools.Nvcc,
      Build.Tools.Version,
      Target.Virtual,
      Target.Real,
      Kernel.Kernel.Mangled,
      Build.Source.Directory,
      Build.Source.File};
  append_range(Parts, Build.Settings);
  append_range(Parts, Build.Clang);
  append_range(Parts, Build.Source.Host.Args);

  // The preprocessor's output covers every header. Comments stay, because a
  // region may be marked by two.
  for (const Pass &Each : unitFor(Build, Target).Devices) {
    ProcessSpec Spec{{Build.Source.HostCompiler, "-E", "-C", "-x", "c++"},
                     Build.Source.Directory};
    append_range(Spec.Argv, Each.Args);
    Spec.Argv.push_back(Build.Source.File);
    std::optional<ProcessResult> Run = expectedToOptional(runProcess(Spec));
    if (!Run || !Run->succeeded())
      return Error::success();
    Parts.push_back(std::move(Run->Out));
  }
  Fingerprint = hashOf(Parts);
  return Error::success();
}

Expected<Trial> Workshop::start() {
  if (Error E = ScratchDir::create().moveInto(Folder))
    return E;
  if (Error E = readSources())
    return E;
  const Deadline Watch;
  Trial Original = compileWithFlags({}, {}, HUGE_VAL);
  if (Original.Status != Outcome::Built)
    return createStringError(Original.Reason);
  OriginalSeconds = Watch.elapsed();
  return Original;
}

static Error firstError(const Diagnostics &Diags) {
  for (const Diagnostic &Each : Diags.distinct())
    if (Each.Level == Severity::Error)
      return createStringError(Each.Message);
  return Error::success();
}

static std::vector<Pragma> pragmasBlamed(const Diagnostics &Diags,
                                         const PatchedSource &Patched) {
  std::vector<Pragma> Blamed;
  auto Blame = [&](const SourcePos &At, StringRef Message) {
    std::vector<Pragma> Owners, Named;
    append_range(Owners, make_second_range(make_range(
                             Patched.Lines.equal_range({At.File, At.Line}))));
    // One line may place several variables.
    copy_if(Owners, std::back_inserter(Named), [&](const Pragma &Each) {
      return Each.Kind == Pragma::Place &&
             Message.contains("'" + Each.Names[0] + "'");
    });
    append_range(Blamed, Named.empty() ? Owners : Named);
    return !Owners.empty();
  };
  // A pragma that draws a warning would draw it in each of the user's builds.
  for (const Diagnostic &Each : Diags.distinct())
    if (!Blame(Each.Where, Each.Message))
      for (const Note &Aside : Each.Notes)
        Blame(Aside.Where, Each.Message);
  return Blamed;
}

/// Relocatable code cannot be loaded until it is linked.
Error Workshop::linkAlone(const DeviceCode &Code, Artifact &Built) const {
  const std::string Linked = Code.Folder->file("linked.cubin");
  Expected<ProcessResult> Run =
      runProcess({{Build.Tools.Nvcc, "-dlink", "-cubin", "-arch=" + Target.Real,
                   Code.Cubin, "-o", Linked},
                  Build.Source.Directory});
  if (!Run)
    return Run.takeError();
  if (Run->Stopped)
    return createStringError("the device link was stopped");
  if (Run->succeeded())
    return readFile(Linked).moveInto(Built.Cubin);
  if (Built.Unreplayable.empty())
    Built.Unreplayable =
        "its file needs device code or variables of other files";
  return Error::success();
}

Expected<Artifact> Workshop::build(const PatchedSource &Patched,
                                   const Words &Flags, double TimeoutSeconds,
                                   std::vector<Pragma> &Refused) const {
  RewriteOptions Options = Rewriting;
  Options.DescribeAllKernels = true;
  Options.Overrides = Patched.Files;
  Options.Overrides.insert(Sources.begin(), Sources.end());
  RewriteResult Rewritten = rewrite(unitFor(Build, Target), Options);
  Refused = pragmasBlamed(Rewritten.Diags, Patched);
  if (Error E = firstError(Rewritten.Diags))
    return E;
  if (!Refused.empty())
    return createStringError("a directive draws a warning");

  Rewritten.Files.insert(Options.Overrides.begin(), Options.Overrides.end());
  Expected<DeviceCode> Code = compileDeviceCode(
      Build, Target, Rewritten.Files,
      {.ExtraFlags = Flags, .TimeoutSeconds = TimeoutSeconds});
  if (!Code)
    return Code.takeError();
  Expected<PtxasLog> Log = parsePtxasLog(Code->Log, Kernel.Codegen);
  if (!Log)
    return Log.takeError();
  const std::vector<KernelSummary> Kernels =
      Build.onEachTarget(Rewritten.Kernels);
  // The source as written is what the search is to improve, so it may be over.
  if (!Patched.Files.empty())
    if (Error E =
            firstError(checkBudgets(Kernels, *Log, Kernel.Codegen,
                                    [&](Arch) { return readFile(Code->Ptx); })))
      return E;

  Artifact Built{.Log = Code->Log};
  for (auto [Compiled, Source] :
       zip(Log->Kernels, matchKernels(Log->Kernels, Kernels)))
    if (Source && Source->Mangled == Kernel.Kernel.Mangled)
      Built.Symbol = Compiled.Mangled;
  if (Built.Symbol.empty())
    return createStringError("the compiler made no code for '" +
                             Kernel.Kernel.Name + "'");
  if (Error E = readFile(Code->Cubin).moveInto(Built.Cubin))
    return E;
  const std::string Ptx = expectedToOptional(readFile(Code->Ptx)).value_or("");
  Built.Unreplayable = whyUnreplayable(Ptx, Built.Symbol);
  Built.HasDynamicShared = usesDynamicShared(Ptx, Built.Symbol);
  if (Kernel.Codegen.Relocatable)
    if (Error E = linkAlone(*Code, Built))
      return E;
  return Built;
}

Expected<Binary> Workshop::describe(const Artifact &Built) {
  Expected<PtxasLog> Log = parsePtxasLog(Built.Log, Kernel.Codegen);
  if (!Log)
    return Log.takeError();
  Expected<Cubin> Image = readCubin(Built.Cubin);
  if (!Image)
    return Image.takeError();
  const KernelResources &Used =
      *find_if(Log->Kernels, [&](const KernelResources &Each) {
        return Each.Mangled == Built.Symbol;
      });
  Binary Result{.File = Folder->file(Twine(Made++) + ".cubin"),
                .Symbol = Built.Symbol,
                .Registers = Used.Registers,
                .SharedBytes = Used.SharedBytes,
                .StackBytes = Used.StackBytes,
                .SpillStoreBytes = Used.SpillStoreBytes,
                .SpillLoadBytes = Used.SpillLoadBytes,
                .Unreplayable = Built.Unreplayable,
                .HasDynamicShared = Built.HasDynamicShared};
  if (Error E = writeFile(Result.File, Built.Cubin))
    return E;

  // Other kernels' code is left out; functions compiled apart are not.
  std::string Identity =
      utostr(Used.Registers) + ' ' + utostr(Used.SharedBytes);
  for (const auto &[Symbol, Function] : Image->Functions)
    if (Symbol == Built.Symbol || !Function.IsKernel)
      Identity += Function.Code;
  Result.CodeHash = xxh3_64bits(Identity);

  Tenant OnSm{decode(Image->Functions[Built.Symbol].Code, Target.Target),
              Used.StackBytes,
              Used.SharedBytes + Kernel.DynamicSharedBytes.value_or(0)};
  OnSm.Fit =
      computeOccupancy(*Kernel.Card,
                       {Used.Registers, Kernel.Threads.value_or(UsualThreads),
                        OnSm.SharedBytes, Used.Barriers})
          .value_or(Occupancy{1, 1, 1});
  // An original that does not fit is for the search to mend.
  if (AsWritten && !OnSm.Fit.Blocks)
    return createStringError("a block would not fit on an SM");
  if (!AsWritten)
    AsWritten = OnSm;
  Result.Occupancy = OnSm.Fit.fraction();
  Result.Estimate = relativeTime(OnSm, *AsWritten, *Kernel.Card);
  return Result;
}

Trial Workshop::compileWithFlags(const Candidate &Plan, const Words &Flags,
                                 double TimeoutSeconds) {
  const PatchedSource Patched = applyCandidate(Plan, Style, Sources);
  const std::string Key =
      hashOf({Fingerprint, digestOf(Patched.Files), join(Flags, "\n")});
  auto Failure = [&](Error Why) {
    return Trial{Plan, {}, Outcome::Failed, toString(std::move(Why))};
  };

  std::optional<Artifact> Built;
  if (!Fingerprint.empty())
    Built = Store.find(Key);
  if (!Built) {
    std::vector<Pragma> Refused;
    Error Fault =
        build(Patched, Flags, std::isinf(TimeoutSeconds) ? 0 : TimeoutSeconds,
              Refused)
            .moveInto(Built);
    if (Fault && !Refused.empty() && Refused.size() < Plan.pragmas().size()) {
      consumeError(std::move(Fault));
      return compileWithFlags(Plan.without(Refused), Flags, TimeoutSeconds);
    }
    if (Fault)
      return Failure(std::move(Fault));
    if (!Fingerprint.empty())
      Store.store(Key, *Built);
  }
  Expected<Binary> Code = describe(*Built);
  return Code ? Trial{Plan, std::move(*Code)} : Failure(Code.takeError());
}

Trial Workshop::compile(const Candidate &Plan, double TimeoutSeconds) {
  // Unrolling can make a compile take without end, and nobody wants that build.
  return compileWithFlags(Plan, {},
                          std::min(TimeoutSeconds, 120 + 20 * OriginalSeconds));
}

Expected<Trial> Workshop::adopt(const std::string &CubinFile) const {
  Expected<std::string> Bytes = readFile(CubinFile);
  if (!Bytes)
    return Bytes.takeError();
  Expected<Cubin> Image = readCubin(*Bytes);
  if (!Image)
    return createStringError("'" + CubinFile +
                             "': " + toString(Image.takeError()));
  std::vector<KernelResources> Compiled;
  for (const auto &[Symbol, Function] : Image->Functions)
    if (Function.IsKernel)
      Compiled.push_back({Symbol, Kernel.Kernel.Target});
  for (auto [Each, Source] :
       zip(Compiled, matchKernels(Compiled, Kernel.Kernel)))
    if (Source)
      return Trial{
          {}, {absolutePath(CubinFile), Each.Mangled, xxh3_64bits(*Bytes)}};
  return createStringError("'" + CubinFile + "' has no kernel '" +
                           Kernel.Kernel.Name + "'");
}

} // namespace regopt::search
