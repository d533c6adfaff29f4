#include "Compile.h"

#include "Support/Scratch.h"
#include "clang/Frontend/CompilerInstance.h"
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

/// From cuda.h, since Clang takes a toolkit that is newer than itself for the
/// newest that it knows. 0 when there is none.
unsigned toolkitVersion(const CompilerInstance &Compiler) {
  for (const auto &Folder : Compiler.getHeaderSearchOpts().UserEntries) {
    const std::string Header =
        llvm::expectedToOptional(readFile(Folder.Path + "/cuda.h"))
            .value_or("");
    StringRef Value = StringRef(Header).split("#define CUDA_VERSION ").second;
    // 12090 is 12.9.
    if (unsigned Number = 0; !Value.consumeInteger(10, Number))
      return Number / 1000 * 100 + Number % 1000 / 10;
  }
  return 0;
}

} // namespace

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
  const LangOptions &Language = Compiler.getLangOpts();
  const bool Relocatable = Language.GPURelocatableDeviceCode;
  return {.Relocatable = Relocatable,
          .ToolkitVersion = toolkitVersion(Compiler),
          .LinkTimeOptimized = Relocatable,
          .Approximates = Language.ApproxFunc || Language.AllowRecip ||
                          Language.AllowFPReassoc ||
                          Language.GPUDeviceApproxTranscendentals,
          .Fuses = Language.getDefaultFPContractMode() != LangOptions::FPM_Off,
          .HasSpecificTarget = Compiler.getTargetOpts().CPU.ends_with('a')};
}

RewriteOptions optionsFor(const CompilerInstance &Compiler) {
  return {.ResourceDir = Compiler.getHeaderSearchOpts().ResourceDir};
}

Words driverFlags(CompilerInstance &Compiler, Folders Which) {
  Words Argv = {"clang++", "--offload-arch=" + Compiler.getTargetOpts().CPU};
  for (const auto &[Macro, IsUndefine] : Compiler.getPreprocessorOpts().Macros)
    Argv.push_back((IsUndefine ? "-U" : "-D") + Macro);
  for (const std::string &File : Compiler.getPreprocessorOpts().Includes)
    if (!StringRef(File).starts_with("__clang_"))
      llvm::append_range(Argv, Words{"-include", File});
  const HeaderSearchOptions &Search = Compiler.getHeaderSearchOpts();
  // The driver puts its own folders last, starting with the resource folder.
  bool IsBuiltin = false;
  for (const HeaderSearchOptions::Entry &Entry : Search.UserEntries) {
    IsBuiltin |= StringRef(Entry.Path).starts_with(Search.ResourceDir);
    if (IsBuiltin && Which == Folders::Named)
      break;
    if (Entry.Group == frontend::Quoted || Entry.Group == frontend::Angled)
      Argv.push_back("-I" + Entry.Path);
    else if (Entry.Group == frontend::System)
      llvm::append_range(Argv, Words{"-isystem", Entry.Path});
    else if (Entry.Group == frontend::After)
      llvm::append_range(Argv, Words{"-idirafter", Entry.Path});
  }
  for (const std::string &Word : Compiler.getInvocation().getCC1CommandLine())
    if (Word == "-fgpu-rdc" || StringRef(Word).starts_with("-std="))
      Argv.push_back(Word);
  return Argv;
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
