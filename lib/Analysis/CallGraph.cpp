#include "Analysis/CallGraph.h"

#include "Analysis/Cuda.h"
#include "Analysis/ParsedUnit.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace regopt {

/// The type of the functions that a call through a pointer can run.
static const FunctionProtoType *signatureOf(const CallExpr &Call) {
  const Expr *Callee = Call.getCallee();
  QualType T = Callee->getType();
  if (T->isSpecificPlaceholderType(BuiltinType::BoundMember))
    T = Expr::findBoundMemberType(Callee);
  else if (T->isPointerType())
    T = T->getPointeeType();
  return T.isNull() ? nullptr : T->getAs<FunctionProtoType>();
}

static bool fits(const FunctionDecl &F, const FunctionProtoType &Signature) {
  const ASTContext &Context = F.getASTContext();
  return Context.hasSameType(F.getReturnType(), Signature.getReturnType()) &&
         llvm::equal(F.parameters(), Signature.param_types(),
                     [&](const ParmVarDecl *Parameter, QualType T) {
                       return Context.hasSameUnqualifiedType(
                           Parameter->getType(), T);
                     });
}

static bool isDispatched(const Stmt &Call, const FunctionDecl &Callee) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&Callee);
  if (!Method || !Method->isVirtual())
    return false;
  const auto *Member =
      dyn_cast<MemberExpr>(cast<CallExpr>(Call).getCallee()->IgnoreParens());
  return !Member || !Member->hasQualifier();
}

CallGraph::CallGraph(ParsedUnit &Whole) : Whole(Whole) {
  All.insert_range(Whole.Kernels);
  for (const Body *Code : Whole.Functions) {
    const FunctionDecl &F = Code->Function;
    if (runsOnDevice(F) || F.isConstexpr())
      All.insert(Code);
    // The host can read a table of device functions, and pass an entry on.
    else
      for (const ValueDecl *Named : llvm::make_first_range(Code->Mentions))
        noteAddresses(*Named);
  }
  All.insert_range(Whole.Unwritten);
  for (const VarDecl *V : Whole.Globals)
    noteAddresses(*V);
  // The set grows as it is read.
  for (size_t Next = 0; Next < All.size(); ++Next)
    discover(*All[Next]);
  for (const Body *Code : All)
    connect(*Code);
  readDamagedCode();

  Set Entries;
  for (const Body *Code : All)
    if (isVisibleOutside(*Code) || NamedInDamage.contains(Code))
      Entries.insert(Code);
  Exposed.insert_range(withCallees(std::move(Entries)));
  BehindPointers.insert_range(withCallees(Addressed));
  findRecursion();
}

const CallGraph::Node &CallGraph::nodeOf(const Body &Code) const {
  static const Node Alone;
  auto Found = Nodes.find(&Code);
  return Found == Nodes.end() ? Alone : Found->second;
}

const Body *CallGraph::add(const FunctionDecl *F) {
  const Body *Code = F && !isKernel(*F) ? Whole.Definitions.of(F) : nullptr;
  if (Code)
    All.insert(Code);
  return Code;
}

void CallGraph::noteAddresses(const Stmt *S) {
  if (!S)
    return;
  if (const auto *Ref = dyn_cast<DeclRefExpr>(S)) {
    noteAddresses(*Ref->getDecl());
  } else if (const auto *Member = dyn_cast<MemberExpr>(S)) {
    noteAddresses(*Member->getMemberDecl());
  } else if (const auto *Lambda = dyn_cast<LambdaExpr>(S)) {
    for (const FunctionDecl *Operator : callOperators(*Lambda))
      noteAddress(*Operator);
    return;
  } else if (std::optional<Invocation> Call = Invocation::of(S)) {
    // It may be a `constexpr` function that returns an address.
    if (Call->Callee && Call->Callee->isConstexpr())
      add(Call->Callee);
  }
  for (const Stmt *Child : S->children())
    noteAddresses(Child);
  noteAddresses(hiddenOperand(*S));
}

void CallGraph::noteAddresses(const ValueDecl &Named) {
  if (const auto *F = dyn_cast<FunctionDecl>(&Named))
    noteAddress(*F);
  else if (const auto *V = dyn_cast<VarDecl>(&Named);
           V && V->hasGlobalStorage() && Visited.insert(V).second)
    noteAddresses(V->getAnyInitializer());
}

void CallGraph::noteAddress(const FunctionDecl &F) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&F);
  if (Method && Method->isLambdaStaticInvoker()) {
    const CXXMethodDecl *Operator =
        Method->getParent()->getLambdaCallOperator();
    if (const FunctionTemplateDecl *Generic =
            Operator->getDescribedFunctionTemplate())
      for (const FunctionDecl *Instance : Generic->specializations())
        noteAddress(*Instance);
    return noteAddress(*Operator);
  }
  if (!runsOnDevice(F) && !F.isConstexpr())
    return;
  if (const Body *Code = add(&F)) {
    Addressed.insert(Code);
    Indirect.insert(Code);
  }
}

