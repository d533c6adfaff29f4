// Suppose that both objects start with the same value. If each assignment to a
// part of either stores a copy of that same part, no assignment changes
// anything, whatever the control flow and whether the two are one.
#include "Analysis/Exchanges.h"

#include "Analysis/Callees.h"
#include "Analysis/Cuda.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace regopt {
namespace {

constexpr unsigned MaxDepth = 8;

/// The members that lead from an object to one of its parts.
using Path = SmallVector<const ValueDecl *, 2>;

struct Part {
  const Expr *Root = nullptr;
  /// Root is a pointer variable, and the part is in its target.
  bool ViaPointer = false;
  Path Members;
};

bool copiesBytes(const FunctionDecl *F) {
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(F);
  const auto *Constructor = dyn_cast_or_null<CXXConstructorDecl>(F);
  // `__half2` spells its copies out.
  return Method &&
         (Constructor ? Constructor->isCopyOrMoveConstructor()
                      : Method->isCopyAssignmentOperator() ||
                            Method->isMoveAssignmentOperator()) &&
         (Method->isTrivial() || isPackedPair(*Method->getParent()));
}

/// Without what changes neither its value nor what it designates.
const Expr *unwrapped(const Expr *E) {
  E = E->IgnoreParens();
  if (const auto *Full = dyn_cast<FullExpr>(E))
    return unwrapped(Full->getSubExpr());
  if (const auto *Cast = dyn_cast<CastExpr>(E);
      Cast &&
      llvm::is_contained({CK_NoOp, CK_LValueToRValue}, Cast->getCastKind()))
    return unwrapped(Cast->getSubExpr());
  const auto *Call = dyn_cast<CallExpr>(E);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  return Callee && isReferenceCast(*Callee) ? unwrapped(Call->getArg(0)) : E;
}

Part partNamedBy(const Expr *E);

Part partPointedAtBy(const Expr *Pointer) {
  Pointer = unwrapped(Pointer);
  if (const auto *Unary = dyn_cast<UnaryOperator>(Pointer);
      Unary && Unary->getOpcode() == UO_AddrOf)
    return partNamedBy(Unary->getSubExpr());
  return isa<DeclRefExpr>(Pointer) ? Part{Pointer, true} : Part{};
}

Part partNamedBy(const Expr *E) {
  E = unwrapped(E);
  if (const auto *Unary = dyn_cast<UnaryOperator>(E);
      Unary && Unary->getOpcode() == UO_Deref)
    return partPointedAtBy(Unary->getSubExpr());
  const auto *Member = dyn_cast<MemberExpr>(E);
  if (!Member || !isa<FieldDecl>(Member->getMemberDecl()) ||
      Member->getMemberDecl()->getType()->isReferenceType())
    return {E};
  Part Whole = Member->isArrow() ? partPointedAtBy(Member->getBase())
                                 : partNamedBy(Member->getBase());
  Whole.Members.push_back(Member->getMemberDecl());
  return Whole;
}

/// What a callee is given by reference or by address.
Part partPassedAs(const Expr *Argument) {
  if (Argument->isGLValue())
    return partNamedBy(Argument);
  return Argument->getType()->isPointerType() ? partPointedAtBy(Argument)
                                              : Part{};
}

/// Whether nothing but a comma takes the result of S.
bool isDropped(const Body &Code, const Stmt *S) {
  const Stmt *Outer = Code.parent(S);
  const auto *Comma = dyn_cast_or_null<BinaryOperator>(Outer);
  if (isa_and_nonnull<ParenExpr, FullExpr>(Outer) ||
      (Comma && Comma->isCommaOp()))
    return isDropped(Code, Outer);
  return Outer && !isa<Expr, DeclStmt, ReturnStmt, AsmStmt>(Outer);
}

/// Integers only: `fminf` of two equal NaNs need not keep their bits.
bool picksAnArgument(const Invocation &Call) {
  const FunctionDecl *F = Call.Callee;
  return F && F->getIdentifier() && Call.Arguments.size() == 2 &&
         (F->getName() == "min" || F->getName() == "max") &&
         F->getReturnType().getNonReferenceType()->isIntegerType() &&
         F->getASTContext().getSourceManager().isInSystemHeader(
             F->getLocation());
}

/// The roots of the two arguments that IsShared picks, if Call only exchanges
/// them, and else none.
SmallVector<const Expr *, 2>
exchangedBy(ParsedUnit &Whole, const Invocation &Call,
            llvm::function_ref<bool(const Part &)> IsShared, unsigned Depth);

class ExchangeChecker {
public:
  ExchangeChecker(ParsedUnit &Whole, const Body &Code, const VarDecl *First,
                  const VarDecl *Second, unsigned Depth)
      : Whole(Whole), Code(Code), Pair{First, Second}, Depth(Depth) {}

