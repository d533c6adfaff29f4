// A plugin for clang-tidy that keeps its checks to the project's declarations.
// clang-tidy reports nothing in system headers, but a check that asks for a
// node's parent or walks the file itself still visits all of LLVM's. That is
// three quarters of the time on a file that uses Clang's AST.
#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Frontend/FrontendPluginRegistry.h"

using namespace clang;

namespace {

class ScopeSetter : public ASTConsumer {
  void HandleTranslationUnit(ASTContext &Context) override {
    std::vector<Decl *> Own;
    // The precompiled headers hold nothing of the project's.
    for (Decl *Each : Context.getTranslationUnitDecl()->noload_decls())
      if (!Context.getSourceManager().isInSystemHeader(Each->getLocation()))
        Own.push_back(Each);
    Context.setTraversalScope(Own);
  }
};

class OwnCodeOnly : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &,
                                                 llvm::StringRef) override {
    return std::make_unique<ScopeSetter>();
  }
  bool ParseArgs(const CompilerInstance &,
                 const std::vector<std::string> &) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

const FrontendPluginRegistry::Add<OwnCodeOnly>
    Entry("own-code-only", "Leaves system headers out of each traversal");

} // namespace
