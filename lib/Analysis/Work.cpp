#include "Analysis/Work.h"

using namespace clang;

namespace regopt {

void Work::add(const Work &More) {
  constexpr unsigned Limit = 100'000;
  Operations = std::min(Operations + More.Operations, Limit);
  Loads = std::min(Loads + More.Loads, Limit);
}

static bool isInMemory(const Expr *Place) {
  Place = Place->IgnoreParenImpCasts();
  if (const auto *Member = dyn_cast<MemberExpr>(Place))
    return Member->isArrow() ||
           (!namedVariable(Member->getBase()) && isInMemory(Member->getBase()));
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Place)) {
    const Expr *Base = Element->getBase()->IgnoreParenImpCasts();
    return !Base->getType()->isArrayType() || isInMemory(Base);
  }
  if (const ValueDecl *V = namedVariable(Place))
    return V->getType()->isArrayType() && isMutableGlobal(*V);
  return isa<UnaryOperator>(Place);
}

Work WorkCounter::workOf(const Stmt *S) {
  Work Total;
  if (!S)
    return Total;
  if (const auto *Call = dyn_cast<CallExpr>(S))
    Total = workOfCallee(*Call);
  else if (const auto *Binary = dyn_cast<BinaryOperator>(S))
    Total.Operations = Binary->getOpcode() != BO_Assign && !Binary->isCommaOp();
  else if (const auto *Read = dyn_cast<ImplicitCastExpr>(S);
           Read && Read->getCastKind() == CK_LValueToRValue)
    Total.Loads = isInMemory(Read->getSubExpr());
  for (const Stmt *Child : S->children())
    Total.add(workOf(Child));
  return Total;
}

Work WorkCounter::workOfCallee(const CallExpr &Call) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  const Body *Code = Callee ? Whole.Definitions.of(Callee) : nullptr;
  if (!Code || !Whole.Functions.contains(Code))
    return {.Operations = 1};
  // A recursion finds the entry empty.
  if (Bodies.try_emplace(Code).second) {
    const Work Inside = workOf(Code->Function.getBody());
    Bodies[Code] = Inside;
  }
  return Bodies[Code];
}

} // namespace regopt
