#include "Substitution.h"

#include "Analysis/Recording.h"
#include "Compile.h"
#include "Rewrite/Rewriter.h"
#include "Support/Process.h"
#include "TrialCompile.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace regopt {
namespace {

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

/// Spares a file without directives the second parse.
bool needsRewrite(CompilerInstance &Compiler) {
  const SourceManager &Sources = Compiler.getSourceManager();
  const FrontendInputFile &Input = Compiler.getFrontendOpts().Inputs.front();
  if (Input.isFile() && llvm::sys::fs::is_regular_file(Input.getFile())) {
    Unit Source{Input.getFile().str(), absolutePath(".")};
    Source.Host.Args = driverFlags(Compiler, Folders::All);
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

} // namespace

Diagnostics substituteRewrittenFiles(CompilerInstance &Compiler,
                                     const Words &PtxasFlags) {
  if (!needsRewrite(Compiler))
    return {};
  RewriteResult Result = rewrite(withoutSideEffects(Compiler),
                                 codegenOf(Compiler), optionsFor(Compiler));
  Diagnostics Held;
  if (Result.ParseFailed) {
    Held = Result.Diags;
    Held.error({}, "regopt cannot read code that its directives depend on");
    return Held;
  }
  if (Expected<Diagnostics> Broken =
          checkInTrialCompile(Compiler, Result, PtxasFlags))
    Result.Diags.append(*Broken);
  else
    Held.error({}, toString(Broken.takeError()));
  report(Compiler, Result.Diags);
  substitute(Compiler, std::move(Result.Files));
  return Held;
}

} // namespace regopt
