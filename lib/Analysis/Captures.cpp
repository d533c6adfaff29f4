#include "Analysis/Captures.h"

#include "Analysis/Cuda.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace regopt {
namespace {

/// Unlike C++, nvcc also captures a constant that is only read, except where
/// the language asks for a constant expression.
class CaptureFinder {
public:
  CaptureFinder(const CXXRecordDecl &Closure, const Recording &Tokens)
      : Tokens(Tokens), Begin(Tokens.indexOf(Closure.getLocation())) {}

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
      visit(Inner->getBody());
    } else {
      note(*S);
      for (const Stmt *Child : S->children())
        visit(Child);
    }
  }

  std::multimap<TokenIndex, std::string> Uses;

private:
  void note(const Stmt &S) {
    const auto *Name = dyn_cast<DeclRefExpr>(&S);
    const auto *V = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
    const bool IsLocal =
        V ? isAutomatic(*V) : Name && isa<BindingDecl>(Name->getDecl());
    if (isa<CXXThisExpr>(S))
      Uses.emplace(Tokens.indexOf(S.getBeginLoc()), "this");
    else if (IsLocal && Name->isNonOdrUse() != NOUR_Unevaluated &&
             Name->getDecl()->getParentFunctionOrMethod() &&
             Tokens.indexOf(Name->getDecl()->getLocation()) < Begin)
      Uses.emplace(Tokens.indexOf(S.getBeginLoc()),
                   Name->getDecl()->getNameAsString());
  }

  const Recording &Tokens;
  TokenIndex Begin;
};

} // namespace

CaptureOrder capturesAround(const FunctionDecl &F, const Recording &Tokens) {
  const FunctionDecl *Extended = nullptr;
  for (const FunctionDecl *In = &F; enclosingFunction(*In);
       In = enclosingFunction(*In))
    if (isMarkedForDevice(*In) && runsOnHost(*enclosingFunction(*In)))
      Extended = In;
  const CXXRecordDecl *Closure =
      Extended ? cast<CXXMethodDecl>(Extended)->getParent() : nullptr;
  if (!Closure || Closure->getLambdaCaptureDefault() == LCD_None)
    return {};
  CaptureFinder Finder(*Closure, Tokens);
  Finder.visit(Extended->getBody());
  CaptureOrder Order{Tokens.spotAfter(
      Tokens.indexOf(Extended->getBody()->getBeginLoc()), true)};
  for (const std::string &Name : llvm::make_second_range(Finder.Uses))
    if (!llvm::is_contained(Order.Names, Name))
      Order.Names.push_back(Name);
  return Order;
}

} // namespace regopt
