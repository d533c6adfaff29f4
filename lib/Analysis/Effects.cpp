#include "Analysis/Effects.h"

#include "Analysis/Callees.h"
#include "Analysis/Cuda.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace regopt {

void Effects::add(const Effects &Other) {
  Reads |= Other.Reads;
  Writes |= Other.Writes;
  Leaks |= Other.Leaks;
  Captured |= Other.Captured;
  CapturedAsThis |= Other.CapturedAsThis;
  Widens |= Other.Widens;
  Returned |= Other.Returned;
  Passed |= Other.Passed;
  InMemory |= Other.InMemory;
  Strays |= Other.Strays;
  Alignment = std::max(Alignment, Other.Alignment);
  Aliases.insert_range(Other.Aliases);
  Subscripts.insert_range(Other.Subscripts);
}

/// Walks from a mention towards the root of its expression. Each step looks at
/// the parent, and returns true when the parent stands for the variable too.
class EffectAnalysis::Follower {
public:
  Follower(EffectAnalysis &Analysis, const Body &In, Summary &Found,
           const VarDecl *Through = nullptr)
      : Analysis(Analysis), In(In), Context(In.Function.getASTContext()),
        Found(Found), Result(Found.Does), Through(Through) {}

  void followTarget(const DeclRefExpr &Mention) {
    if (Mention.isNonOdrUse() != NOUR_Unevaluated)
      follow(&Mention, Mention.getDecl()->getType()->isReferenceType()
                           ? Role::Object
                           : Role::Holder);
  }

  void follow(const Expr *Start, Role StartRole) {
    Child = Start;
    Now = StartRole;
    From = Origin::Given;
    while (step(In.parent(Child)))
      Child = cast<Expr>(In.parent(Child));
  }

private:
  /// Where the pointer came from, which says how far arithmetic may take it.
  enum class Origin { Given, Array, Address };

  bool leak() {
    Result.Leaks = Result.Reads = Result.Writes = true;
    return false;
  }
  bool read() {
    Result.Reads = true;
    return false;
  }
  bool become(Role Next) {
    Now = Next;
    return true;
  }

  bool point(Origin Source) {
    From = Source;
    return become(Role::Pointer);
  }
  void noteArithmetic() {
    Found.Steps |= From == Origin::Given;
    Result.Strays |= From == Origin::Address;
  }

