#include "Analysis/Body.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace regopt {

Body::Body(const FunctionDecl &F) : Function(F), Damaged(F.isInvalidDecl()) {
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&F))
    for (const CXXCtorInitializer *Init : Constructor->inits())
      walk(Init->getInit(), nullptr);
  if (const auto *Destructor = dyn_cast<CXXDestructorDecl>(&F)) {
    for (const FieldDecl *Field : Destructor->getParent()->fields())
      addImplicit(destructorOf(Field->getType()));
    for (const CXXBaseSpecifier &Base : Destructor->getParent()->bases())
      addImplicit(destructorOf(Base.getType()));
  }
  walk(F.getBody(), nullptr);
}

void Body::walk(const Stmt *S, const Stmt *Parent) {
  if (!S || !Parents.try_emplace(S, Parent).second)
    return;
  Nodes.push_back(S);
  note(*S);
  if (const auto *Lambda = dyn_cast<LambdaExpr>(S)) {
    for (const Expr *Capture : Lambda->capture_inits())
      walk(Capture, S);
    return;
  }
  for (const Stmt *Child : S->children())
    walk(Child, S);
  walk(hiddenOperand(*S), S);
  if (const auto *Declarations = dyn_cast<DeclStmt>(S))
    for (const Decl *D : Declarations->decls())
      if (const auto *Parts = dyn_cast<DecompositionDecl>(D);
          Parts && !Function.isDependentContext())
        for (const BindingDecl *Binding : Parts->flat_bindings())
          if (const VarDecl *Holder = Binding->getHoldingVar())
            walk(Holder->getInit(), S);
}

void Body::note(const Stmt &S) {
  if (const auto *E = dyn_cast<Expr>(&S))
    Damaged |= E->containsErrors();
  if (const auto *Ref = dyn_cast<DeclRefExpr>(&S)) {
    Damaged |= Ref->getDecl()->isInvalidDecl();
    if (isa<VarDecl, BindingDecl>(Ref->getDecl()))
      Mentions[Ref->getDecl()].push_back(Ref);
    addCallee(dyn_cast<FunctionDecl>(Ref->getDecl()));
  } else if (const auto *Member = dyn_cast<MemberExpr>(&S)) {
    addCallee(dyn_cast<FunctionDecl>(Member->getMemberDecl()));
  } else if (const auto *Construct = dyn_cast<CXXConstructExpr>(&S)) {
    addCallee(Construct->getConstructor());
  } else if (const auto *Inherited = dyn_cast<CXXInheritedCtorInitExpr>(&S)) {
    addImplicit(Inherited->getConstructor());
  } else if (const auto *Temporary = dyn_cast<CXXBindTemporaryExpr>(&S)) {
    addImplicit(Temporary->getTemporary()->getDestructor());
  } else if (const auto *New = dyn_cast<CXXNewExpr>(&S)) {
    addImplicit(New->getOperatorNew());
  } else if (const auto *Delete = dyn_cast<CXXDeleteExpr>(&S)) {
    addImplicit(destructorOf(Delete->getDestroyedType()));
    addImplicit(Delete->getOperatorDelete());
  } else if (const auto *Self = dyn_cast<CXXThisExpr>(&S)) {
    This.push_back(Self);
  } else if (const auto *Asm = dyn_cast<GCCAsmStmt>(&S)) {
    Pieces.push_back(Asm);
  } else if (const auto *Declarations = dyn_cast<DeclStmt>(&S)) {
    for (const Decl *D : Declarations->decls()) {
      Damaged |= D->isInvalidDecl();
      if (const auto *V = dyn_cast<VarDecl>(D))
        addImplicit(destructorOf(V->getType()));
      if (const auto *Cleanup = D->getAttr<CleanupAttr>())
        addImplicit(Cleanup->getFunctionDecl());
    }
  }
}

void Body::addCallee(const FunctionDecl *F) {
  if (F)
    Callees.insert(F->getCanonicalDecl());
}

void Body::addImplicit(const FunctionDecl *F) {
  addCallee(F);
  if (F)
    Implicit.insert(F->getCanonicalDecl());
}

const Stmt *Body::writtenParent(const Stmt *S) const {
  do
    S = parent(S);
  while (isa_and_nonnull<ParenExpr, ImplicitCastExpr>(S));
  return S;
}

const Expr *Body::fullExpression(const Expr *E) const {
  while (const auto *Outer = dyn_cast_or_null<Expr>(parent(E)))
    E = Outer;
  return E;
}

const Stmt *Body::takerOf(const DeclRefExpr &Name) const {
  const Stmt *Outer = parent(&Name);
  // Whatever the compiler puts around the name has the name's own extent.
  while (
      isa_and_nonnull<Expr>(Outer) &&
      (Outer->getSourceRange() == Name.getSourceRange() ||
       isa<FullExpr, InitListExpr>(Outer) ||
       (isa<CXXConstructExpr>(Outer) && !isa<CXXTemporaryObjectExpr>(Outer))))
    Outer = parent(Outer);
  return isa_and_nonnull<ReturnStmt, DeclStmt>(Outer) ? Outer : nullptr;
}

