#include "Analysis/Captures.h"

#include "Analysis/Cuda.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace regopt {

/// Whether Clang is known to take all of S, once and from left to right. It
/// does not in a generic lambda, a `new` or an atomic builtin, for example.
static bool isTakenInOrder(const Stmt &S) {
  if (const auto *If = dyn_cast<IfStmt>(&S))
    return If->getStatementKind() == IfStatementKind::Ordinary;
  if (const auto *Lambda = dyn_cast<LambdaExpr>(&S))
    return !Lambda->isGenericLambda();
  if (const auto *Marked = dyn_cast<AttributedStmt>(&S))
    return !hasSpecificAttr<CXXAssumeAttr>(Marked->getAttrs());
  return !llvm::hasNItemsOrMore(S.children(), 2) ||
         isa<CompoundStmt, DeclStmt, ForStmt, CXXForRangeStmt, WhileStmt,
             DoStmt, SwitchStmt, CaseStmt, BinaryOperator, ConditionalOperator,
             ArraySubscriptExpr, CallExpr, CXXConstructExpr, InitListExpr,
             PseudoObjectExpr>(S);
}

namespace {

/// Finds the captures that a lambda's text asks for. Unlike C++, nvcc also
/// captures a constant that is only read, except where the language asks for a
/// constant expression.
class CaptureFinder {
public:
  CaptureFinder(const CXXRecordDecl &Closure, const Recording &Tokens)
      : Tokens(Tokens), Begin(Tokens.indexOf(Closure.getLocation())) {}

  void visit(const Stmt *S) {
    if (!S || isa<ConstantExpr, UnaryExprOrTypeTraitExpr, CXXNoexceptExpr>(S) ||
        Tokens.directiveOf(*S))
      return;
    IsInOrder &= isTakenInOrder(*S);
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

  /// Null for `this`.
  std::multimap<TokenIndex, const ValueDecl *> Uses;
  bool IsInOrder = true;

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
      Uses.emplace(Tokens.indexOf(S.getBeginLoc()), Name->getDecl());
  }

  const Recording &Tokens;
  TokenIndex Begin;
};

} // namespace

static bool isConstant(const ValueDecl *Captured) {
  const auto *V = dyn_cast_or_null<VarDecl>(Captured);
  return V && V->isUsableInConstantExpressions(V->getASTContext());
}

/// No statement can name it alone. nvcc refuses to capture one.
static bool isFromPack(const ValueDecl *Captured) {
  const auto *F = isa_and_nonnull<ParmVarDecl>(Captured)
                      ? dyn_cast<FunctionDecl>(Captured->getDeclContext())
                      : nullptr;
  const FunctionDecl *Pattern =
      F ? F->getTemplateInstantiationPattern() : nullptr;
  return Pattern && llvm::any_of(Pattern->parameters(), [&](const Decl *Each) {
           return Each->isParameterPack() &&
                  Each->getLocation() == Captured->getLocation();
         });
}

static std::string nameOf(const ValueDecl *Captured) {
  return Captured ? Captured->getNameAsString() : "this";
}

/// An expanded pack leaves no node that tells of its order.
static bool expandsPack(const Stmt &Braces, const Recording &Tokens) {
  return llvm::any_of(
      llvm::seq(Tokens.indexOf(Braces.getBeginLoc()),
                Tokens.indexOf(Braces.getEndLoc())),
      [&](TokenIndex At) { return Tokens[At].Tok.is(tok::ellipsis); });
}

/// Whether Clang gives the closure just these captures, in this order, where it
/// has no directives. Those that it lists come first. One that a directive
/// names comes too early, so only the text can tell its place.
static bool isClangsOrder(std::vector<std::string> Names, bool FollowsText,
                          const CXXRecordDecl &Closure,
                          const Recording &Tokens) {
  std::vector<std::string> Actual;
  for (const LambdaCapture &Each : Closure.captures()) {
    std::string Name =
        nameOf(Each.capturesVariable() ? Each.getCapturedVar() : nullptr);
    const bool IsEarly = Tokens[Tokens.indexOf(Each.getLocation())].Origin ==
                         RecordedToken::Injected;
    if (Each.isExplicit())
      std::erase(Names, Name);
    else if (!IsEarly)
      Actual.push_back(std::move(Name));
    else if (!FollowsText || !std::erase(Names, Name))
      return false;
  }
  return Actual == Names;
}

CaptureOrder capturesAround(const FunctionDecl &F, const ParsedUnit &Whole) {
  const Recording &Tokens = Whole.Tokens;
  const FunctionDecl *Extended = nullptr;
  bool InGeneric = false;
  for (const FunctionDecl *In = &F; enclosingFunction(*In);
       In = enclosingFunction(*In)) {
    InGeneric |= cast<CXXMethodDecl>(In)->getParent()->isGenericLambda();
    if (isExtendedLambda(*In))
      Extended = In;
  }
  const CXXRecordDecl *Closure =
      Extended ? cast<CXXMethodDecl>(Extended)->getParent() : nullptr;
  if (!Closure || Closure->getLambdaCaptureDefault() == LCD_None)
    return {};
  CaptureFinder Finder(*Closure, Tokens);
  Finder.visit(Extended->getBody());
  llvm::SetVector<const ValueDecl *> Captured(
      llvm::from_range, llvm::make_second_range(Finder.Uses));
  CaptureOrder Order{Tokens.spotAfter(
      Tokens.indexOf(Extended->getBody()->getBeginLoc()), true)};
  // Clang leaves out those that are only read, unless the lambda is generic.
  const bool DropsConstants =
      Tokens.IsForClang && Captured.remove_if(isConstant);
  llvm::append_range(Order.Names, llvm::map_range(Captured, nameOf));
  const bool FollowsText = Finder.IsInOrder && !Closure->isGenericLambda() &&
                           !expandsPack(*Extended->getBody(), Tokens);
  // All instantiations get the names, even one that discards the directive.
  auto Differs = [&](const Body *Code) {
    const auto *Other = dyn_cast<CXXRecordDecl>(Code->Function.getParent());
    return Other && Other->getLocation() == Closure->getLocation() &&
           !Other->isDependentContext() &&
           !isClangsOrder(Order.Names, FollowsText, *Other, Tokens);
  };
  Order.WouldChangeLayout =
      (DropsConstants && InGeneric) || llvm::any_of(Captured, isFromPack) ||
      (Tokens.IsForClang && llvm::any_of(Whole.Functions, Differs));
  return Order;
}

} // namespace regopt
