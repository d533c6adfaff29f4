#include "Search/FileCompiler.h"

#include "Binary/Cubin.h"
#include "Binary/Symbols.h"
#include "Rewrite/Rewriter.h"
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
                           Builder &Program, bool IsAlone,
                           RewriteOptions Rewriting)
    : J(File.Build), Target(File.Target), Sources(Sources), Program(Program),
      Rewriting(std::move(Rewriting)) {
  // A link may depend on any of the other files.
  if (IsAlone || !J.Source.Codegen.Relocatable)
    Fingerprint = fingerprintOf(J, Target);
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
  auto Blame = [&](const SourcePos &At) {
    const auto Owners =
        make_range(Patched.Lines.equal_range({At.File, At.Line}));
    append_range(Blamed, make_second_range(Owners));
    return !Owners.empty();
  };
  // A pragma that draws a warning would draw it in each of the user's builds.
  for (const Diagnostic &Each : Diags.distinct())
    if (!Blame(Each.Where))
      for (const Note &Aside : Each.Notes)
        Blame(Aside.Where);
  return Blamed;
}

/// The figures that a cubin does not record in full.
static constexpr unsigned KernelFigures::*Counts[] = {
    &KernelFigures::Registers,      &KernelFigures::SharedBytes,
    &KernelFigures::StackBytes,     &KernelFigures::SpillStoreBytes,
    &KernelFigures::SpillLoadBytes, &KernelFigures::Barriers};

/// A line for each kernel: its symbol and its Counts.
static std::string tableOf(const Build &Made) {
  std::string Table;
  for (const KernelResources *K : Made.kernels()) {
    const KernelFigures Figures{K->Registers,      K->SharedBytes,
                                K->StackBytes,     K->SpillStoreBytes,
                                K->SpillLoadBytes, K->Barriers};
    Table += K->Mangled;
    for (auto Count : Counts)
      Table += ' ' + utostr(Figures.*Count);
    Table += '\n';
  }
  return Table;
}

/// Returns an entry of the cache: the table, the PTX, why it is not linked, and
/// the cubin, with zero bytes between them.
Expected<std::string> FileCompiler::build(const PatchedSource &Patched,
                                          const Words &Flags,
                                          double TimeoutSeconds,
                                          std::vector<Pragma> &Refused) const {
  RewriteOptions Options = Rewriting;
  Options.DescribeAllKernels = true;
  Options.Overrides = Patched.Files;
  Options.Overrides.insert(Sources.begin(), Sources.end());
  RewriteResult Rewritten = rewrite(unitFor(J, Target), Options);
  Refused = pragmasBlamed(Rewritten.Diags, Patched);
  if (Error E = firstError(Rewritten.Diags))
    return E;
  if (!Refused.empty())
    return createStringError("a directive draws a warning");

  Rewritten.Files.insert(Options.Overrides.begin(), Options.Overrides.end());
  Expected<Build> Made =
      Program.build(J, Target, std::move(Rewritten.Files),
                    {.ExtraFlags = Flags, .TimeoutSeconds = TimeoutSeconds});
  if (!Made)
    return Made.takeError();
  // The source as written is what the search is to improve, so it may be over.
  std::string Ptx;
  if (Error E = Patched.Files.empty()
                    ? Made->ptx().moveInto(Ptx)
                    : firstError(Made->checkBudgets(Rewritten.Kernels,
                                                    /*WithWarnings=*/false)))
    return E;
  const Image &Code = Made->image();
  return join_items('\0', tableOf(*Made), Ptx,
                    Code.Binary.IsRelocatable ? Made->whyNotFinal() : "",
                    Code.Bytes);
}

static Expected<CompiledFile> readEntry(StringRef Entry) {
  SmallVector<StringRef> Fields;
  Entry.split(Fields, '\0', 3);
  Fields.resize(4);
  Expected<Cubin> Image = readCubin(Fields[3]);
  if (!Image)
    return Image.takeError();
  CompiledFile File{Fields[3].str(), Fields[1].str(), Fields[2].str()};
  SmallVector<StringRef> Lines;
  SplitString(Fields[0], Lines, "\n");
  for (StringRef Line : Lines) {
    auto [Symbol, Numbers] = Line.split(' ');
    CubinFunction &Function = Image->Functions[Symbol.str()];
    KernelFigures Figures{.MaxThreads = Function.Threads};
    for (auto Count : Counts)
      (Numbers = Numbers.ltrim()).consumeInteger(10, Figures.*Count);
    // The symbol of a local kernel holds a hash of the file.
    const bool IsLocal = Symbol.contains("_GLOBAL__N_") ||
                         Symbol.contains("_INTERNAL_") ||
                         Symbol.starts_with("__nv_static_");
    std::string Key = IsLocal ? demangledSignature(Symbol) : Symbol.str();
    while (File.Kernels.contains(Key))
      Key += '+';
    File.Kernels[Key] = {Symbol.str(), Figures, std::move(Function.Code)};
    for (const Subroutine &Each : Function.Subroutines)
      if (StringRef(Each.Symbol).contains("9region_atI"))
        File.Kernels[Key].Regions.push_back(Each.Offset);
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
              expectedToOptional(readEntry(*Entry)))
        return std::move(*Known);
  Expected<std::string> Entry = build(Patched, Flags, TimeoutSeconds, Refused);
  if (!Entry)
    return Entry.takeError();
  if (!Fingerprint.empty())
    Rewriting.Cache.store(Key, *Entry);
  return readEntry(*Entry);
}

} // namespace regopt::search
