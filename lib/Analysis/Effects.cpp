#include "Analysis/Effects.h"

#include "Analysis/Cuda.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace regopt {

void Effects::add(const Effects &Other) {
  Reads |= Other.Reads;
  Writes |= Other.Writes;
  Leaks |= Other.Leaks;
  Captured |= Other.Captured;
  Returned |= Other.Returned;
  Passed |= Other.Passed;
  Widened |= Other.Widened;
  Aliases.insert_range(Other.Aliases);
  Subscripts.insert_range(Other.Subscripts);
}

/// Functions with no body that keep no pointer given to them.
static bool keepsNoAddress(const FunctionDecl &F) {
  if (!F.getIdentifier() || !F.isExternC())
    return false;
  StringRef Name = F.getName();
  Name.consume_front("__builtin_");
  Name = Name.ltrim('_');
  return llvm::any_of(std::initializer_list<StringRef>{"memcpy", "memset",
                                                       "sincos", "frexp",
                                                       "modf", "remquo"},
                      [&](StringRef Known) { return Name.starts_with(Known); });
}

/// Its body hands on its arguments without naming them.
static bool inheritsConstructor(const FunctionDecl &F) {
  const auto *Constructor = dyn_cast<CXXConstructorDecl>(&F);
  return Constructor && Constructor->isInheritingConstructor();
}

/// Walks from a mention towards the root of its expression. Each step looks at
/// the parent, and returns true when the parent stands for the variable too.
class EffectAnalysis::Follower {
public:
  Follower(EffectAnalysis &Analysis, const Body &In, Effects &Result,
           const VarDecl *Through = nullptr)
      : Analysis(Analysis), In(In), Result(Result), Through(Through) {}

  void follow(const Expr *Start, Role StartRole) {
    Child = Start;
    Now = StartRole;
    while (step(In.parent(Child)))
      Child = cast<Expr>(In.parent(Child));
  }

private:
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
      return become(Role::Object);
    }
    if (const auto *Member = dyn_cast<MemberExpr>(Parent))
      return stepMember(*Member);
    if (isa<ArrayInitLoopExpr>(Parent))
      return read();
    if (std::optional<Invocation> Call = Invocation::of(Parent))
      return stepCall(*Call, *cast<Expr>(Parent));
    Result.Captured |= isa<LambdaExpr>(Parent);
    return leak();
  }

  unsigned bytesReachedBy(const Expr &E) const {
    return bytesOf(Now == Role::Pointer ? E.getType()->getPointeeType()
                                        : E.getType(),
                   In.Function.getASTContext());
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
      return become(Role::Pointer);
    case CK_BitCast:
    case CK_LValueBitCast:
      Result.Widened |= bytesReachedBy(Cast) > bytesReachedBy(*Child);
      [[fallthrough]];
    case CK_NoOp:
    case CK_DerivedToBase:
    case CK_UncheckedDerivedToBase:
    case CK_BaseToDerived:
      return Now != Role::Holder || leak();
    default:
      return leak();
    }
  }

  bool stepUnary(const UnaryOperator &Unary) {
    if (Unary.getOpcode() == UO_Extension)
      return true;
    if (Unary.getOpcode() == UO_AddrOf && Now == Role::Object)
      return become(Role::Pointer);
    if (Unary.getOpcode() == UO_Deref && Now == Role::Pointer)
      return become(Role::Object);
    if (!Unary.isIncrementDecrementOp())
      return leak();
    if (Now == Role::Holder)
      return become(Unary.isPrefix() ? Role::Holder : Role::Pointer);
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
    Result.add(Analysis.through(In, V));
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
    if (Method && isPlainCopy(*Method)) {
      Result.Writes |= IsObject;
      return IsObject ? become(Role::Object) : read();
    }
    if (IsObject && Method && Method->isStatic())
      return read();
    if (Callee->isInStdNamespace() && Callee->getBuiltinID() &&
        Callee->getReturnType()->isReferenceType())
      return true; // std::move and its kin, whose bodies Clang leaves out.

    Result.Passed = Result.Reads = true;
    const Body *Inside = Analysis.All.of(Callee);
    if (!Inside) {
      if (!keepsNoAddress(*Callee))
        return leak();
      Result.Writes = Result.Widened = true;
      return Whole.getType()->isPointerType() && become(Role::Pointer);
    }
    const VarDecl *Parameter = nullptr;
    if (!IsObject) {
      size_t Index = Argument - Call.Arguments.begin();
      if (Index >= Inside->Function.getNumParams())
        return leak();
      Parameter = Inside->Function.getParamDecl(Index);
    }
    if (Inside->Damaged || inheritsConstructor(*Callee) ||
        (Method && Method->isVirtual()) ||
        (Parameter ? !accepts(Parameter->getType()) : !Method))
      return leak();
    // A closure reaches its captures without naming `this`.
    Result.Writes |= IsObject && Method->getParent()->isLambda();

    const Effects &Inner = Analysis.through(*Inside, Parameter);
    // On another target, or with other macros, a callee may write all that its
    // declaration allows.
    bool MayWrite = Parameter
                        ? !Parameter->getType()->getPointeeType().isConstant(
                              Callee->getASTContext())
                        : !Method->isConst();
    Result.Writes |= Inner.Writes || (MayWrite && !Inner.Returned);
    Result.Widened |= Inner.Widened;
    Result.Leaks |= Inner.Leaks;
    if (IsObject && Callee->getOverloadedOperator() == OO_Subscript &&
        Call.Arguments.size() == 1) {
      if (!Inner.Subscripts.empty())
        Result.Subscripts.insert({&In, Call.Arguments.front()});
    } else {
      Result.Subscripts.insert_range(Inner.Subscripts);
    }
    return Inner.Returned &&
           become(Whole.isGLValue() ? Role::Object : Role::Pointer);
  }

  static bool isPlainCopy(const CXXMethodDecl &Method) {
    const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Method);
    return Method.isTrivial() &&
           (Constructor ? Constructor->isCopyOrMoveConstructor()
                        : Method.isCopyAssignmentOperator() ||
                              Method.isMoveAssignmentOperator());
  }

  EffectAnalysis &Analysis;
  const Body &In;
  Effects &Result;
  /// The pointer whose own mentions are being followed.
  const VarDecl *Through;
  const Expr *Child = nullptr;
  Role Now = Role::Object;
};

