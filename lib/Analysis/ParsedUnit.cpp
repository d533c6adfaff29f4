#include "Analysis/ParsedUnit.h"

#include "Analysis/Cuda.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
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

  bool VisitVarDecl(VarDecl *V) override {
    if (V->hasGlobalStorage() && V->hasInit())
      Globals.push_back(V);
    return true;
  }

  std::vector<const FunctionDecl *> Found;
  std::vector<const VarDecl *> Globals;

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

ArrayRef<const Stmt *> FunctionModel::nodesIn(TokenIndex First,
                                              TokenIndex Last) const {
  if (SortedNodes.empty()) {
    std::vector<std::pair<TokenIndex, const Stmt *>> All;
    for (const Stmt *S : Code.Nodes)
      if (Tokens.isRecorded(S->getBeginLoc()))
        All.emplace_back(firstOf(*S), S);
    llvm::stable_sort(All, llvm::less_first());
    llvm::append_range(Starts, llvm::make_first_range(All));
    llvm::append_range(SortedNodes, llvm::make_second_range(All));
  }
  return ArrayRef(SortedNodes)
      .take_front(llvm::upper_bound(Starts, std::max(Last + 1, First) - 1) -
                  Starts.begin())
      .drop_front(llvm::lower_bound(Starts, First) - Starts.begin());
}

ParsedUnit::ParsedUnit(ASTContext &Context, const Recording &Tokens,
                       ArrayRef<const FunctionDecl *> Instantiated,
                       const RewriteOptions &Options)
    : Context(Context), Tokens(Tokens), Codegen(Options.Codegen),
      OutputIsKept(Options.OutputIsKept) {
  FunctionFinder Finder(Tokens);
  Finder.TraverseAST(Context);
  Globals = std::move(Finder.Globals);
  for (const FunctionDecl *F : Finder.Found)
    add(F);
  for (const FunctionDecl *F : Instantiated)
    add(F);
}

bool ParsedUnit::isEmittedForOthers(const FunctionDecl &F) const {
  return Codegen.Relocatable && !F.isDependentContext() &&
         !isDiscardableGVALinkage(Context.GetGVALinkageForFunction(&F));
}

// The link keeps one file's copy of an inline function for all files, unless
// each call is inlined by then. Under -dlto not even `__forceinline__` is.
bool ParsedUnit::mayServeOthers(const FunctionDecl &F) const {
  return Codegen.Relocatable && F.isExternallyVisible() &&
         (Codegen.LinkTimeOptimized || !F.hasAttr<AlwaysInlineAttr>());
}

void ParsedUnit::add(const FunctionDecl *F) {
  const Stmt *Braces = F->getBody();
  if (!Braces)
    return;
  if (isKernel(*F))
    Kernels.insert(Definitions.of(F));
  if (F->isDefaulted() || !Tokens.isRecorded(Braces->getBeginLoc())) {
    if (isMarkedForDevice(*F) && isEmittedForOthers(*F))
      Unwritten.insert(Definitions.of(F));
    return;
  }
  const Body *Code = Definitions.of(F);
  if (!Functions.insert(Code))
    return;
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