void CallGraph::noteOverriders(const CXXRecordDecl &Class) {
  if (!Class.isDynamicClass() || !Visited.insert(&Class).second)
    return;
  for (const CXXMethodDecl *Method : Class.methods()) {
    const Body *Code = Method->isVirtual() ? add(Method) : nullptr;
    if (!Code)
      continue;
    Indirect.insert(Code);
    SmallVector<const CXXMethodDecl *> Overridden = {Method};
    for (size_t Next = 0; Next < Overridden.size(); ++Next) {
      Overriders[Overridden[Next]->getCanonicalDecl()].insert(Code);
      llvm::append_range(Overridden, Overridden[Next]->overridden_methods());
    }
  }
}

void CallGraph::discover(const Body &Code) {
  if (const auto *Method = dyn_cast<CXXMethodDecl>(&Code.Function))
    noteOverriders(*Method->getParent());
  for (const FunctionDecl *Callee : Code.Callees)
    add(Callee);
  llvm::DenseSet<const Stmt *> Called;
  for (const Stmt *S : Code.Nodes) {
    if (const auto *Call = dyn_cast<CallExpr>(S);
        Call && (Call->getDirectCallee() || Call->isTypeDependent()))
      Called.insert(Call->getCallee()->IgnoreParenImpCasts());
    if (Called.contains(S))
      continue;
    if (const auto *Ref = dyn_cast<DeclRefExpr>(S);
        Ref && Ref->isNonOdrUse() != NOUR_Unevaluated)
      noteAddresses(*Ref->getDecl());
    else if (const auto *Member = dyn_cast<MemberExpr>(S))
      noteAddresses(*Member->getMemberDecl());
  }
}

void CallGraph::addOverriders(const FunctionDecl &F,
                              SmallVectorImpl<const Body *> &Targets) const {
  if (auto Found = Overriders.find(F.getCanonicalDecl());
      Found != Overriders.end())
    llvm::append_range(Targets, Found->second);
}

SmallVector<const Body *, 1> CallGraph::targetsOf(const Stmt &S) const {
  SmallVector<const Body *, 1> Targets;
  std::optional<Invocation> Call = Invocation::of(&S);
  if (!Call)
    return Targets;
  if (!Call->Callee) {
    // A pointer to a member may stand for any virtual function.
    if (const FunctionProtoType *Signature = signatureOf(cast<CallExpr>(S)))
      for (const Body *Code : isa<CXXMemberCallExpr>(S) ? Indirect : Addressed)
        if (fits(Code->Function, *Signature))
          Targets.push_back(Code);
  } else if (isDispatched(S, *Call->Callee)) {
    addOverriders(*Call->Callee, Targets);
  } else if (const Body *Code = Whole.Definitions.of(Call->Callee);
             Code && !isKernel(*Call->Callee)) {
    Targets.push_back(Code);
  }
  return Targets;
}

bool CallGraph::isDefinedElsewhere(const FunctionDecl &F) const {
  return !F.isDefined() && !F.isImplicit() && !F.isPureVirtual() &&
         !isKernel(F) && Whole.Tokens.isRecorded(F.getLocation()) &&
         Whole.Tokens.isRecorded(F.getFirstDecl()->getLocation());
}

void CallGraph::connect(const Body &From, const Body *To, bool IsImplicit) {
  if (!To)
    return;
  Nodes[&From].Callees.insert(To);
  Nodes[To].Callers.insert(&From);
  if (IsImplicit)
    Nodes[&From].Implicit.insert(To);
}

void CallGraph::connect(const Body &Code) {
  bool Leaves = llvm::any_of(Code.Callees, [&](const FunctionDecl *Callee) {
    return isDefinedElsewhere(*Callee);
  });
  for (const Stmt *S : Code.Nodes) {
    for (const Body *Target : targetsOf(*S))
      connect(Code, Target, false);
    if (const auto *Call = dyn_cast<CallExpr>(S))
      Leaves |= Call->getDirectCallee()
                    ? isDispatched(*S, *Call->getDirectCallee())
                    : !Call->isTypeDependent() && signatureOf(*Call);
    const auto *Delete = dyn_cast<CXXDeleteExpr>(S);
    if (const FunctionDecl *Destructor =
            Delete ? destructorOf(Delete->getDestroyedType()) : nullptr) {
      SmallVector<const Body *> Targets;
      addOverriders(*Destructor, Targets);
      for (const Body *Target : Targets)
        connect(Code, Target, true);
    }
  }
  for (const FunctionDecl *Callee : Code.Implicit)
    connect(Code, Whole.Definitions.of(Callee), true);
  Nodes[&Code].Leaves = Leaves;
}

