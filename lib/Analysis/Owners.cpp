#include "Analysis/Owners.h"

#include "Analysis/Callees.h"
#include "Analysis/Cuda.h"
#include "Analysis/ParsedUnit.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace regopt {

bool isOwnThis(const Body &In, const CXXThisExpr &This) {
  const Stmt *S = &This;
  while (S && !isa<CXXDefaultInitExpr>(S))
    S = In.parent(S);
  return !S;
}

QualType objectTypeOf(const Body &Code) {
  for (const CXXThisExpr *This : Code.This)
    if (isOwnThis(Code, *This))
      return This->getType()->getPointeeType();
  return {};
}

const LambdaCapture *captureOf(const FunctionDecl &F, const VarDecl *Name) {
  if (isLambdaCallOperator(&F))
    for (const LambdaCapture &C :
         cast<CXXMethodDecl>(F).getParent()->captures())
      if (Name ? C.capturesVariable() && C.getCapturedVar() == Name
               : C.capturesThis())
        return &C;
  return nullptr;
}

bool capturesThis(const FunctionDecl &F) {
  const LambdaCapture *Capture = captureOf(F, nullptr);
  return Capture && Capture->getCaptureKind() == LCK_This;
}

static bool holdsAddress(const VarDecl *V) {
  return V->getType()->isPointerOrReferenceType();
}

/// Of an object with storage of its own, to which Does is all that happens.
static Ownership owned(const Effects &Does, bool IsConst = false) {
  const bool Escapes = Does.Leaks || Does.Returned;
  const bool IsFixed = IsConst || (!Escapes && !Does.Writes);
  const bool IsExclusive = !IsConst && !Escapes && !Does.Captured;
  return {IsFixed, IsExclusive, IsFixed || IsExclusive, Does.CapturedAsThis};
}

static Ownership withSecondWay(Ownership Found) {
  Found.IsExclusive = false;
  Found.IsSteady = Found.IsFixed;
  return Found;
}

Owners::Owners(ParsedUnit &Whole)
    : Mentions(Whole.Definitions, /*FollowsCaptures=*/true), Whole(Whole) {
  MayMissCalls = llvm::any_of(Whole.Tokens.Errors, [&](const ParseError &E) {
    return Whole.Tokens.isRecorded(E.Where);
  });
  for (const Body *Code : Whole.calls().functions()) {
    if (Code->Function.isDependentContext())
      continue;
    MayMissCalls |= Code->Damaged;
    for (const Stmt *S : Code->Nodes)
      if (std::optional<Invocation> Call = Invocation::of(S))
        if (const Body *Callee = Whole.Definitions.of(Call->Callee))
          Sites[Callee].emplace_back(Code, *Call);
  }
}

const Effects &Owners::effectsOn(const Body &In, const VarDecl *Name) {
  auto [Entry, IsNew] = Totals.try_emplace({&In, Name});
  Effects &Total = Entry->second;
  if (IsNew && !Name)
    for (const CXXThisExpr *This : In.This)
      Total.add(Mentions.ofTarget(In, *This));
  else if (IsNew)
    for (const DeclRefExpr *Mention : In.mentionsOf(Name))
      Total.add(holdsAddress(Name) ? Mentions.ofTarget(In, *Mention)
                                   : Mentions.of(In, *Mention));
  return Total;
}

