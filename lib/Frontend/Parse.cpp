#include "Frontend/Parse.h"

#include "Analysis/Analyze.h"
#include "Analysis/Cuda.h"
#include "Frontend/Files.h"
#include "Frontend/Recorder.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/AST/Decl.h"
#include "clang/AST/DeclGroup.h"
#include "clang/Basic/DiagnosticParse.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Basic/Stack.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/Support/thread.h"

using namespace clang;

namespace regopt {
namespace {

/// Errors after which the AST is whole, in code that nvcc accepts.
bool isHarmless(unsigned Id) {
  switch (Id) {
  case diag::err_pragma_loop_precedes_nonloop:
  case diag::err_pragma_loop_compatibility:
  case diag::err_pragma_loop_invalid_argument_type:
  case diag::err_requires_positive_value:
  case diag::err_static_assert_failed:
  case diag::err_static_assert_requirement_failed:
  case diag::err_goto_into_protected_scope:
  case diag::err_switch_into_protected_scope:
  case diag::err_missing_dependent_template_keyword:
  case diag::err_typename_missing:
  case diag::err_thread_non_thread:
  case diag::err_non_thread_thread:
    return true;
  default:
    return DiagnosticIDs::getCategoryNameFromID(
               DiagnosticIDs::getCategoryNumberForDiag(Id)) ==
           "Inline Assembly Issue";
  }
}

class ErrorCollector : public DiagnosticConsumer {
public:
  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const clang::Diagnostic &Info) override {
    constexpr unsigned MaxNotes = 2;
    if (Level != DiagnosticsEngine::Note)
      Kept = Level >= DiagnosticsEngine::Error && !isHarmless(Info.getID());
    if (!Kept)
      return;
    SmallString<128> Message;
    Info.FormatDiagnostic(Message);
    if (Level != DiagnosticsEngine::Note)
      Errors.push_back({Info.getLocation(), Message.str().str(),
                        Level == DiagnosticsEngine::Fatal});
    else if (Errors.back().Notes.size() < MaxNotes)
      Errors.back().Notes.emplace_back(Info.getLocation(), Message.str());
  }

  std::vector<ParseError> Errors;

private:
  bool Kept = false;
};

class Action : public ASTFrontendAction {
public:
  Action(ErrorCollector &Errors, const RewriteOptions &Options,
         llvm::function_ref<void(Preprocessor &)> Prepare)
      : Errors(Errors), Options(Options), Prepare(Prepare) {}

  std::optional<Facts> Result;

private:
  class Consumer : public ASTConsumer {
  public:
    explicit Consumer(Action &Owner) : Owner(Owner) {}

    bool HandleTopLevelDecl(DeclGroupRef Group) override {
      for (const Decl *D : Group)
        if (const auto *F = dyn_cast<FunctionDecl>(D);
            F && F->isTemplateInstantiation())
          Instantiated.push_back(F);
      return true;
    }
    /// A library's host functions matter only if they are templates, which may
    /// instantiate the user's.
    bool shouldSkipFunctionBody(Decl *D) override {
      const auto *F = dyn_cast<FunctionDecl>(D);
      return F && !F->isTemplated() && !F->isTemplateInstantiation() &&
             !Owner.Tokens->isRecorded(F->getLocation()) && !runsOnDevice(*F) &&
             !F->getParentFunctionOrMethod();
    }
    void HandleTranslationUnit(ASTContext &Context) override {
      Owner.Tokens->Errors = std::move(Owner.Errors.Errors);
      Owner.Result =
          analyze(Context, *Owner.Tokens, Instantiated, Owner.Options);
    }

  private:
    Action &Owner;
    std::vector<const FunctionDecl *> Instantiated;
  };

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    Preprocessor &PP = Compiler.getPreprocessor();
    Prepare(PP);
    recordInto(Tokens.emplace(PP), PP);
    return std::make_unique<Consumer>(*this);
  }

  ErrorCollector &Errors;
  const RewriteOptions &Options;
  llvm::function_ref<void(Preprocessor &)> Prepare;
  std::optional<Recording> Tokens;
};

} // namespace

Facts parse(std::shared_ptr<CompilerInvocation> Invocation, StringRef Directory,
            Dialect Language, const RewriteOptions &Options,
            llvm::function_ref<void(Preprocessor &)> Prepare) {
  FrontendOptions &Frontend = Invocation->getFrontendOpts();
  Frontend.ProgramAction = frontend::ParseSyntaxOnly;
  Frontend.DisableFree = false;
  Frontend.SkipFunctionBodies = true;
  Frontend.OutputFile.clear();
  Invocation->getDependencyOutputOpts() = {};
  Invocation->getLangOpts().SpellChecking = false;
  DiagnosticOptions &Diagnostics = Invocation->getDiagnosticOpts();
  Diagnostics = {};
  Diagnostics.Warnings = {"no-everything"};
  Diagnostics.ShowCarets = false;

  ErrorCollector Errors;
  Action Analysis(Errors, Options, Prepare);
  // The analyses recurse as deep as the longest expression.
  constexpr unsigned StackBytes = 512 << 20;
  llvm::thread(std::optional(StackBytes), [&] {
    CompilerInstance Compiler(std::move(Invocation));
    Compiler.setVirtualFileSystem(
        openFiles(Options.Overrides, Directory, Language));
    Compiler.createDiagnostics(&Errors, false);
    Compiler.ExecuteAction(Analysis);
  }).join();
  if (Analysis.Result)
    return std::move(*Analysis.Result);
  Facts Failed{.ParseFailed = true};
  Failed.Diags.error({}, Errors.Errors.empty() ? "Clang could not start"
                                               : Errors.Errors.front().Message);
  return Failed;
}

Facts parseAsClang(const CompilerInvocation &Invocation,
                   const RewriteOptions &Options) {
  return parse(std::make_shared<CompilerInvocation>(Invocation),
               Invocation.getFileSystemOpts().WorkingDir, Dialect::Clang,
               Options, [](Preprocessor &PP) {
                 // Clang would drop it as an unknown attribute.
                 PP.setPredefines(
                     PP.getPredefines() +
                     "\n#undef __maxnreg__\n#define __maxnreg__(n) "
                     "__attribute__((annotate(\"cuda:maxnreg\", "
                     "n)))\n");
               });
}

} // namespace regopt