  bool check() {
    for (const Stmt *S : Code.Nodes)
      noteAssignment(S);
    for (const Stmt *S : Code.Nodes)
      if (std::optional<Invocation> Call = Invocation::of(S))
        Exchanged.insert_range(exchangedBy(
            Whole, *Call, [&](const Part &P) { return isOfPair(P); },
            Depth + 1));
    for (const ValueDecl *Parameter : Pair)
      for (const DeclRefExpr *Mention : Code.mentionsOf(Parameter))
        if (!isHarmless(*Mention))
          return false;
    return true;
  }

private:
  struct Assignment {
    Path To;
    const Expr *Value;
  };

  void noteAssignment(const Stmt *S) {
    const Expr *Left = nullptr, *Right = nullptr;
    if (const auto *Builtin = dyn_cast<BinaryOperator>(S);
        Builtin && Builtin->getOpcode() == BO_Assign)
      std::tie(Left, Right) = std::pair(Builtin->getLHS(), Builtin->getRHS());
    else if (const auto *Call = dyn_cast<CXXOperatorCallExpr>(S);
             Call && copiesBytes(Call->getDirectCallee()))
      std::tie(Left, Right) = std::pair(Call->getArg(0), Call->getArg(1));
    if (!Left || !isDropped(Code, S))
      return;
    Part Target = partNamedBy(Left);
    if (Target.Root && (isOfPair(Target) || !Target.ViaPointer))
      Assignments[Target.Root] = {Target.Members, Right};
  }

  bool isOfPair(const Part &P) const {
    const auto *Mention = dyn_cast_or_null<DeclRefExpr>(P.Root);
    return Mention && llvm::is_contained(Pair, Mention->getDecl()) &&
           P.ViaPointer == Mention->getDecl()->getType()->isPointerType();
  }

  bool isHarmless(const DeclRefExpr &Mention) {
    Effects Does = Whole.Mentions.ofTarget(Code, Mention);
    bool IsAimedAnew =
        Mention.getDecl()->getType()->isPointerType() && isChangedBy(Mention);
    if (Does.Leaks || Does.Returned || IsAimedAnew)
      return false;
    auto Set = Assignments.find(&Mention);
    if (Set != Assignments.end())
      return partCopiedBy(Set->second.Value, 0) == Set->second.To;
    return !Does.Writes || Exchanged.contains(&Mention);
  }

  /// The part of the pair's common value that E equals, if that is certain.
  std::optional<Path> partCopiedBy(const Expr *E, unsigned Steps) {
    Part Named = partNamedBy(E);
    if (isOfPair(Named))
      return Named.Members;
    if (!Named.Root || Named.ViaPointer || Steps == MaxDepth)
      return std::nullopt;
    std::optional<Path> Base = partCopiedInto(Named.Root, Steps + 1);
    if (Base)
      Base->append(Named.Members);
    return Base;
  }