Effects EffectAnalysis::of(const Body &In, const DeclRefExpr &Mention) {
  Effects Result;
  if (Mention.isNonOdrUse() != NOUR_Unevaluated)
    Follower(*this, In, Result).follow(&Mention, Role::Object);
  return Result;
}

static bool namesThis(const Stmt *S) {
  return S && (isa<CXXThisExpr>(S) || llvm::any_of(S->children(), namesThis));
}

bool EffectAnalysis::constructionLeaks(const Expr *Init) {
  if (!Init)
    return false;
  Init = Init->IgnoreImplicit();
  if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(Init))
    return namesThis(Default->getExpr()) ||
           constructionLeaks(Default->getExpr());
  if (const auto *Cast = dyn_cast<CXXFunctionalCastExpr>(Init))
    return constructionLeaks(Cast->getSubExpr());
  if (const auto *List = dyn_cast<InitListExpr>(Init))
    return constructionLeaks(List->getArrayFiller()) ||
           llvm::any_of(List->inits(),
                        [&](const Expr *E) { return constructionLeaks(E); });
  const auto *Construct = dyn_cast<CXXConstructExpr>(Init);
  if (!Construct || Construct->getConstructor()->isTrivial())
    return false;
  const Body *Inside = All.of(Construct->getConstructor());
  return !Inside || inheritsConstructor(Inside->Function) ||
         through(*Inside, nullptr).Leaks ||
         llvm::any_of(cast<CXXConstructorDecl>(Inside->Function).inits(),
                      [&](const CXXCtorInitializer *Member) {
                        return constructionLeaks(Member->getInit());
                      });
}

const Effects &EffectAnalysis::through(const Body &In,
                                       const VarDecl *Variable) {
  // Recursion and cycles of pointers meet this entry while it is unfinished,
  // and so assume the worst.
  auto [Entry, IsNew] = Summaries.try_emplace(
      {&In, Variable}, Effects{.Reads = true, .Writes = true, .Leaks = true});
  if (!IsNew)
    return Entry->second;
  Effects Result;
  Follower Walk(*this, In, Result, Variable);
  if (!Variable)
    for (const CXXThisExpr *This : In.This)
      Walk.follow(This, Role::Pointer);
  for (const DeclRefExpr *Mention : In.mentionsOf(Variable))
    if (Mention->isNonOdrUse() != NOUR_Unevaluated)
      Walk.follow(Mention, Variable->getType()->isReferenceType()
                               ? Role::Object
                               : Role::Holder);
  return Entry->second = std::move(Result);
}

} // namespace regopt
