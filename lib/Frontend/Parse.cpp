#include "Frontend/Parse.h"

#include "Analysis/Analyze.h"
#include "Analysis/Cuda.h"
#include "Frontend/Files.h"
#include "Frontend/LambdaTraits.h"
#include "Frontend/Pragmas.h"
#include "Frontend/Recorder.h"
#include "Frontend/TargetTests.h"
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
#include "clang/Serialization/ASTWriter.h"
#include "llvm/Support/thread.h"

using namespace clang;

namespace regopt {
namespace {

/// Neither is on the disk.
constexpr llvm::StringLiteral PreamblePath = "/regopt/preamble.h",
                              PrecompiledPath = "/regopt/preamble.pch";

/// Errors after which the AST is whole, in code that nvcc accepts.
bool isHarmless(unsigned Id) {
  switch (Id) {
  case diag::err_pragma_loop_precedes_nonloop:
  case diag::err_pragma_loop_compatibility:
  case diag::err_pragma_loop_invalid_argument_type:
  case diag::err_constexpr_var_requires_const_init:
  case diag::err_requires_positive_value:
  case diag::err_static_assert_failed:
  case diag::err_static_assert_requirement_failed:
  case diag::err_goto_into_protected_scope:
  case diag::err_switch_into_protected_scope:
  case diag::err_missing_dependent_template_keyword:
  case diag::err_typename_missing:
  case diag::err_attributes_not_allowed:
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

/// A library's host functions matter only if they are templates, which may
/// instantiate the user's.
bool canSkipInLibrary(const Decl *D) {
  const auto *F = dyn_cast<FunctionDecl>(D);
  return F && !F->isTemplated() && !F->isTemplateInstantiation() &&
         !runsOnDevice(*F) && !F->getParentFunctionOrMethod();
}

/// Parses the bodies that can matter, and hands over the result.
class ParseAction : public ASTFrontendAction {
public:
  using Conclusion = llvm::function_ref<void(ASTContext &, Recording &,
                                             ArrayRef<const FunctionDecl *>)>;

  /// The recording stays empty unless Records is set.
  ParseAction(Preparation Prepare, bool Records, Conclusion Conclude)
      : Prepare(Prepare), Records(Records), Conclude(Conclude) {}

private:
  class Consumer : public ASTConsumer {
  public:
    explicit Consumer(ParseAction &Owner) : Owner(Owner) {}

    bool HandleTopLevelDecl(DeclGroupRef Group) override {
      for (const Decl *D : Group)
        if (const auto *F = dyn_cast<FunctionDecl>(D);
            F && F->isTemplateInstantiation())
          Instantiated.push_back(F);
      return true;
    }
    void HandleTagDeclDefinition(TagDecl *D) override {
      answerLambdaTraits(*D);
    }
    bool shouldSkipFunctionBody(Decl *D) override {
      return !Owner.Tokens->isRecorded(D->getLocation()) && canSkipInLibrary(D);
    }
    void HandleTranslationUnit(ASTContext &Context) override {
      // A walk over the whole unit would load all that is precompiled.
      auto Parsed = Context.getTranslationUnitDecl()->noload_decls();
      Context.setTraversalScope({Parsed.begin(), Parsed.end()});
      Owner.Conclude(Context, *Owner.Tokens, Instantiated);
    }

  private:
    ParseAction &Owner;
    std::vector<const FunctionDecl *> Instantiated;
  };

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    Preprocessor &PP = Compiler.getPreprocessor();
    Prepare(PP);
    Tokens.emplace(PP);
    // The last callback runs first, so the recorder sees a pragma before any
    // that would discard it.
    if (Records)
      recordInto(*Tokens, PP);
    return std::make_unique<Consumer>(*this);
  }

  Preparation Prepare;
  const bool Records;
  Conclusion Conclude;
  std::optional<Recording> Tokens;
};

class PrecompileAction : public ASTFrontendAction {
public:
  explicit PrecompileAction(Preparation Prepare) : Prepare(Prepare) {}

  std::shared_ptr<PCHBuffer> Result = std::make_shared<PCHBuffer>();

private:
  class Consumer : public PCHGenerator {
  public:
    using PCHGenerator::PCHGenerator;

    void HandleTagDeclDefinition(TagDecl *D) override {
      answerLambdaTraits(*D);
    }
    bool shouldSkipFunctionBody(Decl *D) override {
      return canSkipInLibrary(D);
    }
  };

  TranslationUnitKind getTranslationUnitKind() override { return TU_Prefix; }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    Preprocessor &PP = Compiler.getPreprocessor();
    Prepare(PP);
    return std::make_unique<Consumer>(
        PP, Compiler.getModuleCache(), PrecompiledPath, "", Result,
        Compiler.getCodeGenOpts(),
        ArrayRef<std::shared_ptr<ModuleFileExtension>>(),
        /*AllowASTWithErrors=*/true);
  }

  Preparation Prepare;
};

std::shared_ptr<CompilerInvocation>
forQuietParse(const CompilerInvocation &Original) {
  auto Invocation = std::make_shared<CompilerInvocation>(Original);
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
  return Invocation;
}

void execute(FrontendAction &Action,
             std::shared_ptr<CompilerInvocation> Invocation,
             IntrusiveRefCntPtr<llvm::vfs::FileSystem> Files,
             ErrorCollector &Errors) {
  // The analyses recurse as deep as the longest expression.
  constexpr unsigned StackBytes = 512 << 20;
  llvm::thread(std::optional(StackBytes), [&] {
    CompilerInstance Compiler(std::move(Invocation));
    Compiler.setVirtualFileSystem(std::move(Files));
    Compiler.createDiagnostics(&Errors, false);
    Compiler.ExecuteAction(Action);
  }).join();
}

} // namespace

std::optional<std::string> precompile(const CompilerInvocation &Original,
                                      StringRef Directory, StringRef Text,
                                      Preparation Prepare) {
  std::shared_ptr<CompilerInvocation> Invocation = forQuietParse(Original);
  Invocation->getFrontendOpts().Inputs = {{PreamblePath, Language::CXX}};
  // Clang stores a remapped file in the result, and never looks for it again.
  Invocation->getPreprocessorOpts().addRemappedFile(
      PreamblePath, llvm::MemoryBuffer::getMemBufferCopy(Text).release());
  Invocation->getLangOpts().CompilingPCH = true;

  ErrorCollector Errors;
  PrecompileAction Action(Prepare);
  execute(Action, Invocation, openFiles({}, Directory, Dialect::Nvcc), Errors);
  if (!Action.Result->IsComplete ||
      llvm::any_of(Errors.Errors, [](const ParseError &E) { return E.Fatal; }))
    return std::nullopt;
  return std::string(Action.Result->Data.data(), Action.Result->Data.size());
}

Facts parse(const CompilerInvocation &Original, StringRef Directory,
            Dialect Language, const RewriteOptions &Options,
            Preparation Prepare, StringRef Precompiled) {
  std::shared_ptr<CompilerInvocation> Invocation = forQuietParse(Original);
  IntrusiveRefCntPtr<llvm::vfs::FileSystem> Files =
      openFiles(Options.Overrides, Directory, Language);
  if (!Precompiled.empty()) {
    Files = withFile(Files, PrecompiledPath, Precompiled);
    PreprocessorOptions &Preprocessor = Invocation->getPreprocessorOpts();
    Preprocessor.ImplicitPCHInclude = PrecompiledPath;
    Preprocessor.AllowPCHWithCompilerErrors = true;
    Invocation->getHeaderSearchOpts().ModulesValidateSystemHeaders = true;
  }

  ErrorCollector Errors;
  std::optional<Facts> Result;
  auto Analyze = [&](ASTContext &Context, Recording &Tokens,
                     ArrayRef<const FunctionDecl *> Instantiated) {
    Tokens.Errors = std::move(Errors.Errors);
    Tokens.IsForClang = Language == Dialect::Clang;
    Result = analyze(Context, Tokens, Instantiated, Options);
  };
  ParseAction Analysis(Prepare, /*Records=*/true, Analyze);
  execute(Analysis, Invocation, Files, Errors);
  if (Result)
    return std::move(*Result);
  Facts Failed{.ParseFailed = true};
  Failed.Diags.error({}, Errors.Errors.empty() ? "Clang could not start"
                                               : Errors.Errors.front().Message);
  return Failed;
}

void observe(const CompilerInvocation &Invocation, StringRef Directory,
             const RewriteOptions &Options, Preparation Prepare,
             ParseObserver &Observer) {
  auto Finish = [&](ASTContext &Context, Recording &,
                    ArrayRef<const FunctionDecl *> Instantiated) {
    Observer.finish(Context, Instantiated);
  };
  ErrorCollector Errors;
  ParseAction Action(Prepare, /*Records=*/false, Finish);
  execute(Action, forQuietParse(Invocation),
          openFiles(Options.Overrides, Directory, Dialect::Nvcc), Errors);
}

Facts parseAsClang(const CompilerInvocation &Invocation,
                   const RewriteOptions &Options) {
  bool TestsTarget = false;
  Facts Parsed =
      parse(Invocation, Invocation.getFileSystemOpts().WorkingDir,
            Dialect::Clang, Options, [&](Preprocessor &PP) {
              // Clang would drop it as an unknown attribute.
              PP.setPredefines(PP.getPredefines() + R"(
#undef __maxnreg__
#define __maxnreg__(n) __attribute__((annotate("cuda:maxnreg", n)))
)");
              discardPragmas(PP, Dialect::Clang);
              watchTargetTests(PP, TestsTarget, [&PP](SourceLocation Loc) {
                return !PP.getSourceManager().isInSystemHeader(Loc);
              });
            });
  Parsed.DependsOnTarget = TestsTarget;
  return Parsed;
}

} // namespace regopt
