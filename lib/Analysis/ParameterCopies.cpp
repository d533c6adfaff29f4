#include "Analysis/ParameterCopies.h"

#include "Analysis/Cuda.h"
#include "Analysis/Kernels.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace regopt {

/// Unlike a directive, an edit also holds for what this parse does not have:
/// other files' instantiations and host code, and inactive branches.
static bool holdsBeyondParse(const FunctionModel &Model,
                             const Local &Parameter) {
  const FunctionDecl &F = Model.Code.Function;
  const Recording &Tokens = Model.Tokens;
  if (isKernel(F) && Parameter.type().isConstQualified())
    return true;
  if (!Model.Context.getSourceManager().isInMainFile(F.getLocation()) &&
      (F.isTemplateInstantiation() || (!isKernel(F) && runsOnHost(F))))
    return false;
  auto NamesIt = [&](const std::pair<TokenIndex, TokenIndex> &Branch) {
    return llvm::any_of(llvm::seq(Branch.first, Branch.second), [&](auto At) {
      return Tokens[At].Tok.is(tok::identifier) &&
             Tokens[At].Tok.getIdentifierInfo() == F.getIdentifier();
    });
  };
  return isKernel(F) || llvm::none_of(Tokens.Inactive, NamesIt);
}

TextEdits editsToSpareCopy(const FunctionModel &Model, const Legality &Legal,
                           const Local &Parameter) {
  const FunctionDecl &F = Model.Code.Function, &Written = writtenDefinition(F);
  std::vector<const Local *> Aliases;
  if (!Parameter.type()->isRecordType() ||
      isGridConstant(*Parameter.variable()) ||
      Written.getNumParams() != F.getNumParams() ||
      (isKernel(F) ? Legal.ofConstParameter(Parameter, &Aliases)
                   : Legal.ofConstReference(Parameter, Aliases)) ||
      !holdsBeyondParse(Model, Parameter))
    return {};

  TextEdits Edits;
  bool IsInMacro = false;
  auto Insert = [&](SourceLocation At, const std::string &Text) {
    IsInMacro |= At.isMacroID();
    if (!Text.empty())
      Edits.emplace_back(SourceSpan{Model.Tokens.position(At)}, Text);
  };
  for (const FunctionDecl *Each : Written.redecls()) {
    const ParmVarDecl &Declared = *Each->getParamDecl(
        cast<ParmVarDecl>(Parameter.Decl)->getFunctionScopeIndex());
    const std::string Const =
        Declared.getType().isConstQualified() ? "" : "const ";
    Insert(Declared.getBeginLoc(),
           isKernel(F) ? Const + "__grid_constant__ " : Const);
    if (!isKernel(F))
      Insert(Declared.getLocation(), Declared.getIdentifier() ? "&" : " &");
  }
  for (const Local *Alias : Aliases)
    if (!Alias->type().getNonReferenceType().isConstQualified())
      Insert(Alias->Statement->getBeginLoc(), "const ");
  return IsInMacro ? TextEdits() : Edits;
}

} // namespace regopt
