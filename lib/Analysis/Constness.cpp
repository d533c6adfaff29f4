#include "Analysis/Constness.h"

#include "Analysis/Blocks.h"
#include "Analysis/Cuda.h"
#include "Analysis/Numbers.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace regopt {

constexpr TokenIndex Never = ~0u;
/// Past this, unrolling costs more than it saves.
constexpr unsigned MaxUnrolledTrips = 256;

std::optional<int64_t> constantValue(const Expr *E, const ASTContext &Context) {
  Expr::EvalResult Result;
  if (!E || E->isValueDependent() || !E->EvaluateAsInt(Result, Context))
    return std::nullopt;
  return Result.Val.getInt().tryExtValue();
}

/// What a `for` loop's first clause sets Counter to.
static const Expr *startOf(const ForStmt &Loop, const ValueDecl *Counter) {
  if (const auto *Declarations = dyn_cast_or_null<DeclStmt>(Loop.getInit()))
    return llvm::is_contained(Declarations->decls(), Counter)
               ? cast<VarDecl>(Counter)->getInit()
               : nullptr;
  const auto *Set = dyn_cast_or_null<BinaryOperator>(Loop.getInit());
  return Set && Set->getOpcode() == BO_Assign &&
                 namedVariable(Set->getLHS()) == Counter
             ? Set->getRHS()
             : nullptr;
}

std::optional<unsigned> tripCount(const Stmt &Loop, const ASTContext &Context) {
  if (const auto *Each = dyn_cast<CXXForRangeStmt>(&Loop))
    if (const auto *Array =
            Context.getAsConstantArrayType(Each->getRangeInit()->getType()))
      return Array->getZExtSize();
  const auto *For = dyn_cast<ForStmt>(&Loop);
  const auto *Test =
      For ? dyn_cast_or_null<BinaryOperator>(For->getCond()) : nullptr;
  const ValueDecl *Counter = Test ? namedVariable(Test->getLHS()) : nullptr;
  if (!Counter || !Test->isComparisonOp())
    return std::nullopt;
  std::optional<int64_t> Step;
  if (const auto *Unit = dyn_cast_or_null<UnaryOperator>(For->getInc());
      Unit && Unit->isIncrementDecrementOp())
    Step = 1;
  else if (const auto *By = dyn_cast_or_null<BinaryOperator>(For->getInc());
           By &&
           llvm::is_contained({BO_AddAssign, BO_SubAssign}, By->getOpcode()))
    Step = constantValue(By->getRHS(), Context);
  std::optional<int64_t> Start = constantValue(startOf(*For, Counter), Context),
                         Bound = constantValue(Test->getRHS(), Context);
  if (!Start || !Bound || !Step || !*Step)
    return std::nullopt;
  uint64_t Distance = llvm::AbsoluteDifference(*Bound, *Start) +
                      llvm::is_contained({BO_LE, BO_GE}, Test->getOpcode());
  return std::min<uint64_t>(llvm::divideCeil(Distance, std::abs(*Step)), ~0u);
}

const Expr *conditionOf(const Stmt &S) {
  if (const auto *For = dyn_cast<ForStmt>(&S))
    return For->getCond();
  if (const auto *While = dyn_cast<WhileStmt>(&S))
    return While->getCond();
  if (const auto *Do = dyn_cast<DoStmt>(&S))
    return Do->getCond();
  if (const auto *If = dyn_cast<IfStmt>(&S))
    return If->getCond();
  if (const auto *Switch = dyn_cast<SwitchStmt>(&S))
    return Switch->getCond();
  if (const auto *Choice = dyn_cast<ConditionalOperator>(&S))
    return Choice->getCond();
  return nullptr;
}

Constness::Constness(const Body &Code, const Locals &Names, ParsedUnit &Whole)
    : Code(Code), Names(Names), Whole(Whole), Definitions(Names.All.size()),
      Recounts(Names.All.size()), RuntimeFrom(Names.All.size(), Never),
      ToLocal(Names.All.size()) {
  for (const Stmt *S : Code.Nodes)
    if (const RecordedDirective *D = Whole.Tokens.directiveOf(*S);
        D && D->Parsed.Kind == DirectiveKind::Unroll)
      // Where its condition is false, the number is parsed as 0.
      if (const int64_t Copies =
              constantValue(D->Parsed.Numbers.empty() ? nullptr
                                                      : operandsOf(*S).front(),
                            Whole.Context)
                  .value_or(INT_MAX))
        Unrolled[statementAfter(*S, Code, Whole.Tokens)] = Copies;
}

