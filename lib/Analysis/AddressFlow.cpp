#include "Analysis/AddressFlow.h"

#include "Analysis/Callees.h"
#include "Analysis/Cuda.h"
#include "Analysis/ParsedUnit.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace regopt {

bool mayCarryAddress(QualType T, const ASTContext &Context) {
  if (T.isNull() || T->isVoidType())
    return false;
  if (T->isReferenceType() || T->isDependentType() || T->isPlaceholderType() ||
      T->isIncompleteType())
    return true;
  if (bytesOf(T, Context) < bytesOf(Context.VoidPtrTy, Context))
    return T->isVariablyModifiedType();
  const QualType Element = Context.getBaseElementType(T);
  const CXXRecordDecl *Record = Element->getAsCXXRecordDecl();
  if (!Record)
    return Element->isCharType() || Element->isStdByteType() ||
           (!Element->isFloatingType() && !Element->isFunctionPointerType() &&
            bytesOf(Element, Context) >= bytesOf(Context.VoidPtrTy, Context));
  auto Carries = [&](QualType Part) { return mayCarryAddress(Part, Context); };
  return llvm::any_of(Record->bases(),
                      [&](auto &Base) { return Carries(Base.getType()); }) ||
         llvm::any_of(Record->fields(),
                      [&](auto *Field) { return Carries(Field->getType()); });
}

/// A pointer to `const` promises that nothing writes the memory, so no order of
/// accesses can be wrong.
static bool isWritableRestrict(QualType T, const ASTContext &Context) {
  T = Context.getBaseElementType(T);
  return T.isRestrictQualified() && T->isPointerOrReferenceType() &&
         !T->getPointeeType().isConstant(Context);
}

/// The class whose `this` F sees. All its methods and objects share one node.
static const Decl *classOf(const FunctionDecl &F) {
  const FunctionDecl *Outermost = &F;
  while (const FunctionDecl *Outer = enclosingFunction(*Outermost))
    Outermost = Outer;
  const auto *Method = dyn_cast<CXXMethodDecl>(Outermost);
  return Method ? Method->getParent()->getCanonicalDecl() : nullptr;
}

/// The value of a glvalue is its address, and that of a struct stands for all
/// its members.
class AddressFlow::Reader {
public:
  Reader(ParsedUnit &Whole, AddressFlow &Owner)
      : Whole(Whole), Calls(Whole.calls()), Context(Whole.Context),
        Graph(Owner.Graph), Values(Owner.Values) {}

  void read(const Body &Code) {
    const FunctionDecl &F = Code.Function;
    Known.clear();
    Current = &Code;
    HasLabels = llvm::any_of(Code.Nodes, llvm::IsaPred<LabelStmt>);
    for (const ParmVarDecl *Parameter : F.parameters()) {
      declare(*Parameter);
      const bool IsRestricted =
          (isKernel(F) && Whole.Codegen.RestrictParameters) ||
          llvm::any_of(spellingsOf(*Parameter), [](const VarDecl *Written) {
            return Written->getType().isRestrictQualified();
          });
      if (IsRestricted && Parameter->getType()->isPointerType() &&
          !Parameter->getType()->getPointeeType().isConstant(Context))
        restrict(*Parameter);
    }
    if (const auto *Method = dyn_cast<CXXMethodDecl>(&F);
        Method && Method->getMethodQualifiers().hasRestrict() &&
        !Method->isConst())
      Graph.markRestricted(nodeOf(classOf(F)));
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&F))
      for (const CXXCtorInitializer *Init : Constructor->inits())
        Graph.flow(winding(valueOf(Init->getInit())),
                   Graph.content(nodeOf(classOf(F))));
    for (const Stmt *S : Code.Nodes)
      readStatement(*S, F);
    if (hasUnknownArguments(Code))
      assumeTheWorst(F);
  }

  llvm::SetVector<std::pair<const Body *, const VarDecl *>> Restricted;

