#include "Analysis/ElementCopies.h"

#include "Analysis/Exchanges.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace regopt {

static bool takesAddress(const Stmt *S) {
  const auto *Unary = dyn_cast_or_null<UnaryOperator>(S);
  return Unary && Unary->getOpcode() == UO_AddrOf;
}

/// What is done to the element, to a member of it or with its address.
static const Stmt *operationOn(const ElementUse &U) {
  const Stmt *Operation = U.In->Code.writtenParent(U.Element);
  while (isa_and_nonnull<MemberExpr>(Operation) || takesAddress(Operation))
    Operation = U.In->Code.writtenParent(Operation);
  return Operation;
}

/// Whether only a value that was made from U reaches Operation.
static bool isUsedUpBelow(const ElementUse &U, const Stmt *Operation) {
  for (const Stmt *S = U.Element; S != Operation; S = U.In->Code.parent(S))
    if (const auto *E = dyn_cast<Expr>(S); E && E->isPRValue() &&
                                           !E->getType()->isPointerType() &&
                                           !E->hasPlaceholderType())
      return true;
  return false;
}

/// Whether Operand is done with before Target is changed.
static bool feeds(const ElementUse &Operand, const ElementUse &Target) {
  const Stmt *Operation = operationOn(Target);
  const auto *Builtin = dyn_cast_or_null<BinaryOperator>(Operation);
  const auto *Call = dyn_cast_or_null<CXXOperatorCallExpr>(Operation);
  if (Operand.Does.Writes || !Operation ||
      !Operand.In->Code.contains(Operation, Operand.Element))
    return false;
  return !Operand.Does.Passed || isUsedUpBelow(Operand, Operation) ||
         (Builtin && Builtin->isAssignmentOp()) ||
         (Call && Call->getOperator() == OO_Equal);
}

/// Whether Earlier only reads, and is over before Later starts.
static bool precedes(const ElementUse &Earlier, const ElementUse &Later) {
  if (Earlier.Does.Writes)
    return false;
  const Body &Code = Earlier.In->Code;
  const Stmt *Side = Earlier.Element;
  while (Code.parent(Side) && !Code.contains(Code.parent(Side), Later.Element))
    Side = Code.parent(Side);
  const Stmt *Both = Code.parent(Side);
  if (const auto *Choice = dyn_cast_or_null<ConditionalOperator>(Both))
    return Side == Choice->getCond();
  const auto *Binary = dyn_cast_or_null<BinaryOperator>(Both);
  return Binary && (Binary->isLogicalOp() || Binary->isCommaOp()) &&
         Side == Binary->getLHS();
}

/// An index as a variable that its statement cannot change, plus a constant.
static std::optional<std::pair<const Local *, int64_t>>
asOffset(const ElementUse &U, const Expr *Index) {
  const FunctionModel &In = *U.In;
  int64_t Offset = 0;
  if (const auto *Sum = dyn_cast<BinaryOperator>(Index->IgnoreParenImpCasts());
      Sum && Sum->isAdditiveOp()) {
    std::optional<int64_t> Step = constantValue(Sum->getRHS(), In.Context);
    if (!Step || !llvm::isInt<16>(*Step))
      return std::nullopt;
    Offset = Sum->getOpcode() == BO_Add ? *Step : -*Step;
    Index = Sum->getLHS();
  }
  const Local *Base = In.Names.find(namedVariable(Index));
  const Expr *Whole = U.fullExpression();
  if (!Base || !Base->isOwnObject() || !Base->type()->isIntegerType() ||
      Base->Total.Leaks || !Base->Total.Aliases.empty() ||
      llvm::any_of(Base->usesIn(In.firstOf(*Whole),
                                In.Tokens.indexOf(Whole->getEndLoc())),
                   [](const Use &Each) { return Each.Does.Writes; }))
    return std::nullopt;
  return std::pair(Base, Offset);
}