void Constness::solve() {
  std::vector<const Definition *> InOrder;
  for (const Local &L : Names.All) {
    if (!L.isVariable() || L.isLanguageConstant())
      continue;
    if (L.Id < Code.Function.getNumParams())
      seedParameter(L, L.Id);
    else if (L.Captured || (L.variable() && !isAutomatic(*L.variable())))
      RuntimeFrom[L.Id] = 0;
    ToLocal[L.Id] = ToLocal[L.Id] || L.Captured;
    addDefinitions(L);
    llvm::append_range(InOrder, llvm::make_pointer_range(Definitions[L.Id]));
  }
  llvm::stable_sort(InOrder,
                    [](auto *A, auto *B) { return A->From < B->From; });
  for (bool Changed = true; std::exchange(Changed, false);) {
    Steady.clear();
    for (const Definition *D : InOrder) {
      unsigned Id = D->Of->Id;
      if (D->From < RuntimeFrom[Id] &&
          (!D->By || isRuntime(D->By) || runsConditionally(*D))) {
        RuntimeFrom[Id] = D->From;
        Changed = true;
      }
      if (!ToLocal[Id] && !D->Of->type()->isArithmeticType() &&
          mayPointToLocal(D->By))
        ToLocal[Id] = Changed = true;
    }
  }
}

/// One caller that passes a constant is enough to leave a parameter alone.
void Constness::seedParameter(const Local &L, unsigned Index) {
  bool Runtime = true;
  if (!isKernel(Code.Function)) {
    ArrayRef<CallSite> Sites = Whole.callersOf(Code.Function);
    ToLocal[L.Id] = Sites.empty();
    for (const CallSite &Site : Sites) {
      if (Index >= Site.Call.Arguments.size())
        continue;
      const Constness &Caller = Whole.modelOf(*Site.In).Values;
      const Expr *Argument = Site.Call.Arguments[Index];
      Runtime &= Site.In == &Code || Caller.isRuntime(Argument);
      ToLocal[L.Id] = ToLocal[L.Id] || Caller.mayPointToLocal(Argument);
    }
  }
  if (Runtime)
    RuntimeFrom[L.Id] = 0;
}

void Constness::addDefinitions(const Local &L) {
  const VarDecl *V = L.variable();
  if (const auto *Binding = dyn_cast<BindingDecl>(L.Decl))
    V = dyn_cast_or_null<VarDecl>(Binding->getDecomposedDecl());
  if (V && L.Statement && V->getInit())
    Definitions[L.Id].push_back({&L, V->getInit(), L.Declared});
  for (const Use &U : L.Uses) {
    if (!U.Does.Writes)
      continue;
    bool Visible = U.Mention && !U.Does.Leaks && U.Does.Aliases.empty();
    const Stmt *By = U.Mention ? Code.fullExpression(U.Mention) : nullptr;
    const Stmt *Owner = Code.parent(By);
    if (isa_and_nonnull<AsmStmt>(Owner))
      Visible = false;
    Definitions[L.Id].push_back({&L, Visible ? By : nullptr,
                                 reachOf(U.Mention, L, U.At), U.Does.Captured});

    const auto *For = dyn_cast_or_null<ForStmt>(Owner);
    if (!For || For->getInit() != By || !For->getInc() ||
        !startOf(*For, cast<ValueDecl>(L.Decl)))
      continue;
    TokenIndex Last = Whole.Tokens.indexOf(For->getEndLoc());
    if (llvm::none_of(L.usesIn(Whole.Tokens.indexOf(For->getRParenLoc()), Last),
                      [](const Use &Inner) { return Inner.Does.Writes; }))
      Recounts[L.Id].push_back({U.At, Last, For});
  }
}

TokenIndex Constness::reachOf(const Stmt *S, const Local &L,
                              TokenIndex At) const {
  for (; S; S = Code.parent(S))
    if (isLoop(*S))
      if (TokenIndex Start = Whole.Tokens.indexOf(S->getBeginLoc());
          Start > L.Declared)
        At = Start;
  return At;
}

bool Constness::runsConditionally(const Definition &D) const {
  // An initialiser runs whenever its variable exists.
  if (D.From == D.Of->Declared)
    return false;
  for (const Stmt *S = Code.parent(D.By); S; S = Code.parent(S)) {
    if (isLoop(*S) ? !canUnroll(*S) : isRuntime(conditionOf(*S))) {
      const auto *Owner = Code.parent(D.Of->Statement);
      if (Owner == S || Whole.Tokens.indexOf(S->getBeginLoc()) > D.Of->Declared)
        return true;
    }
  }
  return false;
}