/// Object is a glvalue, or a pointer.
std::optional<Owners::Source> Owners::sourceOf(const Body &In,
                                               const Expr *Object) {
  if (!Object)
    return std::nullopt;
  Object = Object->IgnoreParens();
  if (const auto *This = dyn_cast<CXXThisExpr>(Object))
    return isOwnThis(In, *This) ? std::optional(Source{}) : std::nullopt;
  if (const auto *Temporary = dyn_cast<MaterializeTemporaryExpr>(Object))
    return Source{.Temporary = Temporary};
  if (const auto *Full = dyn_cast<FullExpr>(Object))
    return sourceOf(In, Full->getSubExpr());
  if (const auto *Mention = dyn_cast<DeclRefExpr>(Object)) {
    const auto *V = dyn_cast<VarDecl>(Mention->getDecl());
    if (!V || !isAutomatic(*V))
      return std::nullopt;
    if (!holdsAddress(V) || isa<ParmVarDecl>(V) || captureOf(In.Function, V))
      return Source{V};
    // A reference may be its own initialiser.
    const Expr *Init = V->getInit();
    return Init && !In.contains(Init, Mention) ? sourceOf(In, Init)
                                               : std::nullopt;
  }
  if (const auto *Cast = dyn_cast<CastExpr>(Object)) {
    const Expr *From = Cast->getSubExpr();
    if (Cast->getCastKind() == CK_LValueToRValue) {
      // The only pointer that is followed is a variable that keeps its value.
      const auto *Pointer = dyn_cast_or_null<VarDecl>(namedVariable(From));
      const bool IsSettled =
          Pointer && Pointer->getType()->isPointerType() &&
          !captureOf(In.Function, Pointer) &&
          llvm::none_of(In.mentionsOf(Pointer), [&](const DeclRefExpr *Use) {
            return Mentions.of(In, *Use).Writes;
          });
      return IsSettled ? sourceOf(In, From) : std::nullopt;
    }
    return llvm::is_contained({CK_NoOp, CK_ArrayToPointerDecay,
                               CK_DerivedToBase, CK_UncheckedDerivedToBase,
                               CK_BaseToDerived},
                              Cast->getCastKind())
               ? sourceOf(In, From)
               : std::nullopt;
  }
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Object))
    return constantValue(Element->getIdx(), Whole.Context)
               ? sourceOf(In, Element->getBase())
               : std::nullopt;
  if (const auto *Unary = dyn_cast<UnaryOperator>(Object))
    return llvm::is_contained({UO_Deref, UO_AddrOf}, Unary->getOpcode())
               ? sourceOf(In, Unary->getSubExpr())
               : std::nullopt;
  if (const auto *Call = dyn_cast<CallExpr>(Object))
    return sourceOfResult(In, *Call);
  const auto *Member = dyn_cast<MemberExpr>(Object);
  if (!Member || !isa<FieldDecl>(Member->getMemberDecl()) ||
      Member->getMemberDecl()->getType()->isReferenceType())
    return std::nullopt;
  return sourceOf(In, Member->getBase());
}

/// Sees through a function whose one `return` gives a part of an argument.
std::optional<Owners::Source> Owners::sourceOfResult(const Body &In,
                                                     const CallExpr &Result) {
  const Invocation Call = *Invocation::of(&Result);
  if (Call.Callee && isReferenceCast(*Call.Callee))
    return sourceOf(In, Call.Arguments.front());
  const Body *Inside = Whole.Definitions.of(Call.Callee);
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Call.Callee);
  if (!Inside || isLambdaCallOperator(Call.Callee) ||
      (Method &&
       (Method->isVirtual() || Method->isExplicitObjectMemberFunction())) ||
      llvm::count_if(Inside->Nodes, llvm::IsaPred<ReturnStmt>) != 1 ||
      !Entered.insert(Inside).second)
    return std::nullopt;
  const Stmt *Return = *llvm::find_if(Inside->Nodes, llvm::IsaPred<ReturnStmt>);
  const std::optional<Source> Found =
      sourceOf(*Inside, cast<ReturnStmt>(Return)->getRetValue());
  Entered.erase(Inside);
  if (!Found || Found->Temporary)
    return std::nullopt;
  if (!Found->Name)
    return sourceOf(In, Call.Object);
  for (auto [Parameter, Argument] :
       llvm::zip(Inside->Function.parameters(), Call.Arguments))
    if (Parameter == Found->Name && holdsAddress(Parameter))
      return sourceOf(In, Argument);
  return std::nullopt;
}

Ownership Owners::ofName(const Body &In, const VarDecl *Name) {
  // A recursion meets the entry while it promises nothing.
  auto [Entry, IsNew] = Known.try_emplace({&In, Name});
  if (!IsNew)
    return Entry->second;
  const Ownership Found = trace(In, Name);
  // Its caller may pass a part of the object that it has captured.
  const bool MayMeetCapture =
      capturesThis(In.Function) &&
      llvm::any_of(In.Function.parameters(), holdsAddress);
  return Entry->second = MayMeetCapture ? withSecondWay(Found) : Found;
}

Ownership Owners::trace(const Body &In, const VarDecl *Name) {
  if (captureOf(In.Function, Name))
    return traceCapture(In, Name);
  if (!Name)
    return isLambdaCallOperator(&In.Function) ? Ownership{}
                                              : traceCallers(In, nullptr);
  if (Name->getDeclContext() != &In.Function)
    return {};
  if (holdsAddress(Name))
    return isa<ParmVarDecl>(Name) ? traceCallers(In, Name) : Ownership{};
  Effects Does = effectsOn(In, Name);
  Does.Leaks |= Mentions.constructionLeaks(*Name);
  const QualType T = Name->getType();
  const CXXRecordDecl *Class =
      T->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return owned(Does,
               isGridConstant(*Name) || (T.isConstant(Whole.Context) && Class &&
                                         !Class->hasMutableFields()));
}