  bool step(const Stmt *Parent) {
    if (!Parent)
      return leak();
    if (isa<ParenExpr, FullExpr, OpaqueValueExpr>(Parent))
      return true;
    if (isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr>(Parent))
      return false;
    if (const auto *Cast = dyn_cast<CastExpr>(Parent))
      return stepCast(*Cast);
    if (const auto *Unary = dyn_cast<UnaryOperator>(Parent))
      return stepUnary(*Unary);
    if (const auto *Binary = dyn_cast<BinaryOperator>(Parent))
      return stepBinary(*Binary);
    if (const auto *Choice = dyn_cast<ConditionalOperator>(Parent))
      return Choice->getCond() != Child || read();
    if (!isa<Expr>(Parent))
      return stepStatement(*Parent);
    if (Now == Role::Holder)
      return leak();
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Parent)) {
      if (Element->getBase() != Child || Now != Role::Pointer)
        return leak();
      Result.Subscripts.insert({&In, Element->getIdx()});
      noteArithmetic();
      return become(Role::Object);
    }
    if (const auto *Member = dyn_cast<MemberExpr>(Parent))
      return stepMember(*Member);
    if (isa<ArrayInitLoopExpr>(Parent))
      return read();
    if (std::optional<Invocation> Call = Invocation::of(Parent))
      return stepCall(*Call, *cast<Expr>(Parent));
    if (const auto *Lambda = dyn_cast<LambdaExpr>(Parent);
        Lambda && Analysis.FollowsCaptures)
      return stepCapture(*Lambda);
    Result.Captured |= isa<LambdaExpr>(Parent);
    return leak();
  }

  bool stepCapture(const LambdaExpr &Lambda) {
    const LambdaCapture &Capture =
        Lambda.capture_begin()[llvm::find(Lambda.capture_inits(), Child) -
                               Lambda.capture_init_begin()];
    const bool IsThis = Capture.getCaptureKind() == LCK_This;
    if (!IsThis && Capture.getCaptureKind() != LCK_ByRef)
      return leak();
    (IsThis ? Result.CapturedAsThis : Result.Captured) = true;
    for (const FunctionDecl *Operator : callOperators(Lambda)) {
      if (Operator->isDependentContext())
        continue;
      const Body *Inside = Analysis.All.of(Operator);
      if (!Inside || Inside->Damaged)
        return leak();
      Effects Does;
      if (IsThis)
        Does = Analysis.through(*Inside, nullptr).Does;
      else
        for (const auto *Mention : Inside->mentionsOf(Capture.getCapturedVar()))
          Does.add(Analysis.of(*Inside, *Mention));
      if (Does.Returned)
        return leak();
      Does.Aliases.clear();
      Result.add(Does);
    }
    return read();
  }

  QualType typeReachedBy(const Expr &E) const {
    return Now == Role::Pointer ? E.getType()->getPointeeType() : E.getType();
  }

  void noteReinterpretation(const CastExpr &Cast) {
    QualType To = typeReachedBy(Cast);
    // `void *` is often just a step on the way.
    const Expr *Source = Child->IgnoreParens();
    while (Source->getType()->isVoidPointerType() && isa<CastExpr>(Source))
      Source = cast<CastExpr>(Source)->getSubExpr()->IgnoreParens();
    Result.Strays |=
        bytesOf(To, Context) > bytesOf(typeReachedBy(*Source), Context);
    Result.Alignment = std::max(Result.Alignment, alignmentOf(To, Context));
  }

  bool stepCast(const CastExpr &Cast) {
    switch (Cast.getCastKind()) {
    case CK_ToVoid:
      return Now == Role::Object && read();
    case CK_PointerToBoolean:
      return false;
    case CK_LValueToRValue:
      return Now == Role::Holder ? become(Role::Pointer) : read();
    case CK_LValueToRValueBitCast:
      return Now == Role::Holder ? leak() : read();
    case CK_ArrayToPointerDecay:
      return point(Origin::Array);
    case CK_BitCast:
    case CK_LValueBitCast:
      noteReinterpretation(Cast);
      [[fallthrough]];
    case CK_NoOp:
    case CK_DerivedToBase:
    case CK_UncheckedDerivedToBase:
    case CK_BaseToDerived:
      Result.Widens |= Cast.getCastKind() == CK_BaseToDerived;
      return Now != Role::Holder || leak();
    default:
      return leak();
    }
  }

  bool stepUnary(const UnaryOperator &Unary) {
    if (Unary.getOpcode() == UO_Extension)
      return true;
    if (Unary.getOpcode() == UO_AddrOf && Now == Role::Object)
      return point(Origin::Address);
    if (Unary.getOpcode() == UO_Deref && Now == Role::Pointer)
      return become(Role::Object);
    if (!Unary.isIncrementDecrementOp())
      return leak();
    if (Now == Role::Holder) {
      noteArithmetic();
      return become(Unary.isPrefix() ? Role::Holder : Role::Pointer);
    }
    Result.Reads = Result.Writes = true;
    return Unary.isPrefix();
  }

  bool stepBinary(const BinaryOperator &Binary) {
    bool IsLeft = Binary.getLHS() == Child;
    if (Binary.isCommaOp())
      return !IsLeft;
    if (Binary.isAssignmentOp() && IsLeft) {
      if (Now == Role::Object) {
        Result.Writes = true;
        Result.Reads |= Binary.isCompoundAssignmentOp();
      } else if (Binary.isCompoundAssignmentOp()) {
        noteArithmetic();
      }
      return true;
    }
    if (Now != Role::Pointer)
      return leak();
    if (Binary.getOpcode() == BO_Assign)
      return alias(namedVariable(Binary.getLHS())) && become(Role::Holder);
    if (Binary.isAdditiveOp() && Binary.getType()->isPointerType()) {
      Result.Subscripts.insert(
          {&In, IsLeft ? Binary.getRHS() : Binary.getLHS()});
      noteArithmetic();
      return true;
    }
    // Which of two addresses is which shows as soon as one of them is a copy,
    // unless both are a range-for's own.
    const ValueDecl *Compared = namedVariable(Child);
    return !(Compared && Compared->isImplicit()) && leak();
  }

  bool stepMember(const MemberExpr &Member) {
    if (isa<CXXMethodDecl>(Member.getMemberDecl()))
      return true;
    const auto *Field = dyn_cast<FieldDecl>(Member.getMemberDecl());
    if (!Field || Field->getType()->isReferenceType())
      return read();
    return become(Role::Object);
  }

  bool stepStatement(const Stmt &Parent) {
    if (const auto *Declarations = dyn_cast<DeclStmt>(&Parent)) {
      for (const Decl *D : Declarations->decls())
        if (const auto *V = dyn_cast<VarDecl>(D); V && V->getInit() == Child) {
          alias(V);
          return false;
        }
      return leak();
    }
    if (isa<ReturnStmt>(Parent)) {
      Result.Returned = true;
      Found.ReturnsAddress |= From != Origin::Array;
      return Now == Role::Holder && leak();
    }
    if (const auto *Asm = dyn_cast<GCCAsmStmt>(&Parent))
      return stepAsm(*Asm);
    // The value of a statement is dropped, except the last of `({ ... })`.
    return isa_and_nonnull<StmtExpr>(In.parent(&Parent)) &&
           cast<CompoundStmt>(Parent).body_back() == Child && leak();
  }

  bool stepAsm(const GCCAsmStmt &Asm) {
    if (Now != Role::Object || Child->getType()->isArrayType())
      return leak();
    for (unsigned I = 0; I < Asm.getNumOutputs(); ++I)
      Result.Writes |= Asm.getOutputExpr(I) == Child;
    return read();
  }

  /// Notes that Variable now refers to the followed one.
  bool alias(const ValueDecl *Variable) {
    const auto *V = dyn_cast_or_null<VarDecl>(Variable);
    if (!V || !isAutomatic(*V) || V->getDeclContext() != &In.Function ||
        isa<DecompositionDecl>(V) || !accepts(V->getType()))
      return leak();
    if (V == Through)
      return true;
    Result.Aliases.insert(V);
    const Summary &Inner = Analysis.through(In, V);
    Result.add(Inner.Does);
    Found.ReturnsAddress |= Inner.Does.Returned;
    if (Inner.Steps)
      noteArithmetic();
    Result.Reads = true;
    return true;
  }

  bool accepts(QualType T) const {
    return Now == Role::Object ? T->isReferenceType()
                               : Now == Role::Pointer && T->isPointerType();
  }

  bool stepCall(const Invocation &Call, const Expr &Whole) {
    const FunctionDecl *Callee = Call.Callee;
    if (!Callee)
      return leak();
    const auto *Argument = llvm::find(Call.Arguments, Child);
    bool IsObject = Argument == Call.Arguments.end();
    const auto *Method = dyn_cast<CXXMethodDecl>(Callee);
    if (isPlainCopy(*Callee)) {
      Result.Writes |= IsObject;
      return IsObject ? become(Role::Object) : read();
    }
    if (IsObject && Method && Method->isStatic())
      return read();
    if (isReferenceCast(*Callee))
      return true;

    Result.Passed = Result.Reads = true;
    if (AddressUse Use = addressUseOf(*Callee); Use != AddressUse::Unknown) {
      Result.Writes = true;
      Result.Strays |= Use == AddressUse::Bytes && Now == Role::Pointer;
      return Whole.getType()->isPointerType() && become(Role::Pointer);
    }
    const Body *Inside = Analysis.All.of(Callee);
    if (!Inside || Inside->Damaged || inheritsConstructor(*Callee) ||
        (Method && Method->isVirtual()))
      return leak();
    if (IsObject)
      return Method ? stepMethod(Call, *Inside, Whole) : leak();
    size_t Index = Argument - Call.Arguments.begin();
    if (Index >= Inside->Function.getNumParams())
      return leak();
    const VarDecl *Parameter = Inside->Function.getParamDecl(Index);
    if (!accepts(Parameter->getType()))
      return leak();
    const Summary &Inner = Analysis.through(*Inside, Parameter);
    Result.Subscripts.insert_range(Inner.Does.Subscripts);
    return enter(*Inside, Inner, Parameter->getType()->getPointeeType(), Whole);
  }

  bool stepMethod(const Invocation &Call, const Body &Inside,
                  const Expr &Whole) {
    const auto &Method = cast<CXXMethodDecl>(Inside.Function);
    // A closure reaches its captures without naming `this`.
    if (Method.getParent()->isLambda()) {
      Result.Writes |=
          !Method.isConst() || Method.getParent()->hasMutableFields();
      if (Analysis.exposesCopies(Inside))
        return leak();
    }
    if (Now == Role::Object)
      From = Origin::Address;
    const Summary &Inner = Analysis.through(Inside, nullptr);
    if (Method.getOverloadedOperator() != OO_Subscript ||
        Call.Arguments.size() != 1)
      Result.Subscripts.insert_range(Inner.Does.Subscripts);
    else if (!Inner.Does.Subscripts.empty())
      Result.Subscripts.insert({&In, Call.Arguments.front()});
    return enter(Inside, Inner, Method.getFunctionObjectParameterType(), Whole);
  }

  /// Takes on what a callee does to the object that it knows as a Target.
  bool enter(const Body &Callee, const Summary &Inner, QualType Target,
             const Expr &Whole) {
    const Effects &Does = Inner.Does;
    // On another target, or with other macros, a callee may write all that its
    // declaration allows.
    Result.Writes |=
        Does.Writes || (!Target.isConstant(Context) && !Does.Returned);
    Result.Strays |= Does.Strays;
    Result.Alignment = std::max(Result.Alignment, Does.Alignment);
    Result.Leaks |= Does.Leaks;
    Result.Captured |= Does.Captured && Analysis.FollowsCaptures;
    Result.CapturedAsThis |= Does.CapturedAsThis;
    Result.Widens |= Does.Widens;
    Result.InMemory |= Does.InMemory || Callee.Function.hasAttr<NoInlineAttr>();
    if (Inner.Steps)
      noteArithmetic();
    if (!Does.Returned)
      return false;
    return Whole.isGLValue()
               ? become(Role::Object)
               : point(Inner.ReturnsAddress ? Origin::Address : Origin::Array);
  }

  EffectAnalysis &Analysis;
  const Body &In;
  const ASTContext &Context;
  Summary &Found;
  Effects &Result;
  /// The pointer whose own mentions are being followed.
  const VarDecl *Through;
  const Expr *Child = nullptr;
  Role Now = Role::Object;
  Origin From = Origin::Given;
};