/// As `a[j]` and `a[j - 1]` are.
static bool areApart(const ElementUse &A, const ElementUse &B) {
  if (A.Does.Strays || B.Does.Strays)
    return false;
  return llvm::any_of(llvm::zip(A.Indices, B.Indices), [&](auto Indices) {
    auto One = asOffset(A, std::get<0>(Indices));
    auto Other = asOffset(B, std::get<1>(Indices));
    return One && Other && One->first == Other->first &&
           One->second != Other->second;
  });
}

static bool areExchanged(const ElementUse &A, const ElementUse &B) {
  const Stmt *Operation = operationOn(A);
  std::optional<Invocation> Call = Invocation::of(Operation);
  return Call && Operation == operationOn(B) && !A.Does.Strays &&
         !B.Does.Strays &&
         onlyExchanges(A.In->Whole, *Call, *A.Element, *B.Element);
}

static bool clashes(const ElementUse &Copy, const ElementUse &Other) {
  bool InOrder =
      Copy.Kind == PlacedUse::Modify
          ? feeds(Other, Copy) || precedes(Other, Copy)
          : !Other.Does.Writes || feeds(Copy, Other) || precedes(Copy, Other);
  return !InOrder && !areApart(Copy, Other) && !areExchanged(Copy, Other);
}

static bool mayHoldClosure(QualType T, llvm::DenseSet<const Decl *> &Seen) {
  T = T.getNonReferenceType();
  if (T->isVoidPointerType())
    return true;
  if (const Type *Inner = T->getPointeeOrArrayElementType();
      Inner != T.getTypePtr())
    return mayHoldClosure(QualType(Inner, 0), Seen);
  const CXXRecordDecl *Class = T->getAsCXXRecordDecl();
  if (!Class || !Class->hasDefinition() || !Seen.insert(Class).second)
    return false;
  return Class->isLambda() || Class->isDynamicClass() ||
         llvm::any_of(Class->bases(),
                      [&](const CXXBaseSpecifier &Base) {
                        return mayHoldClosure(Base.getType(), Seen);
                      }) ||
         llvm::any_of(Class->fields(), [&](const FieldDecl *Field) {
           return mayHoldClosure(Field->getType(), Seen);
         });
}

static const Stmt *findPart(const Stmt *S,
                            llvm::function_ref<bool(const Expr &)> Test) {
  if (const auto *E = dyn_cast_or_null<Expr>(S); !S || (E && Test(*E)))
    return S;
  for (const Stmt *Child : S->children())
    if (const Stmt *Found = findPart(Child, Test))
      return Found;
  return nullptr;
}

/// The uses of the pointers and references that In has to the array.
static void addAliasUses(const FunctionModel &In, const Local &Array,
                         const Expr *Whole, std::vector<ElementUse> &Uses) {
  for (const VarDecl *Alias : In.Names.find(Array.Decl)->Total.Aliases)
    for (const Use &U : In.Names.find(Alias)->Uses)
      if (U.Mention && In.Code.contains(Whole, U.Mention))
        Uses.push_back({{&In, &U, U.Mention},
                        In.Whole.Mentions.ofTarget(In.Code, *U.Mention),
                        PlacedUse::Plain});
}

std::optional<CopyClash> findCopyClash(const Local &Array,
                                       ArrayRef<ElementUse> Together) {
  const Expr *Whole = Together.front().fullExpression();
  std::vector<ElementUse> All = Together;
  addAliasUses(*Together.front().In, Array, Whole, All);
  for (const ElementUse &Copy : All) {
    if (Copy.Kind != PlacedUse::Modify &&
        !(Copy.Kind == PlacedUse::Read && Copy.Does.Passed))
      continue;
    llvm::DenseSet<const Decl *> Seen;
    if (const Stmt *Closure = findPart(Whole, [&](const Expr &E) {
          return Array.Total.Captured && !E.getType().isNull() &&
                 mayHoldClosure(E.getType(), Seen);
        }))
      return CopyClash{Copy.Of->At, Closure};
    for (const ElementUse &Other : All)
      if (&Other != &Copy && clashes(Copy, Other))
        return CopyClash{Copy.Of->At, Other.Element};
  }
  return std::nullopt;
}

} // namespace regopt