Ownership Owners::traceCapture(const Body &In, const VarDecl *Name) {
  const FunctionDecl &Lambda = In.Function;
  // A copy is a part of the closure.
  if (llvm::is_contained({LCK_ByCopy, LCK_StarThis},
                         captureOf(Lambda, Name)->getCaptureKind()))
    return traceCallers(In, nullptr);
  // An extended lambda may be made on the host, from any object.
  const Body *Outer = Whole.Definitions.of(enclosingFunction(Lambda));
  auto MarksDevice = [](const Attr *A) {
    return isa<AnnotateAttr, CUDADeviceAttr>(A) && !A->isImplicit();
  };
  if (!Outer || !Whole.calls().functions().contains(Outer) ||
      (runsOnHost(Outer->Function) &&
       llvm::any_of(Lambda.attrs(), MarksDevice)))
    return {};
  return ofName(*Outer, Name);
}

/// With no Parameter, it traces the object that In is called on.
Ownership Owners::traceCallers(const Body &In, const VarDecl *Parameter) {
  const FunctionDecl &F = In.Function;
  const auto *Method = dyn_cast<CXXMethodDecl>(&F);
  if (MayMissCalls || isKernel(F) ||
      isa<CXXConstructorDecl, CXXDestructorDecl>(F) ||
      F.hasCXXExplicitFunctionObjectParameter() ||
      (Method && Method->isVirtual()) || Whole.calls().hasUnseenCallers(In) ||
      Whole.calls().isBehindPointer(In))
    return {};
  for (const Body *Caller : Whole.calls().callersOf(In))
    if (Whole.calls().implicitCalleesOf(*Caller).contains(&In))
      return {};

  const size_t Index =
      Parameter ? llvm::find(F.parameters(), Parameter) - F.param_begin() + 1
                : 0;
  Ownership All{.IsFixed = true, .IsExclusive = true, .IsSteady = true};
  for (const auto &[Caller, Call] : Sites.lookup(&In)) {
    SmallVector<const Expr *> Operands = {Call.Object};
    llvm::append_range(Operands, Call.Arguments);
    const std::optional<Source> From = Index < Operands.size()
                                           ? sourceOf(*Caller, Operands[Index])
                                           : std::nullopt;
    if (!From)
      return {};
    Ownership One = From->Temporary
                        ? owned(Mentions.of(*Caller, *From->Temporary))
                        : ofName(*Caller, From->Name);
    Operands.erase(Operands.begin() + Index);
    auto IsSecondWay = [&, Caller = Caller](const Expr *Other) {
      return Other &&
             (Other->isGLValue() || Other->getType()->isPointerType()) &&
             !isa<MaterializeTemporaryExpr>(Other) &&
             (From->Temporary ? From->Temporary->getExtendingDecl() != nullptr
                              : mayPass(*Caller, Other, From->Name));
    };
    if (llvm::any_of(Operands, IsSecondWay))
      One = withSecondWay(One);
    All.IsFixed &= One.IsFixed;
    All.IsExclusive &= One.IsExclusive;
    All.IsSteady &= One.IsSteady;
    All.IsCaptured |= One.IsCaptured;
  }
  return All;
}

/// Whether an argument may be the address of what Name stands for.
bool Owners::mayPass(const Body &In, const Stmt *Argument,
                     const VarDecl *Name) {
  if (!Argument)
    return false;
  if (const auto *This = dyn_cast<CXXThisExpr>(Argument))
    return !Name && Mentions.ofTarget(In, *This).Passed;
  if (const auto *Mention = dyn_cast<DeclRefExpr>(Argument)) {
    const auto *V = dyn_cast<VarDecl>(Mention->getDecl());
    return V && (V == Name || effectsOn(In, Name).Aliases.contains(V)) &&
           (holdsAddress(V) ? Mentions.ofTarget(In, *Mention)
                            : Mentions.of(In, *Mention))
               .Passed;
  }
  return llvm::any_of(Argument->children(), [&](const Stmt *Child) {
    return mayPass(In, Child, Name);
  });
}

} // namespace regopt
