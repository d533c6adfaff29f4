#include "Analysis/ParsedUnit.h"

#include "Analysis/Cuda.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"

using namespace clang;

namespace regopt {
namespace {

class FunctionFinder : public DynamicRecursiveASTVisitor {
public:
  explicit FunctionFinder(const Recording &Tokens) : Tokens(Tokens) {
    ShouldVisitTemplateInstantiations = true;
    ShouldWalkTypesOfTypeLocs = false;
  }

  bool TraverseDecl(Decl *D) override {
    bool MayHoldOtherFiles =
        isa_and_nonnull<TranslationUnitDecl, NamespaceDecl, LinkageSpecDecl>(D);
    if (!D || (!MayHoldOtherFiles && !Tokens.isRecorded(D->getLocation())))
      return true;
    return DynamicRecursiveASTVisitor::TraverseDecl(D);
  }
  bool VisitFunctionDecl(FunctionDecl *F) override {
    if (F->doesThisDeclarationHaveABody() && !F->isImplicit())
      Found.push_back(F);
    return true;
  }
  bool VisitLambdaExpr(LambdaExpr *Lambda) override {
    llvm::append_range(Found, callOperators(*Lambda));
    return true;
  }

  std::vector<const FunctionDecl *> Found;

private:
  const Recording &Tokens;
};

} // namespace

bool isMutableGlobal(const ValueDecl &D) {
  const auto *V = dyn_cast<VarDecl>(&D);
  return V && !isAutomatic(*V) &&
         !(V->getType().isConstant(V->getASTContext()) &&
           V->getAnyInitializer());
}

FunctionModel::FunctionModel(const Body &Code, ParsedUnit &Whole)
    : Code(Code), Whole(Whole), Tokens(Whole.Tokens), Context(Whole.Context),
      Names(Code, Tokens, Whole.Mentions), Values(Code, Names, Whole) {}

bool FunctionModel::onHostToo() const { return runsOnHost(Code.Function); }

const Expr *FunctionModel::runtimeIndex(const Local &L) const {
  if (auto Known = Whole.RuntimeIndices.find({&Code, &L});
      Known != Whole.RuntimeIndices.end())
    return Known->second;
  const Expr *Found = nullptr;
  for (auto [In, Index] : L.Total.Subscripts)
    if (!Found && Whole.Functions.contains(In) &&
        Whole.modelOf(*In).Values.isRuntime(Index))
      Found = Index;
  return Whole.RuntimeIndices[{&Code, &L}] = Found;
}

ParsedUnit::ParsedUnit(ASTContext &Context, const Recording &Tokens,
                       ArrayRef<const FunctionDecl *> Instantiated)
    : Context(Context), Tokens(Tokens) {
  FunctionFinder Finder(Tokens);
  Finder.TraverseAST(Context);
  for (const FunctionDecl *F : Finder.Found)
    add(F);
  for (const FunctionDecl *F : Instantiated)
    add(F);
}

void ParsedUnit::add(const FunctionDecl *F) {
  const Stmt *Braces = F->getBody();
  if (!Braces)
    return;
  if (isKernel(*F))
    Kernels.insert(Definitions.of(F));
  if (F->isDefaulted() || !Tokens.isRecorded(Braces->getBeginLoc()))
    return;
  const Body *Code = Definitions.of(F);
  if (!Functions.insert(Code))
    return;
  if (const auto *Method = dyn_cast<CXXMethodDecl>(F))
    for (const CXXMethodDecl *Base : Method->overridden_methods())
      Overriders[Base->getCanonicalDecl()].push_back(F);
  for (const Stmt *S : Code->Nodes) {
    if (const auto *Lambda = dyn_cast<LambdaExpr>(S))
      for (const FunctionDecl *Operator : callOperators(*Lambda))
        add(Operator);
    else if (std::optional<Invocation> Call = Invocation::of(S);
             Call && Call->Callee && !F->isDependentContext())
      Callers[Call->Callee->getCanonicalDecl()].push_back({Code, *Call});
  }
}

const FunctionModel &ParsedUnit::modelOf(const Body &Code) {
  if (auto Known = Models.find(&Code); Known != Models.end())
    return *Known->second;
  auto Owner = std::make_unique<FunctionModel>(Code, *this);
  FunctionModel &Model = *Owner;
  Models[&Code] = std::move(Owner);
  Model.Values.solve();
  return Model;
}

ArrayRef<CallSite> ParsedUnit::callersOf(const FunctionDecl &F) const {
  auto Found = Callers.find(F.getCanonicalDecl());
  if (Found == Callers.end())
    return {};
  return Found->second;
}

/// The functions that a table of function pointers names.
static void addNamedFunctions(const Stmt *S,
                              llvm::SetVector<const FunctionDecl *> &Named) {
  if (!S)
    return;
  if (const auto *Ref = dyn_cast<DeclRefExpr>(S))
    if (const auto *F = dyn_cast<FunctionDecl>(Ref->getDecl()))
      Named.insert(F->getCanonicalDecl());
  for (const Stmt *Child : S->children())
    addNamedFunctions(Child, Named);
}

llvm::SetVector<const Body *> ParsedUnit::reachedFrom(const Body &From) {
  llvm::SetVector<const FunctionDecl *> Named;
  auto Visit = [&](const Body &Code) {
    Named.insert_range(Code.Callees);
    for (const auto &[D, Uses] : Code.Mentions)
      if (const auto *V = dyn_cast<VarDecl>(D);
          V && V->hasGlobalStorage() &&
          !V->getType()->getBaseElementTypeUnsafe()->isArithmeticType())
        addNamedFunctions(V->getAnyInitializer(), Named);
  };
  Visit(From);
  llvm::SetVector<const Body *> Reached;
  for (unsigned Next = 0; Next < Named.size(); ++Next) {
    const FunctionDecl *F = Named[Next];
    for (const FunctionDecl *Overrider : Overriders.lookup(F))
      Named.insert(Overrider->getCanonicalDecl());
    const Body *Code = isKernel(*F) ? nullptr : Definitions.of(F);
    if (Code && Reached.insert(Code))
      Visit(*Code);
  }
  return Reached;
}

bool ParsedUnit::mayRecurse(const Body &Code) {
  llvm::SetVector<const Body *> Reached = reachedFrom(Code);
  if (!Reached.insert(&Code))
    return true;
  auto CallsIndirectly = [](const Body *In) {
    return llvm::any_of(In->Nodes, [](const Stmt *S) {
      const auto *Call = dyn_cast<CallExpr>(S);
      return Call && !Call->getDirectCallee() && !Call->isTypeDependent();
    });
  };
  if (llvm::none_of(Reached, CallsIndirectly))
    return false;
  for (const Body *In : Functions)
    for (const Stmt *S : In->Nodes) {
      const auto *Name = dyn_cast<DeclRefExpr>(S);
      const auto *F = Name ? dyn_cast<FunctionDecl>(Name->getDecl()) : nullptr;
      const Body *Named = F && !isKernel(*F) ? Definitions.of(F) : nullptr;
      const auto *Call = dyn_cast_or_null<CallExpr>(In->writtenParent(S));
      if (Named && !(Call && Call->getDirectCallee() == F) &&
          (Named == &Code || reachedFrom(*Named).contains(&Code)))
        return true;
    }
  return false;
}

bool ParsedUnit::readsState(const FunctionDecl *F) {
  if (!F)
    return true;
  if (F->isTrivial() || F->isConstexpr())
    return false;
  auto [Known, IsNew] = ReadsState.try_emplace(F, false);
  if (!IsNew)
    return Known->second;
  const Body *Code = Definitions.of(F);
  bool Result =
      !Code ? F->param_empty()
            : llvm::any_of(Code->Nodes, llvm::IsaPred<AsmStmt>) ||
                  llvm::any_of(Code->Mentions,
                               [](const auto &Entry) {
                                 return isMutableGlobal(*Entry.first);
                               }) ||
                  llvm::any_of(Code->Callees, [&](const FunctionDecl *Callee) {
                    return readsState(Callee);
                  });
  return ReadsState[F] = Result;
}

} // namespace regopt