bool Constness::canUnroll(const Stmt &Loop) const {
  // A loop's test names its counter, which asks about the loop.
  auto [Known, IsNew] = Steady.try_emplace(&Loop, true);
  if (!IsNew)
    return Known->second;
  const ASTContext &Context = Code.Function.getASTContext();
  std::optional<unsigned> Trips = tripCount(Loop, Context);
  const Expr *Test = conditionOf(Loop);
  bool Result = Trips.value_or(0) <= MaxUnrolledTrips;
  if (isa<CXXForRangeStmt>(Loop))
    Result &= Trips.has_value();
  else if (std::optional<int64_t> Always = constantValue(Test, Context))
    Result &= !*Always;
  else
    Result &= Test && !isRuntime(Test);
  if (const int64_t Copies = Unrolled.lookup(&Loop))
    Result &= Copies >= Trips.value_or(MaxUnrolledTrips);
  else if (const auto *Hints =
               dyn_cast_or_null<AttributedStmt>(Code.parent(&Loop)))
    for (const Attr *A : Hints->getAttrs())
      if (const auto *Hint = dyn_cast<LoopHintAttr>(A))
        Result &= Hint->getState() != LoopHintAttr::Disable &&
                  constantValue(Hint->getValue(), Context).value_or(INT_MAX) >=
                      Trips.value_or(MaxUnrolledTrips);
  return Steady[&Loop] = Result;
}

bool Constness::isRuntime(const Local &L, TokenIndex At) const {
  if (RuntimeFrom[L.Id] > At)
    return false;
  auto Loop = llvm::partition_point(
      Recounts[L.Id], [&](const Recount &R) { return R.Last < At; });
  if (Loop == Recounts[L.Id].end() || Loop->First > At)
    return true;
  const Expr *Start = startOf(*Loop->Loop, cast<ValueDecl>(L.Decl));
  if (Steady.try_emplace(Start, false).second) {
    bool Constant = !isRuntime(Start);
    Steady[Start] = Constant;
  }
  return !Steady.lookup(Start) || !canUnroll(*Loop->Loop);
}

bool Constness::isRuntime(const Stmt *S) const {
  if (!S || isa<UnaryExprOrTypeTraitExpr, ConstantExpr>(S))
    return false;
  if (isa<CXXThisExpr, AsmStmt>(S))
    return true;
  // A static member, such as a fragment's `num_elements`, is not its object's.
  if (const auto *Member = dyn_cast<MemberExpr>(S);
      Member && isa<VarDecl, EnumConstantDecl>(Member->getMemberDecl()))
    return isMutableGlobal(*Member->getMemberDecl());
  if (const auto *Mention = dyn_cast<DeclRefExpr>(S)) {
    if (const Local *L = Names.find(Mention->getDecl()))
      return isRuntime(*L, Whole.Tokens.indexOf(Mention->getLocation()));
    return isMutableGlobal(*Mention->getDecl());
  }
  if (std::optional<Invocation> Call = Invocation::of(S);
      Call && Whole.readsState(Call->Callee))
    return true;
  return llvm::any_of(S->children(),
                      [&](const Stmt *Child) { return isRuntime(Child); });
}

bool Constness::isComputed(const Local &L) const {
  return !RuntimeFrom[L.Id] ||
         llvm::any_of(Definitions[L.Id], [&](const Definition &D) {
           return !D.ByLambda &&
                  (!D.By || isRuntime(D.By) || runsConditionally(D));
         });
}

bool Constness::mayPointToLocal(const Stmt *S) const {
  const auto *E = dyn_cast_or_null<Expr>(S);
  if (!E || E->getType().isNull() ||
      (E->isPRValue() && E->getType()->isArithmeticType()))
    return false;
  if (isa<CXXThisExpr>(E))
    return true;
  if (const auto *Read = dyn_cast<ImplicitCastExpr>(E);
      Read && Read->getCastKind() == CK_LValueToRValue) {
    // Reading a pointer out of a variable is not taking the variable's address.
    const Expr *Place = Read->getSubExpr()->IgnoreParens();
    while (const auto *Member = dyn_cast<MemberExpr>(Place))
      Place = Member->getBase()->IgnoreParens();
    if (const Local *L = Names.find(namedVariable(Place)))
      return ToLocal[L->Id];
  }
  if (const auto *Set = dyn_cast<BinaryOperator>(E);
      Set && Set->isAssignmentOp())
    return mayPointToLocal(Set->getRHS());
  if (const auto *Step = dyn_cast<UnaryOperator>(E);
      Step && Step->isIncrementDecrementOp() && !isa<Expr>(Code.parent(E)))
    return false;
  if (const auto *Mention = dyn_cast<DeclRefExpr>(E)) {
    const Local *L = Names.find(Mention->getDecl());
    return L && (!L->variable() || isAutomatic(*L->variable()));
  }
  return llvm::any_of(
      E->children(), [&](const Stmt *Child) { return mayPointToLocal(Child); });
}

llvm::SetVector<const Local *> Constness::dependencies(const Expr *E) const {
  llvm::SetVector<const Local *> Found;
  auto Add = [&](const Stmt *S) {
    if (S)
      Found.insert_range(Names.usedIn(Whole.Tokens.indexOf(S->getBeginLoc()),
                                      Whole.Tokens.indexOf(S->getEndLoc())));
  };
  Add(E);
  for (unsigned Next = 0; Next < Found.size(); ++Next)
    for (const Definition &D : Definitions[Found[Next]->Id])
      Add(D.By);
  return Found;
}

} // namespace regopt
