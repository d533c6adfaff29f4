#include "Analysis/ElementCopies.h"

using namespace clang;

namespace regopt {

/// What is done to the element, or to a member of it.
static const Stmt *operationOn(const ElementUse &U) {
  const Stmt *Operation = U.In->writtenParent(U.Element);
  while (isa_and_nonnull<MemberExpr>(Operation))
    Operation = U.In->writtenParent(Operation);
  return Operation;
}

/// Whether Operand is done with before Target is assigned to.
static bool feeds(const ElementUse &Operand, const ElementUse &Target) {
  const Stmt *Operation = operationOn(Target);
  const auto *Builtin = dyn_cast_or_null<BinaryOperator>(Operation);
  const auto *Call = dyn_cast_or_null<CXXOperatorCallExpr>(Operation);
  if (Operand.Of->Does.Writes ||
      !Operand.In->contains(Operation, Operand.Element))
    return false;
  return (Builtin && Builtin->isAssignmentOp()) || !Operand.Of->Does.Passed ||
         (Call && Call->isAssignmentOp() &&
          (Call->getOperator() == OO_Equal || operationOn(Operand) != Call));
}

static const Stmt *findClosure(const Stmt *S) {
  if (!S)
    return nullptr;
  const auto *E = dyn_cast<Expr>(S);
  if (const CXXRecordDecl *Class = E && !E->getType().isNull()
                                       ? E->getType()->getAsCXXRecordDecl()
                                       : nullptr;
      Class && Class->isLambda())
    return S;
  for (const Stmt *Child : S->children())
    if (const Stmt *Found = findClosure(Child))
      return Found;
  return nullptr;
}

std::optional<CopyClash> findCopyClash(ArrayRef<ElementUse> Together,
                                       bool Captured) {
  for (const ElementUse &Copy : Together) {
    bool Modifies = Copy.Kind == PlacedUse::Modify;
    if (!Modifies && !(Copy.Kind == PlacedUse::Read && Copy.Of->Does.Passed))
      continue;
    if (const Stmt *Closure =
            Captured ? findClosure(Copy.In->fullExpression(Copy.Element))
                     : nullptr)
      return CopyClash{Copy.Of, Closure};
    for (const ElementUse &Other : Together)
      if (&Other != &Copy &&
          (Modifies ? !feeds(Other, Copy)
                    : Other.Of->Does.Writes && !feeds(Copy, Other)))
        return CopyClash{Copy.Of, Other.Element};
  }
  return std::nullopt;
}

} // namespace regopt