private:
  /// A call from another file hides the caller's `__restrict__`, unless it is
  /// inlined: by the linker, or by a file that includes the kept output.
  bool hasUnknownArguments(const Body &Code) const {
    return Calls.isNamedInDamagedCode(Code) ||
           (Calls.hasUnseenCallers(Code) && Whole.Functions.contains(&Code) &&
            (Whole.OutputIsKept || Whole.Codegen.LinkTimeOptimized));
  }

  void assumeTheWorst(const FunctionDecl &F) {
    for (const ParmVarDecl *Parameter : F.parameters())
      assumeRestricted(nodeOf(Parameter), Parameter->getType());
    if (const auto *Method = dyn_cast<CXXMethodDecl>(&F);
        Method && Method->isInstance() && !enclosingFunction(F))
      assumeRestricted(nodeOf(classOf(F)), Method->getThisType());
  }

  void assumeRestricted(Node Value, QualType T) {
    while (mayCarryAddress(T, Context) && !isPlainNumbers(T)) {
      Graph.markRestricted(Value);
      Graph.markWritten(Value);
      if (!T->isPointerOrReferenceType())
        break;
      T = T->getPointeeType();
      Value = Graph.content(Value);
    }
  }

  Node nodeOf(const Decl *D) {
    if (!D)
      return AddressGraph::None;
    Node &Value = Values[D->getCanonicalDecl()];
    return Value ? Value : Value = Graph.add();
  }

  Node addressOf(Node Value) {
    const Node Address = Graph.add();
    Graph.merge(Value, Graph.content(Address));
    return Address;
  }

  void restrict(const VarDecl &V) {
    Graph.markRestricted(nodeOf(&V), true);
    Restricted.insert({Current, &V});
  }

  Node winding(Node Value) {
    Graph.markWinding(Value);
    return Value;
  }

  void declare(const VarDecl &V) {
    if (isWritableRestrict(V.getType(), Context))
      restrict(V);
    if (V.getType()->isReferenceType())
      Graph.markWinding(Graph.content(nodeOf(&V)));
    noteDestruction(V.getType(), nodeOf(&V));
  }

  void noteDestruction(QualType T, Node Object) {
    const CXXDestructorDecl *Destructor = destructorOf(T);
    if (!Destructor)
      return;
    const CXXRecordDecl &Class = *Destructor->getParent();
    Graph.merge(Object, Graph.content(nodeOf(&Class)));
    for (const FieldDecl *Field : Class.fields())
      noteDestruction(Field->getType(), Object);
    for (const CXXBaseSpecifier &Base : Class.bases())
      noteDestruction(Base.getType(), Object);
  }

  void readStatement(const Stmt &S, const FunctionDecl &F) {
    if (const auto *E = dyn_cast<Expr>(&S)) {
      valueOf(E);
    } else if (const auto *Declarations = dyn_cast<DeclStmt>(&S)) {
      for (const Decl *D : Declarations->decls())
        if (const auto *V = dyn_cast<VarDecl>(D))
          initialize(*V);
    } else if (const auto *Return = dyn_cast<ReturnStmt>(&S)) {
      Graph.flow(winding(valueOf(Return->getRetValue())), nodeOf(&F));
      if (isWritableRestrict(F.getReturnType(), Context))
        Graph.markRestricted(nodeOf(&F));
    } else if (isa<AsmStmt>(S)) {
      mix(S);
    }
  }

  void initialize(const VarDecl &V) {
    declare(V);
    Graph.flow(valueOf(V.getInit()), nodeOf(&V));
    if (const auto *Parts = dyn_cast<DecompositionDecl>(&V))
      for (const BindingDecl *Binding : Parts->flat_bindings()) {
        if (const VarDecl *Holder = Binding->getHoldingVar())
          initialize(*Holder);
        Graph.flow(valueOf(Binding->getBinding()), nodeOf(Binding));
      }
  }

  /// A restricted pointer that is no local variable. nvcc ignores the qualifier
  /// on a member.
  bool namesUndeclaredRestrict(const Expr &E) const {
    if (!isWritableRestrict(E.getType(), Context))
      return false;
    if (const auto *V = dyn_cast_or_null<VarDecl>(namedVariable(&E)))
      return !isAutomatic(*V);
    const auto *Unary = dyn_cast<UnaryOperator>(&E);
    return isa<ArraySubscriptExpr>(E) ||
           (Unary && Unary->getOpcode() == UO_Deref);
  }

  Node valueOf(const Expr *E) {
    if (!E)
      return AddressGraph::None;
    if (auto Found = Known.find(E); Found != Known.end())
      return Found->second;
    Node Value = evaluate(*E);
    if (E->isGLValue()) {
      if (namesUndeclaredRestrict(*E))
        Graph.markRestricted(Graph.content(Value));
    } else if (!mayCarryAddress(E->getType(), Context)) {
      Value = AddressGraph::None;
    } else if (isa<ExplicitCastExpr>(E) &&
               isWritableRestrict(E->getType(), Context)) {
      Graph.markRestricted(Value = join({Value}));
    } else if (!E->getType()->isPointerType()) {
      Graph.markWinding(Value);
    }
    return Known[E] = Value;
  }

  Node join(ArrayRef<Node> Parts) {
    const Node All = Graph.add();
    for (Node Part : Parts)
      Graph.flow(Part, All);
    return All;
  }

  Node joinChildren(const Stmt &S) {
    SmallVector<Node> Parts;
    for (const Stmt *Child : S.children())
      Parts.push_back(valueOf(dyn_cast_or_null<Expr>(Child)));
    return join(Parts);
  }

  /// Any operand may be written through, loaded from or stored in any other.
  Node mix(const Stmt &S) {
    const Node All = joinChildren(S);
    Graph.markWritten(All);
    for (const Stmt *Child : S.children())
      if (const auto *E = dyn_cast_or_null<Expr>(Child); E && E->isGLValue())
        Graph.taint(Graph.content(valueOf(E)), All);
    for (const Stmt *Child : S.children())
      if (const auto *E = dyn_cast_or_null<Expr>(Child);
          E && E->isGLValue() && mayCarryAddress(E->getType(), Context))
        Graph.merge(All, Graph.content(valueOf(E)));
    return All;
  }

  Node store(Node Value, Node Address) {
    Graph.markWritten(Address);
    Graph.flow(winding(Value), Graph.content(Address));
    return Address;
  }

  Node evaluate(const Expr &E) {
    if (const auto *Name = dyn_cast<DeclRefExpr>(&E))
      return variable(*Name->getDecl());
    if (isa<CXXThisExpr>(E))
      return nodeOf(E.getType()->getPointeeCXXRecordDecl());
    if (const auto *Cast = dyn_cast<CastExpr>(&E))
      return llvm::is_contained({CK_LValueToRValue, CK_LValueToRValueBitCast},
                                Cast->getCastKind())
                 ? Graph.content(valueOf(Cast->getSubExpr()))
                 : valueOf(Cast->getSubExpr());
    if (const auto *Member = dyn_cast<MemberExpr>(&E))
      return member(*Member);
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(&E))
      return valueOf(Element->getBase());
    if (const auto *Unary = dyn_cast<UnaryOperator>(&E))
      return unary(*Unary);
    if (const auto *Binary = dyn_cast<BinaryOperator>(&E))
      return binary(*Binary);
    if (const auto *Choice = dyn_cast<AbstractConditionalOperator>(&E))
      return winding(join(
          {valueOf(Choice->getTrueExpr()), valueOf(Choice->getFalseExpr())}));
    if (std::optional<Invocation> Call = Invocation::of(&E))
      return call(E, *Call);
    return evaluateRare(E);
  }

  Node evaluateRare(const Expr &E) {
    if (const auto *Temporary = dyn_cast<MaterializeTemporaryExpr>(&E))
      return addressOf(join({valueOf(Temporary->getSubExpr())}));
    if (isa<CXXBindTemporaryExpr>(E)) {
      const Node Object = joinChildren(E);
      noteDestruction(E.getType(), Object);
      return Object;
    }
    if (const auto *Lambda = dyn_cast<LambdaExpr>(&E))
      return closure(*Lambda);
    if (const Expr *Inner = hiddenOperand(E))
      return join({valueOf(Inner), joinChildren(E)});
    if (const auto *Block = dyn_cast<StmtExpr>(&E)) {
      const CompoundStmt &Braces = *Block->getSubStmt();
      const auto *Last = dyn_cast_or_null<ValueStmt>(Braces.body_back());
      return valueOf(Last ? Last->getExprStmt() : nullptr);
    }
    if (const auto *Inherited = dyn_cast<CXXInheritedCtorInitExpr>(&E))
      return Graph.content(nodeOf(Inherited->getConstructor()->getParent()));
    if (isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr>(E))
      return AddressGraph::None;
    if (isa<ParenExpr, FullExpr, InitListExpr, CXXParenListInitExpr,
            SubstNonTypeTemplateParmExpr, ArrayInitLoopExpr>(E))
      return joinChildren(E);
    const Node All = mix(E);
    // `new` stores its initialiser, and `delete` runs a destructor.
    Graph.merge(All, Graph.content(All));
    if (const auto *Delete = dyn_cast<CXXDeleteExpr>(&E))
      noteDestruction(Delete->getDestroyedType(), All);
    return All;
  }

  Node variable(const ValueDecl &D) {
    if (isa<BindingDecl>(D) || D.getType()->isReferenceType())
      return nodeOf(&D);
    return isa<VarDecl>(D) ? addressOf(nodeOf(&D)) : AddressGraph::None;
  }

  Node member(const MemberExpr &Member) {
    const ValueDecl &D = *Member.getMemberDecl();
    if (isa<VarDecl>(D))
      return variable(D);
    const Node Object = valueOf(Member.getBase());
    return D.getType()->isReferenceType() ? Graph.content(Object) : Object;
  }

  /// A step that only some paths take makes a choice among addresses.
  void noteStep(const Expr &Step, Node Address) {
    if (Current->parent(&Step) != Current->Function.getBody() || HasLabels)
      Graph.markWinding(Graph.content(Address));
  }

  Node unary(const UnaryOperator &Unary) {
    const Node Operand = valueOf(Unary.getSubExpr());
    if (Unary.getOpcode() == UO_AddrOf)
      Graph.markWinding(Graph.content(Operand));
    if (!Unary.isIncrementDecrementOp())
      return Operand;
    Graph.markWritten(Operand);
    noteStep(Unary, Operand);
    return Unary.isPrefix() ? Operand : Graph.content(Operand);
  }

  Node binary(const BinaryOperator &Binary) {
    const Expr &Left = *Binary.getLHS(), &Right = *Binary.getRHS();
    // An offset does not decide which memory a pointer is in.
    const bool LeftLeads = Left.getType()->isPointerType() &&
                           !Left.IgnoreParenCasts()->isNullPointerConstant(
                               Context, Expr::NPC_ValueDependentIsNotNull);
    if (Binary.isCompoundAssignmentOp())
      noteStep(Binary, valueOf(&Left));
    if (Binary.isAssignmentOp())
      return store(Binary.isCompoundAssignmentOp() && LeftLeads
                       ? AddressGraph::None
                       : valueOf(&Right),
                   valueOf(&Left));
    if (Binary.isCommaOp())
      return valueOf(&Right);
    if (Binary.isComparisonOp() ||
        (LeftLeads && Right.getType()->isPointerType()))
      return AddressGraph::None;
    return LeftLeads || Binary.isPtrMemOp() ? valueOf(&Left)
                                            : joinChildren(Binary);
  }

  /// The body names the captured variables themselves.
  Node closure(const LambdaExpr &Lambda) {
    const Node Object = Graph.add();
    for (auto [Capture, Init] :
         llvm::zip(Lambda.captures(), Lambda.capture_inits())) {
      if (Lambda.isInitCapture(&Capture))
        initialize(*cast<VarDecl>(Capture.getCapturedVar()));
      Graph.taint(valueOf(Init), Object);
      Graph.markWinding(Graph.content(valueOf(Init)));
    }
    return Object;
  }

  Node call(const Expr &E, const Invocation &Call) {
    const FunctionDecl *Callee = Call.Callee;
    if (Callee && isPlainCopy(*Callee)) {
      const Node Source = Graph.content(valueOf(Call.Arguments.front()));
      if (Call.Object)
        return store(mayCarryAddress(Call.Object->getType(), Context)
                         ? Source
                         : AddressGraph::None,
                     valueOf(Call.Object));
      return Source;
    }
    if (Callee && isReferenceCast(*Callee))
      return valueOf(Call.Arguments.front());
    // The bodies of wmma's functions call what only nvcc has.
    if (Callee && addressUseOf(*Callee) != AddressUse::Unknown &&
        Callee->getReturnType()->isVoidType()) {
      for (auto [Argument, Parameter] :
           llvm::zip(Call.Arguments, Callee->parameters()))
        if (const QualType T = Parameter->getType()->getPointeeType();
            !T.isNull() && !T.isConstQualified())
          Graph.markWritten(valueOf(Argument));
      return AddressGraph::None;
    }

    const Node Result = Graph.add();
    const SmallVector<const Body *, 1> Targets = Calls.targetsOf(E);
    bool IsUnderstood = Callee && !Targets.empty();
    for (const Body *Target : Targets) {
      enter(Target->Function, Call, Result);
      IsUnderstood &= !Target->Damaged &&
                      Call.Arguments.size() <= Target->Function.getNumParams();
    }
    if (!IsUnderstood)
      Graph.flow(callBlindly(Call), Result);
    return Result;
  }

  void enter(const FunctionDecl &F, const Invocation &Call, Node Result) {
    for (auto [Argument, Parameter] : llvm::zip(Call.Arguments, F.parameters()))
      Graph.flow(valueOf(Argument), nodeOf(Parameter));
    Graph.flow(nodeOf(&F), Result);
    const auto *Constructor = dyn_cast<CXXConstructorDecl>(&F);
    if (!Constructor) {
      if (!enclosingFunction(F))
        Graph.flow(valueOf(Call.Object), nodeOf(classOf(F)));
      return;
    }
    Graph.flow(Graph.content(nodeOf(classOf(F))), Result);
    if (const CXXConstructorDecl *Base =
            Constructor->getInheritedConstructor().getConstructor())
      if (const Body *Inherited = Whole.Definitions.of(Base))
        enter(Inherited->Function, Call, Result);
  }

  /// A function with no body may copy between the targets of its arguments, as
  /// `memcpy` does, and return any of them. One from another file may also
  /// store them.
  Node callBlindly(const Invocation &Call) {
    const Node All = join({valueOf(Call.Object)});
    for (const Expr *Argument : Call.Arguments)
      Graph.flow(valueOf(Argument), All);
    Graph.markWritten(All);
    Graph.taint(Graph.content(All), All);
    if (Whole.Codegen.LinkTimeOptimized &&
        (!Call.Callee || Calls.isDefinedElsewhere(*Call.Callee)))
      Graph.merge(All, Graph.content(All));
    return All;
  }

  ParsedUnit &Whole;
  const CallGraph &Calls;
  ASTContext &Context;
  AddressGraph &Graph;
  llvm::DenseMap<const Decl *, Node> &Values;
  llvm::DenseMap<const Expr *, Node> Known;
  const Body *Current = nullptr;
  bool HasLabels = false;
};

