#include "Substitution.h"

#include "Analysis/Recording.h"
#include "Frontend/Rewriter.h"
#include "Nvcc/ClangCommand.h"
#include "Nvcc/Files.h"
#include "Nvcc/Scratch.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"

using namespace clang;

namespace regopt {
namespace {

/// Locations in the files as the user wrote them, which the compile may no
/// longer be reading.
class OriginalFiles {
public:
  explicit OriginalFiles(SourceManager &Sources) : Sources(Sources) {}

  SourceLocation locate(const SourcePos &At) {
    if (!At.isValid())
      return {};
    auto [Entry, IsNew] = Loaded.try_emplace(At.File);
    if (IsNew)
      if (auto Text = llvm::expectedToOptional(readFile(At.File)))
        Entry->second = Sources.createFileID(
            llvm::MemoryBuffer::getMemBufferCopy(*Text, displayPath(At.File)));
    if (Entry->second.isInvalid() || !At.Line)
      return {};
    return Sources.translateLineCol(Entry->second, At.Line,
                                    std::max(At.Column, 1U));
  }

private:
  SourceManager &Sources;
  std::map<std::string, FileID> Loaded;
};

/// The invocation for a nested parse, which must not load us again or write
/// any of the compile's files.
CompilerInvocation withoutSideEffects(CompilerInstance &Compiler) {
  CompilerInvocation Copy(Compiler.getInvocation());
  FrontendOptions &Frontend = Copy.getFrontendOpts();
  Frontend.ProgramAction = frontend::ParseSyntaxOnly;
  Frontend.ActionName.clear();
  Frontend.Plugins.clear();
  Frontend.AddPluginActions.clear();
  Frontend.PluginArgs.clear();
  Frontend.OutputFile.clear();
  Copy.getDependencyOutputOpts() = {};
  return Copy;
}

CodegenOptions codegenOf(const CompilerInstance &Compiler) {
  const llvm::VersionTuple &Toolkit = Compiler.getTargetOpts().SDKVersion;
  return {.Relocatable = Compiler.getLangOpts().GPURelocatableDeviceCode != 0,
          .ToolkitVersion =
              Toolkit.getMajor() * 100 + Toolkit.getMinor().value_or(0)};
}

RewriteOptions optionsFor(const CompilerInstance &Compiler) {
  return {.ResourceDir = Compiler.getHeaderSearchOpts().ResourceDir};
}

/// Replaces each file as it is met, since the name that it is first given is
/// the one in `__FILE__` and in diagnostics.
class Substituter : public PPCallbacks {
public:
  Substituter(SourceManager &Sources, FileContents Files)
      : Sources(Sources), Pending(std::move(Files)) {}

  bool substitute(OptionalFileEntryRef File) {
    if (!File || Pending.empty())
      return false;
    const auto Found = Pending.extract(realPath(File->getName()));
    if (Found)
      Sources.overrideFileContents(*File, llvm::MemoryBuffer::getMemBufferCopy(
                                              Found.mapped(), File->getName()));
    return !Found.empty();
  }