/// Clang drops what it cannot parse, so only the tokens show such a call.
void CallGraph::readDamagedCode() {
  const Recording &Tokens = Whole.Tokens;
  if (Tokens.Errors.empty())
    return;
  llvm::DenseMap<const IdentifierInfo *, std::vector<const Body *>> ByName;
  for (const Body *Code : All)
    if (Whole.Functions.contains(Code) && !isKernel(Code->Function))
      ByName[Code->Function.getIdentifier()].push_back(Code);
  auto Scan = [&](TokenIndex First, TokenIndex Last, const Body *Caller) {
    for (TokenIndex At = First; At <= Last; ++At)
      if (Tokens[At].Tok.is(tok::identifier))
        for (const Body *Code :
             ByName.lookup(Tokens[At].Tok.getIdentifierInfo())) {
          NamedInDamage.insert(Code);
          if (Caller)
            connect(*Caller, Code, true);
        }
  };

  std::set<TokenIndex> Errors;
  for (const ParseError &Error : Tokens.Errors)
    if (Tokens.isRecorded(Error.Where))
      Errors.insert(Tokens.indexOf(Error.Where));
  std::set<TokenIndex> Loose = Errors;
  for (const Body *Code : Whole.Functions) {
    const Stmt &Braces = *Code->Function.getBody();
    const TokenIndex First = Tokens.indexOf(Braces.getBeginLoc()),
                     Last = Tokens.indexOf(Braces.getEndLoc());
    if (First > Last || Errors.lower_bound(First) == Errors.upper_bound(Last))
      continue;
    Loose.erase(Loose.lower_bound(First), Loose.upper_bound(Last));
    if (All.contains(Code))
      Scan(First, Last, Code);
  }
  for (TokenIndex At : Loose) {
    while (!Tokens[At].Tok.isOneOf(tok::l_brace, tok::semi, tok::eof))
      ++At;
    if (Tokens[At].Tok.is(tok::l_brace))
      Scan(At, Tokens.closing(At), nullptr);
  }
}

bool CallGraph::isVisibleOutside(const Body &Code) const {
  const FunctionDecl &F = Code.Function;
  if (isKernel(F) || !Whole.Functions.contains(&Code))
    return false;
  const SourceManager &SM = Whole.Context.getSourceManager();
  if (Whole.OutputIsKept && !SM.isInMainFile(F.getBody()->getBeginLoc()))
    return true;
  return Whole.mayServeOthers(F) ||
         (Whole.Codegen.Relocatable && Indirect.contains(&Code));
}

CallGraph::Set CallGraph::closure(Set From, Set Node::*Next) const {
  for (size_t At = 0; At < From.size(); ++At)
    From.insert_range(nodeOf(*From[At]).*Next);
  return From;
}

CallGraph::Set CallGraph::withCallers(Set From) const {
  return closure(std::move(From), &Node::Callers);
}

CallGraph::Set CallGraph::withCallees(Set From) const {
  return closure(std::move(From), &Node::Callees);
}

CallGraph::Set CallGraph::reachedFrom(const Body &From) const {
  return withCallees(calleesOf(From));
}

/// Removes each function that has no neighbour left on its From side. What
/// stays lies on a cycle, or on the To side of one.
CallGraph::Set CallGraph::leftByCycles(Set Node::*From, Set Node::*To) const {
  llvm::DenseMap<const Body *, size_t> Neighbours;
  Set Removed;
  for (const Body *Code : All) {
    Neighbours[Code] = (nodeOf(*Code).*From).size();
    if (!Neighbours[Code])
      Removed.insert(Code);
  }
  for (size_t At = 0; At < Removed.size(); ++At)
    for (const Body *Next : nodeOf(*Removed[At]).*To)
      if (!--Neighbours[Next])
        Removed.insert(Next);
  Set Left = All;
  Left.remove_if([&](const Body *Code) { return Removed.contains(Code); });
  return Left;
}

bool CallGraph::callsAtRunTime(const Body &Caller, const Body &Callee) const {
  return !Callee.Function.isConstexpr() ||
         implicitCalleesOf(Caller).contains(&Callee) ||
         llvm::any_of(Caller.Nodes, [&](const Stmt *S) {
           const auto *E = dyn_cast<Expr>(S);
           return llvm::is_contained(targetsOf(*S), &Callee) &&
                  !E->isValueDependent() &&
                  !E->isCXX11ConstantExpr(Whole.Context);
         });
}

void CallGraph::findRecursion() {
  InRecursion = leftByCycles(&Node::Callers, &Node::Callees);
  Set Above = leftByCycles(&Node::Callees, &Node::Callers);
  Above.remove_if([&](const Body *Code) { return !runsInRecursion(*Code); });
  for (size_t At = 0; At < Above.size(); ++At)
    for (const Body *Caller : callersOf(*Above[At]))
      if (!Above.contains(Caller) && callsAtRunTime(*Caller, *Above[At]))
        Above.insert(Caller);
  BesideRecursion = withCallees(std::move(Above));
}

bool CallGraph::mayRecurse(const Body &Code) const {
  if (!InRecursion.contains(&Code) && !Exposed.contains(&Code))
    return false;
  Set Reached = reachedFrom(Code);
  return !Reached.insert(&Code) ||
         (Exposed.contains(&Code) && llvm::any_of(Reached, [&](const Body *In) {
            return leavesFile(*In);
          }));
}

} // namespace regopt
