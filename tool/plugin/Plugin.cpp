// The Clang plugin: the directives take effect in the compile that loads it.
#include "Export.h"
#include "RegisterCaps.h"
#include "Substitution.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "clang/Frontend/Utils.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace regopt {
namespace {

/// Under -E Clang runs a plugin only in place of its own action, and asks the
/// plugin before it shows any option. Yet -save-temps and compiler caches take
/// that step, and it drops the comment markers and the macros that directives
/// use. So we look at the process's arguments, which glibc gives constructors.
bool OnlyPreprocessing = false;

__attribute__((constructor)) void readCommandLine(int Argc, char **Argv) {
  const ArrayRef<char *> Args(Argv, Argc);
  auto Has = [&](StringRef Flag) {
    for (size_t I = 1; I < Args.size(); ++I)
      if (Flag == Args[I] && !StringRef(Args[I - 1]).starts_with("-X"))
        return true;
    return false;
  };
  OnlyPreprocessing =
      Has("-E") && !Has("-M") && !Has("-MM") && !Has("-frewrite-includes");
}

/// The core's nested parse would run each registered plugin again.
bool InsideRewrite = false;

void reportIfClangHasNot(CompilerInstance &Compiler, const Diagnostics &Held) {
  if (!Compiler.getDiagnostics().hasErrorOccurred())
    report(Compiler, Held);
}

class LateReporter : public ASTConsumer {
public:
  LateReporter(CompilerInstance &Compiler, Diagnostics Held)
      : Compiler(Compiler), Held(std::move(Held)) {}

  void HandleTranslationUnit(ASTContext &) override {
    reportIfClangHasNot(Compiler, Held);
  }

private:
  CompilerInstance &Compiler;
  Diagnostics Held;
};

class RegOptAction : public PluginASTAction {
public:
  ActionType getActionType() override {
    if (InsideRewrite)
      return CmdlineAfterMainAction;
    return OnlyPreprocessing ? ReplaceAction : AddBeforeMainAction;
  }

  bool usesPreprocessorOnly() const override { return OnlyPreprocessing; }

  bool ParseArgs(const CompilerInstance &Compiler,
                 const std::vector<std::string> &Args) override {
    for (StringRef Arg : Args) {
      auto [Name, Value] = Arg.split('=');
      if (Name == "out" && !Value.empty()) {
        Exports.File = Value;
      } else if (Name == "out-dir" && !Value.empty()) {
        Exports.Folder = Value;
      } else if (Name == "ptxas" && !Value.empty()) {
        PtxasFlags.emplace_back(Value);
      } else {
        DiagnosticsEngine &Engine = Compiler.getDiagnostics();
        Engine.Report(Engine.getCustomDiagID(
            DiagnosticsEngine::Error,
            "the regopt plugin takes 'out=FILE', 'out-dir=DIR' and "
            "'ptxas=FLAG', not '%0'"))
            << Arg;
        return false;
      }
    }
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    if (Compiler.getLangOpts().CUDA)
      Compiler.getCodeGenOpts().PassBuilderCallbacks.emplace_back(
          lowerRegisterCapsFirst);
    return std::make_unique<LateReporter>(Compiler, applyDirectives(Compiler));
  }

  /// Runs only in place of -E.
  void ExecuteAction() override {
    CompilerInstance &Compiler = getCompilerInstance();
    const Diagnostics Held = applyDirectives(Compiler);
    if (auto Output = Compiler.createDefaultOutputFile(
            /*Binary=*/true, getCurrentFileOrBufferName()))
      DoPrintPreprocessedInput(Compiler.getPreprocessor(), Output.get(),
                               Compiler.getPreprocessorOutputOpts());
    // No later step would know that the directives had no effect.
    reportIfClangHasNot(Compiler, Held);
  }

private:
  Diagnostics applyDirectives(CompilerInstance &Compiler) const {
    if (!Compiler.getLangOpts().CUDA || Compiler.getLangOpts().HIP)
      return {};
    const llvm::SaveAndRestore Nested(InsideRewrite, true);
    Diagnostics Held = substituteRewrittenFiles(Compiler, PtxasFlags);
    if (!Held.hasErrors())
      exportForNvcc(Compiler, Exports);
    return Held;
  }

  ExportPaths Exports;
  Words PtxasFlags;
};

const FrontendPluginRegistry::Add<RegOptAction>
    Registration("regopt", "Applies '#pragma regopt' directives");

} // namespace
} // namespace regopt