  void InclusionDirective(SourceLocation, const Token &, StringRef, bool,
                          CharSourceRange, OptionalFileEntryRef File, StringRef,
                          StringRef, const Module *, bool,
                          SrcMgr::CharacteristicKind) override {
    substitute(File);
  }

private:
  SourceManager &Sources;
  FileContents Pending;
};

void substitute(CompilerInstance &Compiler, FileContents Files) {
  SourceManager &Sources = Compiler.getSourceManager();
  auto Callbacks = std::make_unique<Substituter>(Sources, std::move(Files));
  const OptionalFileEntryRef Main =
      Sources.getFileEntryRefForID(Sources.getMainFileID());
  // The main file's locations were laid out for its old size.
  if (Callbacks->substitute(Main))
    Sources.setMainFileID(
        Sources.createFileID(*Main, SourceLocation(), SrcMgr::C_User));
  Compiler.getPreprocessor().addPPCallbacks(std::move(Callbacks));
}

/// The flags that decide how the source reads, as Clang's driver spells them.
Words driverFlags(CompilerInstance &Compiler) {
  Words Argv = {"clang++", "--offload-arch=" + Compiler.getTargetOpts().CPU};
  for (const auto &[Macro, IsUndefine] : Compiler.getPreprocessorOpts().Macros)
    Argv.push_back((IsUndefine ? "-U" : "-D") + Macro);
  for (const std::string &File : Compiler.getPreprocessorOpts().Includes)
    if (!StringRef(File).starts_with("__clang_"))
      llvm::append_range(Argv, Words{"-include", File});
  const HeaderSearchOptions &Search = Compiler.getHeaderSearchOpts();
  for (const HeaderSearchOptions::Entry &Entry : Search.UserEntries)
    if (Entry.Group == frontend::Quoted || Entry.Group == frontend::Angled)
      Argv.push_back("-I" + Entry.Path);
    else if (Entry.Group == frontend::After)
      llvm::append_range(Argv, Words{"-idirafter", Entry.Path});
  for (const std::string &Word : Compiler.getInvocation().getCC1CommandLine())
    if (Argv.back() == "-isystem" || Word == "-isystem" ||
        Word == "-fgpu-rdc" || StringRef(Word).starts_with("-std="))
      Argv.push_back(Word);
  return Argv;
}

/// Spares a file without directives the second parse.
bool needsRewrite(CompilerInstance &Compiler) {
  const SourceManager &Sources = Compiler.getSourceManager();
  const FrontendInputFile &Input = Compiler.getFrontendOpts().Inputs.front();
  if (Input.isFile() && llvm::sys::fs::is_regular_file(Input.getFile())) {
    Unit Source{Input.getFile().str(), absolutePath(".")};
    Source.Host.Args = driverFlags(Compiler);
    return mayHaveDirectives(Source, optionsFor(Compiler));
  }
  if (mentionsDirective(Sources.getBufferData(Sources.getMainFileID()))) {
    Diagnostics Diags;
    Diags.error({}, "the regopt plugin reads its input twice, so that has to "
                    "be a file and not a pipe");
    report(Compiler, Diags);
  }
  return false;
}

llvm::Error writeForNvcc(CompilerInstance &Compiler, const std::string &Path) {
  const StringRef File = Compiler.getFrontendOpts().Inputs.front().getFile();
  Expected<Job> J = planClangJob(driverFlags(Compiler), "", File);
  if (!J)
    return J.takeError();
  RewriteOptions Options = optionsFor(Compiler);
  Options.NameOriginals = true;
  RewriteResult Result = rewrite(J->Source, Options);
  if (Result.Diags.hasErrors()) {
    report(Compiler, Result.Diags);
    return llvm::Error::success();
  }
  if (realPath(Path) == J->realFile() || Result.Files.count(realPath(Path)))
    return llvm::createStringError("'" + Path + "' is an input");

  auto Main = Result.Files.extract(J->realFile());
  Diagnostics Omitted;
  for (const std::string &Header : llvm::make_first_range(Result.Files))
    Omitted.warning({},
                    "'" + displayPath(Header) +
                        "' changes too and is not "
                        "written; 'regopt rewrite --out-dir' writes headers");
  report(Compiler, Omitted);
  Expected<std::string> Text = Main ? Main.mapped() : readFile(File);
  return Text ? replaceFiles({{absolutePath(Path), *Text}}) : Text.takeError();
}

} // namespace

Diagnostics substituteRewrittenFiles(CompilerInstance &Compiler) {
  if (!needsRewrite(Compiler))
    return {};
  RewriteResult Result = rewrite(withoutSideEffects(Compiler),
                                 codegenOf(Compiler), optionsFor(Compiler));
  if (Result.ParseFailed)
    return Result.Diags;
  for (const KernelSummary &K : Result.Kernels)
    if (K.SpillTo == Spill::None && Compiler.getLangOpts().CUDAIsDevice)
      Result.Diags
          .warning(K.SpillWhere, "the plugin does not check 'spill(none)', "
                                 "because ptxas runs after it")
          .advise("'regopt compile -p' does, and '-Xcuda-ptxas "
                  "--warn-on-spills' has ptxas warn of every spill");
  report(Compiler, Result.Diags);
  substitute(Compiler, std::move(Result.Files));
  return {};
}

void writeSourceForNvcc(CompilerInstance &Compiler, std::string Pattern) {
  // Under -save-temps the step that preprocesses has written it.
  if (!Compiler.getLangOpts().CUDAIsDevice ||
      Compiler.getDiagnostics().hasErrorOccurred() ||
      Compiler.getFrontendOpts().Inputs.front().isPreprocessed())
    return;
  if (const size_t At = Pattern.rfind("%a"); At != std::string::npos)
    Pattern.replace(At, 2, Compiler.getTargetOpts().CPU);
  if (llvm::Error E = writeForNvcc(Compiler, Pattern)) {
    Diagnostics Diags;
    Diags.error({}, toString(std::move(E)));
    report(Compiler, Diags);
  }
}

void report(CompilerInstance &Compiler, const Diagnostics &Diags) {
  DiagnosticsEngine &Engine = Compiler.getDiagnostics();
  OriginalFiles Files(Compiler.getSourceManager());
  for (const Diagnostic &D : Diags.distinct()) {
    if (D.Level == Severity::Warning && Engine.getIgnoreAllWarnings())
      continue;
    const bool IsError =
        D.Level == Severity::Error || Engine.getWarningsAsErrors();
    const SourceLocation At = Files.locate(D.Where);
    FixItHint Hint;
    if (D.Fix && At.isValid())
      Hint = FixItHint::CreateReplacement(
          CharSourceRange::getCharRange(At, At.getLocWithOffset(D.Fix->Length)),
          D.Fix->Text);
    Engine.Report(At,
                  Engine.getCustomDiagID(IsError ? DiagnosticsEngine::Error
                                                 : DiagnosticsEngine::Warning,
                                         "%0"))
        << D.Message << Hint;
    for (const Note &N : D.Notes)
      Engine.Report(Files.locate(N.Where),
                    Engine.getCustomDiagID(DiagnosticsEngine::Note, "%0"))
          << N.Message;
  }
}

} // namespace regopt
