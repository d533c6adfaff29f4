#include "Analysis/Captures.h"

#include "Analysis/Cuda.h"
#include "Analysis/Exports.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace regopt {
namespace {

/// Unlike C++, nvcc also captures a constant that is only read, except where
/// the language asks for a constant expression.
class CaptureFinder {
public:
  CaptureFinder(const CXXRecordDecl &Closure, const Recording &Tokens)
      : SeesGeneric(Closure.isGenericLambda()), Tokens(Tokens),
        Begin(Tokens.indexOf(Closure.getLocation())) {}

  void visit(const Stmt *S) {
    if (!S || isa<ConstantExpr, UnaryExprOrTypeTraitExpr, CXXNoexceptExpr>(S) ||
        Tokens.directiveOf(*S))
      return;
    if (const auto *Group = dyn_cast<DeclStmt>(S)) {
      for (const Decl *D : Group->decls())
        if (const auto *V = dyn_cast<VarDecl>(D); V && !V->isConstexpr())
          visit(V->getInit());
    } else if (const auto *Inner = dyn_cast<LambdaExpr>(S)) {
      for (auto [Capture, Value] :
           llvm::zip(Inner->captures(), Inner->capture_inits()))
        if (Capture.isExplicit())
          visit(Value);
      SeesGeneric |= Inner->isGenericLambda();
      visit(Inner->getBody());
    } else {
      note(*S);
      for (const Stmt *Child : S->children())
        visit(Child);
    }
  }

  /// Null for `this`.
  std::multimap<TokenIndex, const DeclRefExpr *> Uses;
  bool SeesGeneric;

private:
  void note(const Stmt &S) {
    const auto *Name = dyn_cast<DeclRefExpr>(&S);
    const auto *V = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
    const bool IsLocal =
        V ? isAutomatic(*V) : Name && isa<BindingDecl>(Name->getDecl());
    if (isa<CXXThisExpr>(S))
      Uses.emplace(Tokens.indexOf(S.getBeginLoc()), nullptr);
    else if (IsLocal && Name->isNonOdrUse() != NOUR_Unevaluated &&
             Name->getDecl()->getParentFunctionOrMethod() &&
             Tokens.indexOf(Name->getDecl()->getLocation()) < Begin)
      Uses.emplace(Tokens.indexOf(S.getBeginLoc()), Name);
  }

  const Recording &Tokens;
  TokenIndex Begin;
};

} // namespace

CaptureOrder capturesAround(const FunctionDecl &F, const Recording &Tokens,
                            Diagnostics &Diags) {
  const FunctionDecl *Extended = nullptr;
  for (const FunctionDecl *In = &F; enclosingFunction(*In);
       In = enclosingFunction(*In))
    if (isExtendedLambda(*In))
      Extended = In;
  const CXXRecordDecl *Closure =
      Extended ? cast<CXXMethodDecl>(Extended)->getParent() : nullptr;
  if (!Closure || Closure->getLambdaCaptureDefault() == LCD_None)
    return {};
  CaptureFinder Finder(*Closure, Tokens);
  Finder.visit(Extended->getBody());
  CaptureOrder Order{Tokens.spotAfter(
      Tokens.indexOf(Extended->getBody()->getBeginLoc()), true)};
  // Clang captures a constant that is only read if a generic lambda's argument
  // may meet it, which a rewrite can bring about. Naming it then keeps host and
  // device alike, but not a file that is built without the plugin.
  const ASTContext &Context = F.getASTContext();
  const bool MayDiffer =
      Tokens.IsForClang && Finder.SeesGeneric && isInOtherFilesToo(F) &&
      !Context.getSourceManager().isInMainFile(Closure->getLocation());
  for (const auto &[At, Use] : Finder.Uses) {
    if (Tokens.IsForClang && !Finder.SeesGeneric && Use &&
        Use->isNonOdrUse() == NOUR_Constant)
      continue;
    std::string Name = Use ? Use->getDecl()->getNameAsString() : "this";
    if (llvm::is_contained(Order.Names, Name))
      continue;
    if (const auto *V = Use ? dyn_cast<VarDecl>(Use->getDecl()) : nullptr;
        MayDiffer && V && V->isUsableInConstantExpressions(Context))
      Diags
          .error(Tokens.position(At),
                 "with its directives this generic lambda would capture '" +
                     Name + "', which it may not do in other files")
          .advise("make '" + Name + "' static, or list the captures");
    Order.Names.push_back(std::move(Name));
  }
  return Order;
}

} // namespace regopt