bool Body::deducesDeclaredType(const DeclRefExpr &Name) const {
  auto IsDecltypeAuto = [](QualType T) {
    const AutoType *Deduced = T->getContainedAutoType();
    return Deduced && Deduced->isDecltypeAuto();
  };
  const Stmt *Taker = takerOf(Name);
  if (isa_and_nonnull<ReturnStmt>(Taker))
    return IsDecltypeAuto(Function.getDeclaredReturnType());
  return Taker && llvm::any_of(cast<DeclStmt>(Taker)->decls(), [&](Decl *D) {
           const auto *V = dyn_cast<VarDecl>(D);
           return V && IsDecltypeAuto(V->getType());
         });
}

bool Body::contains(const Stmt *Outer, const Stmt *Inner) const {
  while (Inner && Inner != Outer)
    Inner = parent(Inner);
  return Inner;
}

ArrayRef<const DeclRefExpr *> Body::mentionsOf(const ValueDecl *V) const {
  const auto *Found = Mentions.find(V);
  if (Found == Mentions.end())
    return {};
  return Found->second;
}

const Body *Bodies::of(const FunctionDecl *F) {
  const FunctionDecl *Definition = nullptr;
  if (!F || !F->getBody(Definition))
    return nullptr;
  return &Known.try_emplace(Definition, *Definition).first->second;
}

std::optional<Invocation> Invocation::of(const Stmt *S) {
  if (const auto *Construct = dyn_cast_or_null<CXXConstructExpr>(S))
    return Invocation{Construct->getConstructor(),
                      nullptr,
                      {Construct->getArgs(), Construct->getNumArgs()}};
  const auto *Call = dyn_cast_or_null<CallExpr>(S);
  if (!Call)
    return std::nullopt;
  Invocation Result{
      Call->getDirectCallee(), nullptr, {Call->getArgs(), Call->getNumArgs()}};
  if (const auto *Member = dyn_cast<CXXMemberCallExpr>(Call)) {
    Result.Object = Member->getImplicitObjectArgument();
  } else if (isa<CXXOperatorCallExpr>(Call) &&
             isa_and_nonnull<CXXMethodDecl>(Result.Callee)) {
    Result.Object = Result.Arguments.front();
    Result.Arguments = Result.Arguments.drop_front();
  }
  return Result;
}

const ValueDecl *namedVariable(const Expr *E) {
  const auto *Ref =
      E ? dyn_cast<DeclRefExpr>(E->IgnoreParenImpCasts()) : nullptr;
  return Ref && isa<VarDecl, BindingDecl>(Ref->getDecl()) ? Ref->getDecl()
                                                          : nullptr;
}

const Expr *hiddenOperand(const Stmt &S) {
  if (const auto *Opaque = dyn_cast<OpaqueValueExpr>(&S))
    return Opaque->getSourceExpr();
  if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(&S))
    return Default->getExpr();
  if (const auto *Argument = dyn_cast<CXXDefaultArgExpr>(&S))
    return Argument->getExpr();
  if (const auto *List = dyn_cast<CXXParenListInitExpr>(&S))
    return List->getArrayFiller();
  const auto *List = dyn_cast<InitListExpr>(&S);
  return List ? List->getArrayFiller() : nullptr;
}

const CXXDestructorDecl *destructorOf(QualType T) {
  const CXXRecordDecl *Record =
      T.isNull() ? nullptr
                 : T->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return Record && Record->hasDefinition() && !Record->hasTrivialDestructor()
             ? Record->getDestructor()
             : nullptr;
}

bool isLoop(const Stmt &S) {
  return isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(S);
}

SmallVector<const FunctionDecl *, 1> callOperators(const LambdaExpr &Lambda) {
  SmallVector<const FunctionDecl *, 1> All = {Lambda.getCallOperator()};
  if (const FunctionTemplateDecl *Generic = Lambda.getDependentCallOperator())
    llvm::append_range(All, Generic->specializations());
  return All;
}

SmallVector<const VarDecl *, 2> spellingsOf(const VarDecl &V) {
  const auto *Parameter = dyn_cast<ParmVarDecl>(&V);
  const FunctionDecl *Pattern = Parameter
                                    ? cast<FunctionDecl>(V.getDeclContext())
                                          ->getTemplateInstantiationPattern()
                                    : nullptr;
  if (!Pattern)
    return {&V};
  SmallVector<const VarDecl *, 2> All;
  for (const auto *Each : Pattern->redecls())
    for (const ParmVarDecl *Written : Each->parameters())
      if (Written->isParameterPack() || Written->getFunctionScopeIndex() ==
                                            Parameter->getFunctionScopeIndex())
        All.push_back(Written);
  return All;
}

} // namespace regopt
