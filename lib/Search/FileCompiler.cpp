#include "Search/FileCompiler.h"

#include "Binary/Cubin.h"
#include "Binary/Symbols.h"
#include "Build/BudgetCheck.h"
#include "Rewrite/Rewriter.h"
#include "Toolchain/DeviceCode.h"
#include "Toolchain/Overlay.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace regopt::search {

static std::string hashOf(ArrayRef<std::string> Parts) {
  BLAKE3 Hash;
  for (const std::string &Part : Parts) {
    Hash.update(std::to_string(Part.size()) + ':');
    Hash.update(Part);
  }
  return toHex(Hash.final<16>(), /*LowerCase=*/true);
}

static std::string fingerprintOf(const Job &Build, const CodeTarget &Target) {
  // Another regopt may rewrite the same directives otherwise.
  sys::fs::file_status Self;
  if (sys::fs::status(sys::fs::getMainExecutable(nullptr, nullptr), Self))
    return "";
  Words Parts = {
      std::to_string(Self.getLastModificationTime().time_since_epoch().count()),
      std::to_string(Self.getSize()),
      Build.Tools.Nvcc,
      Build.Tools.Version,
      Target.Virtual,
      Target.Real,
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
      return "";
    Parts.push_back(std::move(Run->Out));
  }
  return hashOf(Parts);
}

FileCompiler::FileCompiler(const ParsedFile &File, const FileContents &Sources,
                           RewriteOptions Rewriting)
    : Build(File.Build), Target(File.Target), Sources(Sources),
      Rewriting(std::move(Rewriting)),
      Fingerprint(fingerprintOf(Build, Target)) {}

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

/// Relocatable code cannot be loaded until it is linked. Returns the linked
/// cubin's path, or an empty one when the link needs other files.
static Expected<std::string>
linkAlone(const Job &Build, const CodeTarget &Target, const DeviceCode &Code) {
  const std::string Linked = Code.Folder->file("linked.cubin");
  Expected<ProcessResult> Run =
      runProcess({{Build.Tools.Nvcc, "-dlink", "-cubin", "-arch=" + Target.Real,
                   Code.Cubin, "-o", Linked},
                  Build.Source.Directory});
  if (!Run)
    return Run.takeError();
  if (Run->Stopped)
    return createStringError("the device link was stopped");
  return Run->succeeded() ? Linked : "";
}

/// Returns an entry of the cache: ptxas's log, the PTX, a mark if the link
/// failed, and the cubin, with zero bytes between them.
Expected<std::string> FileCompiler::build(const PatchedSource &Patched,
                                          const Words &Flags,
                                          double TimeoutSeconds,
                                          std::vector<Pragma> &Refused) const {
  const CodegenOptions &Codegen = Build.Source.Codegen;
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
  Expected<PtxasLog> Log = parsePtxasLog(Code->Log, Codegen);
  if (!Log)
    return Log.takeError();

  // The source as written is what the search is to improve, so it may be over.
  std::string Ptx;
  if (!Patched.Files.empty()) {
    if (Error E = firstError(
            checkBudgets(Build.onEachTarget(Rewritten.Kernels), *Log, Codegen,
                         [&](Arch) { return readFile(Code->Ptx); })))
      return E;
  } else {
    Expected<DeviceCode> WithPtx =
        Code->Ptx.empty() ? compileDeviceCode(Build, Target, Rewritten.Files,
                                              {.PtxOnly = true})
                          : *Code;
    if (Error E = WithPtx ? readFile(WithPtx->Ptx).moveInto(Ptx)
                          : WithPtx.takeError())
      return E;
  }

  Expected<std::string> Loadable =
      Codegen.Relocatable ? linkAlone(Build, Target, *Code) : Code->Cubin;
  if (!Loadable)
    return Loadable.takeError();
  Expected<std::string> Cubin =
      readFile(Loadable->empty() ? Code->Cubin : *Loadable);
  if (!Cubin)
    return Cubin.takeError();
  return join_items('\0', Code->Log, Ptx, Loadable->empty() ? "unlinked" : "",
                    *Cubin);
}

static Expected<CompiledFile> readEntry(StringRef Entry,
                                        const CodegenOptions &Codegen) {
  SmallVector<StringRef> Fields;
  Entry.split(Fields, '\0', 3);
  Fields.resize(4);
  Expected<PtxasLog> Log = parsePtxasLog(Fields[0], Codegen);
  if (!Log)
    return Log.takeError();
  Expected<Cubin> Image = readCubin(Fields[3]);
  if (!Image)
    return Image.takeError();
  CompiledFile File{Fields[3].str(), Fields[1].str(), Fields[2].empty()};
  for (const KernelResources &Used : Log->Kernels) {
    CubinFunction &Function = Image->Functions[Used.Mangled];
    // The symbol of a local kernel holds a hash of the file.
    const bool IsLocal = StringRef(Used.Mangled).contains("_GLOBAL__N_") ||
                         StringRef(Used.Mangled).contains("_INTERNAL_") ||
                         StringRef(Used.Mangled).starts_with("__nv_static_");
    std::string Key = IsLocal ? demangledSignature(Used.Mangled) : Used.Mangled;
    while (File.Kernels.contains(Key))
      Key += '+';
    File.Kernels[Key] = {Used.Mangled,
                         {Used.Registers, Used.SharedBytes, Used.StackBytes,
                          Used.SpillStoreBytes, Used.SpillLoadBytes,
                          Used.Barriers, Function.Threads},
                         std::move(Function.Code)};
  }
  for (const auto &[Symbol, Function] : Image->Functions)
    if (!Function.IsKernel)
      File.Functions[demangledSignature(Symbol)] += Function.Code;
  return File;
}

Expected<CompiledFile>
FileCompiler::compile(const PatchedSource &Patched, const Words &Flags,
                      double TimeoutSeconds,
                      std::vector<Pragma> &Refused) const {
  const std::string Key =
      hashOf({Fingerprint, digestOf(Patched.Files), join(Flags, "\n")});
  if (!Fingerprint.empty())
    if (std::optional<std::string> Entry = Rewriting.Cache.find(Key))
      if (std::optional<CompiledFile> Known =
              expectedToOptional(readEntry(*Entry, Build.Source.Codegen)))
        return std::move(*Known);
  Expected<std::string> Entry = build(Patched, Flags, TimeoutSeconds, Refused);
  if (!Entry)
    return Entry.takeError();
  if (!Fingerprint.empty())
    Rewriting.Cache.store(Key, *Entry);
  return readEntry(*Entry, Build.Source.Codegen);
}

} // namespace regopt::search