Effects EffectAnalysis::of(const Body &In, const DeclRefExpr &Mention) {
  Summary Found;
  if (Mention.isNonOdrUse() != NOUR_Unevaluated)
    Follower(*this, In, Found).follow(&Mention, Role::Object);
  return Found.Does;
}

Effects EffectAnalysis::of(const Body &In,
                           const MaterializeTemporaryExpr &Temporary) {
  Summary Found{{.Leaks = initializerLeaks(Temporary.getSubExpr())}};
  Follower(*this, In, Found).follow(&Temporary, Role::Object);
  return Found.Does;
}

Effects EffectAnalysis::ofTarget(const Body &In, const CXXThisExpr &This) {
  Summary Found;
  Follower(*this, In, Found).follow(&This, Role::Pointer);
  Found.Does.Strays |= Found.Steps;
  return Found.Does;
}

Effects EffectAnalysis::ofTarget(const Body &In, const DeclRefExpr &Mention) {
  Summary Found;
  Follower(*this, In, Found, dyn_cast<VarDecl>(Mention.getDecl()))
      .followTarget(Mention);
  return Found.Does;
}

const EffectAnalysis::Summary &
EffectAnalysis::through(const Body &In, const VarDecl *Variable) {
  // Recursion and cycles of pointers meet this entry while it is unfinished,
  // and so assume the worst.
  auto [Entry, IsNew] = Summaries.try_emplace(
      {&In, Variable}, Summary{{.Reads = true, .Writes = true, .Leaks = true}});
  if (!IsNew)
    return Entry->second;
  Summary Found;
  Follower Walk(*this, In, Found, Variable);
  if (!Variable)
    for (const CXXThisExpr *This : In.This)
      Walk.follow(This, Role::Pointer);
  for (const DeclRefExpr *Mention : In.mentionsOf(Variable))
    Walk.followTarget(*Mention);
  return Entry->second = std::move(Found);
}

} // namespace regopt
