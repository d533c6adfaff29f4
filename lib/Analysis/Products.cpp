#include "Analysis/Products.h"

#include "clang/AST/ASTContext.h"

using namespace clang;

namespace regopt {

static bool isProduct(const Expr *E) {
  E = E ? E->IgnoreParenImpCasts() : nullptr;
  if (const auto *Sign = dyn_cast_or_null<UnaryOperator>(E))
    return Sign->getOpcode() == UO_Minus && isProduct(Sign->getSubExpr());
  const auto *Binary = dyn_cast_or_null<BinaryOperator>(E);
  return Binary && Binary->getOpcode() == BO_Mul &&
         Binary->getType()->isRealFloatingType();
}

/// What takes the value of the variable, or of the element or member that
/// follows the mention.
static const BinaryOperator *operationOn(const Body &Code, const Stmt *S) {
  auto Passes = [&](const Stmt *Outer) {
    const auto *Element = dyn_cast_or_null<ArraySubscriptExpr>(Outer);
    const auto *Sign = dyn_cast_or_null<UnaryOperator>(Outer);
    return isa_and_nonnull<MemberExpr>(Outer) ||
           (Element && Element->getBase()->IgnoreParenImpCasts() == S) ||
           (Sign && Sign->getOpcode() == UO_Minus);
  };
  while (Passes(Code.writtenParent(S)))
    S = Code.writtenParent(S);
  return dyn_cast_or_null<BinaryOperator>(Code.writtenParent(S));
}

OpenProducts::OpenProducts(const FunctionModel &Model)
    : First(Model.firstOf(*Model.Code.Function.getBody())) {
  const Recording &Tokens = Model.Tokens;
  if (!Model.Whole.Codegen.Fuses)
    return;
  Open.resize(Tokens.indexOf(Model.Code.Function.getBody()->getEndLoc()) -
              First + 1);
  // The compiler does not fuse into a loop that stays, or past one.
  std::vector<TokenIndex> Walls;
  for (const Stmt *S : Model.Code.Nodes)
    if (isLoop(*S) && !Model.Values.canUnroll(*S))
      llvm::append_values(Walls, Model.firstOf(*S),
                          Tokens.indexOf(S->getEndLoc()));
  llvm::sort(Walls);

  for (const Local &L : Model.Names.All) {
    if (!L.isOwnObject() || L.type()->isPointerType())
      continue;
    std::optional<TokenIndex> Made;
    if (L.Statement && isProduct(L.variable()->getInit()))
      Made = L.Declared;
    for (const Use &U : L.Uses) {
      const BinaryOperator *Operation = operationOn(Model.Code, U.Mention);
      if (!Operation || !Operation->getType()->isRealFloatingType())
        continue;
      const BinaryOperatorKind Kind = Operation->getOpcode();
      if (Made && *Made >= First && *Made < U.At &&
          llvm::is_contained({BO_Add, BO_Sub, BO_AddAssign, BO_SubAssign},
                             Kind) &&
          llvm::upper_bound(Walls, *Made) == llvm::upper_bound(Walls, U.At))
        Open.set(*Made + 1 - First, U.At + 1 - First);
      if (!U.Does.Writes)
        continue;
      if (Kind == BO_MulAssign ||
          (Kind == BO_Assign && isProduct(Operation->getRHS())))
        Made = L.type()->isScalarType() ? U.At : Made.value_or(U.At);
      else if (L.type()->isScalarType())
        Made.reset();
    }
  }
}

} // namespace regopt