  std::optional<Path> partCopiedInto(const Expr *Root, unsigned Steps) {
    if (const auto *Temporary = dyn_cast<MaterializeTemporaryExpr>(Root))
      return partCopiedBy(Temporary->getSubExpr(), Steps);
    if (const auto *Choice = dyn_cast<ConditionalOperator>(Root))
      return partCopiedByAll({Choice->getTrueExpr(), Choice->getFalseExpr()},
                             Steps);
    if (std::optional<Invocation> Call = Invocation::of(Root))
      return (!Call->Object && copiesBytes(Call->Callee)) ||
                     picksAnArgument(*Call)
                 ? partCopiedByAll(Call->Arguments, Steps)
                 : std::nullopt;
    const auto *V = dyn_cast_or_null<VarDecl>(
        isa<DeclRefExpr>(Root) ? namedVariable(Root) : nullptr);
    return V ? partHeldBy(*V, Steps) : std::nullopt;
  }

  std::optional<Path> partHeldBy(const VarDecl &V, unsigned Steps) {
    if (!isAutomatic(V) || isa<ParmVarDecl>(V) || V.isInitCapture() ||
        V.getDeclContext() != &Code.Function || V.getType()->isReferenceType())
      return std::nullopt;
    SmallVector<const Expr *, 2> Values;
    if (hasInitializer(V))
      Values.push_back(V.getInit());
    for (const DeclRefExpr *Mention : Code.mentionsOf(&V)) {
      auto Set = Assignments.find(Mention);
      if (Set != Assignments.end() && Set->second.To.empty())
        Values.push_back(Set->second.Value);
      else if (isChangedBy(*Mention))
        return std::nullopt;
    }
    return partCopiedByAll(Values, Steps);
  }

  bool isChangedBy(const DeclRefExpr &Mention) const {
    return Whole.Mentions.of(Code, Mention).Writes;
  }

  std::optional<Path> partCopiedByAll(ArrayRef<const Expr *> Values,
                                      unsigned Steps) {
    std::optional<Path> First =
        Values.empty() ? std::nullopt : partCopiedBy(Values.front(), Steps);
    for (const Expr *Other : llvm::drop_begin(Values, !Values.empty()))
      if (partCopiedBy(Other, Steps) != First)
        return std::nullopt;
    return First;
  }

  ParsedUnit &Whole;
  const Body &Code;
  const ValueDecl *Pair[2];
  unsigned Depth;
  /// By the root of the left side.
  llvm::DenseMap<const Expr *, Assignment> Assignments;
  llvm::DenseSet<const Expr *> Exchanged;
};

SmallVector<const Expr *, 2>
exchangedBy(ParsedUnit &Whole, const Invocation &Call,
            llvm::function_ref<bool(const Part &)> IsShared, unsigned Depth) {
  const Body *Code = Whole.Definitions.of(Call.Callee);
  if (!Code || Code->Damaged || Depth > MaxDepth)
    return {};
  SmallVector<const VarDecl *, 2> Parameters;
  SmallVector<Part, 2> Parts;
  for (auto [Argument, Parameter] :
       llvm::zip(Call.Arguments, Code->Function.parameters()))
    if (Part Passed = partPassedAs(Argument); IsShared(Passed)) {
      Parameters.push_back(Parameter);
      Parts.push_back(Passed);
    }
  if (Parts.size() != 2 || Parts[0].Members != Parts[1].Members ||
      !ExchangeChecker(Whole, *Code, Parameters[0], Parameters[1], Depth)
           .check())
    return {};
  return {Parts[0].Root, Parts[1].Root};
}

} // namespace

bool onlyExchanges(ParsedUnit &Whole, const Invocation &Call, const Expr &A,
                   const Expr &B) {
  auto IsEither = [&](const Part &P) {
    return !P.ViaPointer && (P.Root == &A || P.Root == &B);
  };
  return Whole.Context.hasSameUnqualifiedType(A.getType(), B.getType()) &&
         !exchangedBy(Whole, Call, IsEither, 0).empty();
}

} // namespace regopt
