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
  // A kernel's declarations have to agree, and a launch is none.
  for (auto [First, Past] : Tokens.Inactive)
    for (TokenIndex At = First; At < Past; ++At)
      if (Tokens[At].Tok.is(tok::identifier) &&
          Tokens[At].Tok.getIdentifierInfo() == F.getIdentifier() &&
          !Tokens[At + 1].Tok.isOneOf(tok::lessless, tok::lesslessless))
        return false;
  if (isKernel(F) && Parameter.type().isConstQualified())
    return true;
  const bool InMainFile =
      Model.Context.getSourceManager().isInMainFile(F.getLocation());
  return F.isTemplateInstantiation()
             ? InMainFile && Tokens.Inactive.empty()
             : InMainFile || isKernel(F) || !runsOnHost(F);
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
