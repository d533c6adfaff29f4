#include "Analysis/PlacedUses.h"

#include "Analysis/Callees.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace regopt {
namespace {

QualType elementOf(QualType T, const ASTContext &Context) {
  if (const ArrayType *Array = Context.getAsConstantArrayType(T))
    return Array->getElementType();
  const auto *Class = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
      T->getAsCXXRecordDecl());
  if (Class && isStandard(*Class, "array") &&
      Class->getTemplateArgs()[1].getAsIntegral() != 0)
    return Class->getTemplateArgs()[0].getAsType();
  return {};
}

/// Looks where a body's index does not: in types, in template arguments, in
/// assertions, and in lambdas that do not capture the variable.
class UnevaluatedFinder : public ConstDynamicRecursiveASTVisitor {
public:
  UnevaluatedFinder(const Local &Variable, const Recording &Tokens,
                    std::set<TokenIndex> &Found)
      : Variable(Variable), Tokens(Tokens), Found(Found) {}

  bool TraverseTypeLoc(TypeLoc Type, bool WithQualifier) override {
    llvm::SaveAndRestore Inside(InConstant, true);
    return Base::TraverseTypeLoc(Type, WithQualifier);
  }
  bool TraverseTemplateArgumentLoc(const TemplateArgumentLoc &Each) override {
    llvm::SaveAndRestore Inside(InConstant, true);
    return Base::TraverseTemplateArgumentLoc(Each);
  }
  bool TraverseStaticAssertDecl(const StaticAssertDecl *Assertion) override {
    llvm::SaveAndRestore Inside(InConstant, true);
    return Base::TraverseStaticAssertDecl(Assertion);
  }
  bool VisitDeclRefExpr(const DeclRefExpr *Mention) override {
    // A type that does not depend on a template's parameters is shared with the
    // template, and names the template's variable.
    if (Mention->getDecl()->getLocation() == Variable.Decl->getLocation() &&
        (InConstant || Mention->isNonOdrUse() == NOUR_Unevaluated))
      Found.insert(Tokens.indexOf(Mention->getLocation()));
    return true;
  }

private:
  using Base = ConstDynamicRecursiveASTVisitor;

  const Local &Variable;
  const Recording &Tokens;
  std::set<TokenIndex> &Found;
  bool InConstant = false;
};

/// The lambda that captures Mention by its name, implicitly or not.
const LambdaExpr *captureOf(const Body &In, const DeclRefExpr &Mention) {
  const Stmt *Outer = In.writtenParent(&Mention);
  while (isa_and_nonnull<OpaqueValueExpr, ArrayInitLoopExpr, CXXConstructExpr>(
      Outer))
    Outer = In.writtenParent(Outer);
  const auto *Lambda = dyn_cast_or_null<LambdaExpr>(Outer);
  if (Lambda)
    for (auto [Capture, Init] :
         llvm::zip(Lambda->captures(), Lambda->capture_inits()))
      if (Lambda->isInitCapture(&Capture) && In.contains(Init, &Mention))
        return nullptr;
  return Lambda;
}

Access accessOf(const FunctionModel &In, const Use &U, unsigned Rank) {
  Access A{&In, &U, U.Mention, {}};
  while (A.Indices.size() < Rank) {
    const Stmt *Outer = In.Code.writtenParent(A.Element);
    const Expr *Base = nullptr, *Index = nullptr;
    if (const auto *Builtin = dyn_cast_or_null<ArraySubscriptExpr>(Outer))
      std::tie(Base, Index) = std::pair(Builtin->getLHS(), Builtin->getRHS());
    else if (const auto *Call = dyn_cast_or_null<CXXOperatorCallExpr>(Outer);
             Call && Call->getOperator() == OO_Subscript)
      std::tie(Base, Index) = std::pair(Call->getArg(0), Call->getArg(1));
    if (!Base || Base->IgnoreParenImpCasts() != A.Element)
      break;
    A.Element = cast<Expr>(Outer);
    A.Indices.push_back(Index);
  }
  return A;
}

void collect(const FunctionModel &In, const Local &Variable,
             PlacedUses &Found) {
  const Local *Seen = In.Names.find(Variable.Decl);
  if (!Seen)
    return;
  for (const Use &U : Seen->Uses) {
    if (!U.Mention) {
      // In code that is not compiled now, only the tokens tell. In a lambda the
      // name may be the lambda's own.
      if (In.Names.isUnevaluated(U) &&
          (In.Tokens[U.At].Origin == RecordedToken::Unparsed ||
           !In.Names.insideLambda(U.At)))
        Found.OfDeclared.insert(U.At);
    } else if (const LambdaExpr *Lambda = captureOf(In.Code, *U.Mention)) {
      if (!U.Does.Captured)
        Found.Copies.push_back(U.At);
      for (const FunctionDecl *Operator : callOperators(*Lambda))
        if (const Body *Inner = In.Whole.Definitions.of(Operator);
            Inner && !Operator->isDependentContext())
          collect(In.Whole.modelOf(*Inner), Variable, Found);
    } else if (In.Names.isUnevaluated(U) || In.Names.isCompileTime(U)) {
      Found.OfDeclared.insert(U.At);
    } else {
      Found.Accesses.push_back(accessOf(In, U, Found.Rank));
    }
  }
}

} // namespace

const Stmt *Access::rangeFor() const {
  const Stmt *Declaration = In->Code.writtenParent(Element);
  const auto *Loop =
      dyn_cast_or_null<CXXForRangeStmt>(In->Code.parent(Declaration));
  return Loop && Loop->getRangeStmt() == Declaration ? Loop : nullptr;
}

bool Access::isReturned() const {
  return isa_and_nonnull<ReturnStmt>(In->Code.takerOf(*Of->Mention)) &&
         !Of->Mention->refersToEnclosingVariableOrCapture();
}

PlacedUses findAccesses(const FunctionModel &Model, const Local &Variable) {
  PlacedUses Found{Variable.type()};
  for (; !elementOf(Found.ElementType, Model.Context).isNull(); ++Found.Rank)
    Found.ElementType = elementOf(Found.ElementType, Model.Context);
  collect(Model, Variable, Found);
  return Found;
}

PlacedUses findPlacedUses(const FunctionModel &Model, const Local &Variable) {
  PlacedUses Found = findAccesses(Model, Variable);
  UnevaluatedFinder(Variable, Model.Tokens, Found.OfDeclared)
      .TraverseStmt(Model.Code.Function.getBody());
  std::set<TokenIndex> Compiled = Found.OfDeclared;
  for (const Access &A : Found.Accesses)
    Compiled.insert(A.Of->At);
  for (const Use &U : Variable.Uses)
    if (!U.Mention && !Compiled.contains(U.At))
      Found.Uncompiled.push_back(U.At);
  return Found;
}

} // namespace regopt