AddressFlow::AddressFlow(ParsedUnit &Whole) {
  Reader Functions(Whole, *this);
  for (const Body *Code : Whole.calls().functions())
    if (!Code->Function.isDependentContext())
      Functions.read(*Code);
  Graph.solve();
  // A template may need a function's other pointers to have the same type.
  llvm::DenseSet<const Body *> Freeing;
  for (auto [Code, V] : Functions.Restricted)
    if (const Node Pointer = Values.lookup(V->getCanonicalDecl());
        Graph.winds(Pointer) && Graph.isWritten(Pointer))
      Freeing.insert(Code);
  for (auto [Code, V] : Functions.Restricted)
    if (Freeing.contains(Code) &&
        Graph.winds(Values.lookup(V->getCanonicalDecl())))
      Winding.emplace_back(Code, V);
}

Taint AddressFlow::lookup(const Decl *Owner) const {
  return Graph.taintOf(Owner ? Values.lookup(Owner->getCanonicalDecl())
                             : AddressGraph::None);
}

Taint AddressFlow::of(const ValueDecl &Variable) const {
  // A template's callers are not known.
  if (Variable.getDeclContext()->isDependentContext())
    return {.Holds = Variable.getType()->isPointerType() &&
                     !Variable.getType()->getPointeeType().isConstQualified()};
  return isa<BindingDecl>(Variable) ||
                 mayCarryAddress(Variable.getType(), Variable.getASTContext())
             ? lookup(&Variable)
             : Taint();
}

Taint AddressFlow::ofThis(const FunctionDecl &F) const {
  return lookup(classOf(F));
}

} // namespace regopt
