#include "Analysis/PossibleValues.h"

#include "Analysis/Callees.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace regopt {

using Values = std::optional<std::set<unsigned>>;

/// Within these limits arithmetic is quick, and the same in every type.
constexpr unsigned MostValues = 64, MostBits = 31;

static Values only(int64_t Value) {
  return llvm::isUIntN(MostBits, Value) ? Values({unsigned(Value)})
                                        : std::nullopt;
}

static Values either(Values A, const Values &B) {
  if (!A || !B)
    return std::nullopt;
  A->insert(B->begin(), B->end());
  return A->size() <= MostValues ? A : std::nullopt;
}

static const FieldDecl *fieldNamed(const RecordDecl &Record, StringRef Name) {
  for (const FieldDecl *Field : Record.fields())
    if (Field->getName() == Name && !Record.isUnion() && !Field->isMutable() &&
        !Field->isBitField() && !Field->getType()->isReferenceType())
      return Field;
  return nullptr;
}

PossibleValues::PossibleValues(const ParsedUnit &Whole,
                               const UnreadCode &Unread)
    : Context(Whole.Context), Tokens(Whole.Tokens), Unread(Unread) {
  for (const Body *Code : Whole.Functions)
    if (!Code->Function.isDependentContext())
      for (const ValueDecl *V : llvm::make_first_range(Code->Mentions))
        Users[V].push_back(Code);
}

std::set<unsigned> PossibleValues::all(const Expr &E,
                                       ArrayRef<StringRef> Members) {
  return (Unread.mayRedefine(E) ? std::nullopt : of(&E, Members))
      .value_or(std::set<unsigned>());
}

std::optional<unsigned> PossibleValues::largest(const Expr &E,
                                                ArrayRef<StringRef> Members) {
  const std::set<unsigned> All = all(E, Members);
  return All.empty() ? std::nullopt : std::optional(*All.rbegin());
}

Values PossibleValues::of(const Expr *E, const Path &Members) {
  if (!E || E->isValueDependent() || E->getType().isVolatileQualified())
    return std::nullopt;
  E = E->IgnoreParens();
  if (Expr::EvalResult Result;
      Members.empty() && E->isPRValue() && E->EvaluateAsInt(Result, Context))
    return only(Result.Val.getInt().tryExtValue().value_or(-1));

  if (const auto *Full = dyn_cast<FullExpr>(E))
    return of(Full->getSubExpr(), Members);
  if (const auto *Temporary = dyn_cast<MaterializeTemporaryExpr>(E))
    return of(Temporary->getSubExpr(), Members);
  if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(E))
    return of(Default->getExpr(), Members);
  if (const auto *Cast = dyn_cast<CastExpr>(E))
    return ofCast(*Cast, Members);
  if (const auto *Choice = dyn_cast<ConditionalOperator>(E)) {
    if (bool Holds;
        Choice->getCond()->EvaluateAsBooleanCondition(Holds, Context))
      return of(Holds ? Choice->getLHS() : Choice->getRHS(), Members);
    return either(of(Choice->getLHS(), Members), of(Choice->getRHS(), Members));
  }
  if (const auto *Operation = dyn_cast<BinaryOperator>(E))
    return Members.empty() ? ofArithmetic(*Operation) : std::nullopt;
  if (const auto *Construct = dyn_cast<CXXConstructExpr>(E))
    return ofConstructed(*Construct, Members);
  if (const auto *List = dyn_cast<InitListExpr>(E))
    return ofListed(*List, Members);
  if (const auto *Member = dyn_cast<MemberExpr>(E)) {
    const auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl());
    if (!Field || Member->isArrow() ||
        !fieldNamed(*Field->getParent(), Field->getName()))
      return std::nullopt;
    Path Longer = {Field->getName()};
    llvm::append_range(Longer, Members);
    return of(Member->getBase(), Longer);
  }
  if (const auto *V = dyn_cast_or_null<VarDecl>(namedVariable(E)))
    return ofVariable(*V, Members);
  return std::nullopt;
}

Values PossibleValues::ofCast(const CastExpr &Cast, const Path &Members) {
  if (!llvm::is_contained({CK_NoOp, CK_LValueToRValue, CK_IntegralCast,
                           CK_ConstructorConversion},
                          Cast.getCastKind()) ||
      (Cast.getCastKind() == CK_IntegralCast &&
       Context.getIntWidth(Cast.getType()) <= MostBits))
    return std::nullopt;
  return of(Cast.getSubExpr(), Members);
}

Values PossibleValues::ofArithmetic(const BinaryOperator &Operation) {
  auto Apply = [&](int64_t A, int64_t B) -> int64_t {
    switch (Operation.getOpcode()) {
    case BO_Add:
      return A + B;
    case BO_Sub:
      return A - B;
    case BO_Mul:
      return A * B;
    case BO_Div:
      return B ? A / B : -1;
    case BO_Shl:
      return B < MostBits ? A << B : -1;
    case BO_Shr:
      return B < MostBits ? A >> B : -1;
    default:
      return -1;
    }
  };
  const Values Left = of(Operation.getLHS(), {}),
               Right = of(Operation.getRHS(), {});
  if (!Left || !Right)
    return std::nullopt;
  Values All(std::in_place);
  for (unsigned A : *Left)
    for (unsigned B : *Right)
      All = either(All, only(Apply(A, B)));
  return All;
}

/// Understands copies, and constructors that only initialise members.
Values PossibleValues::ofConstructed(const CXXConstructExpr &Construct,
                                     const Path &Members) {
  if (isPlainCopy(*Construct.getConstructor()))
    return of(Construct.getArg(0), Members);
  const FunctionDecl *Definition = nullptr;
  const auto *Braces = dyn_cast_or_null<CompoundStmt>(
      Construct.getConstructor()->getBody(Definition));
  if (!Braces || !Braces->body_empty() || Members.empty())
    return std::nullopt;
  const auto &Constructor = cast<CXXConstructorDecl>(*Definition);
  const FieldDecl *Field = fieldNamed(*Constructor.getParent(), Members[0]);
  if (!Field || Constructor.isDelegatingConstructor())
    return std::nullopt;
  const Path Rest = ArrayRef(Members).drop_front();
  Values All =
      Construct.requiresZeroInitialization() ? only(0) : Values(std::in_place);
  for (const CXXCtorInitializer *Init : Constructor.inits()) {
    const Expr *Value = Init->getInit();
    if (Init->isWritten() && Value->HasSideEffects(Context))
      return std::nullopt;
    const auto *Parameter = dyn_cast_or_null<ParmVarDecl>(namedVariable(Value));
    if (Parameter &&
        Context.hasSameType(Parameter->getType(), Field->getType()))
      Value = Construct.getArg(Parameter->getFunctionScopeIndex());
    if (Init->getMember() == Field)
      All = of(Value, Rest);
  }
  return All;
}

Values PossibleValues::ofListed(const InitListExpr &List, const Path &Members) {
  if (Members.empty() || List.isTransparent())
    return List.getNumInits() == 1 ? of(List.getInit(0), Members)
                                   : std::nullopt;
  const CXXRecordDecl *Record = List.getType()->getAsCXXRecordDecl();
  const FieldDecl *Field = Record ? fieldNamed(*Record, Members[0]) : nullptr;
  if (!Field || List.getNumInits() != llvm::range_size(Record->fields()) ||
      Record->getNumBases())
    return std::nullopt;
  return of(List.getInit(Field->getFieldIndex()),
            ArrayRef(Members).drop_front());
}

Values PossibleValues::ofVariable(const VarDecl &V, const Path &Members) {
  // A variable that depends on itself finds no answer here.
  auto [Entry, IsNew] = Known.try_emplace({&V, Members});
  if (!IsNew || isa<ParmVarDecl>(V) || V.isExceptionVariable() ||
      V.isInitCapture() || V.getType()->isReferenceType())
    return Entry->second;
  if (V.getType().isConstQualified())
    return Entry->second = of(V.getAnyInitializer(), Members);
  if (!V.hasLocalStorage() || Unread.mayName(V))
    return std::nullopt;
  Values All = V.hasInit() ? of(V.getInit(), Members) : Values(std::in_place);
  for (const Body *In : Users.lookup(&V))
    for (const DeclRefExpr *Mention : In->mentionsOf(&V))
      All = either(All, storedBy(*In, Mention, Members));
  return Entry->second = All;
}

/// The right side, if S assigns to Target and nothing uses the result.
static const Expr *assignedTo(const Expr *Target, const Stmt *S,
                              const Body &In) {
  const Stmt *Outer = In.parent(S);
  if (isa_and_nonnull<FullExpr>(Outer))
    Outer = In.parent(Outer);
  if (isa_and_nonnull<Expr, DeclStmt, ReturnStmt>(Outer))
    return nullptr;
  if (const auto *Plain = dyn_cast<BinaryOperator>(S))
    return Plain->getOpcode() == BO_Assign && Plain->getLHS() == Target
               ? Plain->getRHS()
               : nullptr;
  const auto *Call = dyn_cast<CXXOperatorCallExpr>(S);
  return Call && Call->getDirectCallee() &&
                 isPlainCopy(*Call->getDirectCallee()) &&
                 Call->getArg(0) == Target
             ? Call->getArg(1)
             : nullptr;
}

// const is no proof, for whoever gets the view may cast it away.
bool PossibleValues::isOnlyRead(const Body &In, const Expr *View) {
  const Stmt *User = In.parent(View);
  if (const auto *Cast = dyn_cast_or_null<ImplicitCastExpr>(User))
    return Cast->getCastKind() == CK_LValueToRValue || isOnlyRead(In, Cast);
  if (const auto *Construct = dyn_cast_or_null<CXXConstructExpr>(User))
    return isPlainCopy(*Construct->getConstructor());
  const auto *Call = dyn_cast_or_null<CallExpr>(User);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  if (!Callee)
    return false;
  if (isPlainCopy(*Callee))
    return true;
  // The libraries keep to const, but std::min hands the view back.
  if (!Tokens.isRecorded(Callee->getLocation()))
    return Call->isGLValue() ? isOnlyRead(In, Call)
                             : Call->getType()->isVoidType() ||
                                   Call->getType()->isArithmeticType() ||
                                   Call->getType()->isEnumeralType();

  const FunctionDecl *Definition = Callee->getDefinition();
  const size_t Index = llvm::find(Call->arguments(), View) - Call->arg_begin();
  return Definition && !isa<CXXMethodDecl>(Definition) &&
         Index < Definition->getNumParams() &&
         isOnlyRead(*Definition->getParamDecl(Index));
}

bool PossibleValues::isOnlyRead(const ParmVarDecl &Parameter) {
  // A parameter that is handed back to itself finds `false` here.
  auto [Entry, IsNew] = OnlyRead.try_emplace(&Parameter);
  const auto Readers = Users.lookup(&Parameter);
  if (!IsNew || !Parameter.getType()->isReferenceType() ||
      Unread.mayName(Parameter) ||
      (Readers.empty() && Parameter.isReferenced()))
    return Entry->second;
  for (const Body *In : Readers)
    for (const DeclRefExpr *Mention : In->mentionsOf(&Parameter))
      if (const Values Stored = storedBy(*In, Mention, {});
          !Stored || !Stored->empty())
        return false;
  return Entry->second = true;
}

Values PossibleValues::storedBy(const Body &In, const Expr *Mention,
                                const Path &Members) {
  Values Nothing(std::in_place);
  Path Named;
  const Stmt *User = In.parent(Mention);
  for (; isa_and_nonnull<ParenExpr, MemberExpr, ConditionalOperator>(User);
       User = In.parent(User)) {
    if (const auto *Member = dyn_cast<MemberExpr>(User)) {
      if (!isa<FieldDecl>(Member->getMemberDecl()))
        return std::nullopt;
      Named.push_back(Member->getMemberDecl()->getName());
    }
    Mention = cast<Expr>(User);
  }
  if (!User)
    return std::nullopt;
  // The lambda's own mentions are looked at too.
  if (const auto *Lambda = dyn_cast<LambdaExpr>(User))
    return llvm::none_of(Lambda->captures(),
                         [&](const LambdaCapture &Each) {
                           return Lambda->isInitCapture(&Each);
                         })
               ? Nothing
               : std::nullopt;
  if (const auto *Address = dyn_cast<UnaryOperator>(User);
      Address && Address->getOpcode() == UO_AddrOf) {
    const auto *Cast = dyn_cast_or_null<ImplicitCastExpr>(In.parent(User));
    return Cast && Cast->getType()->isPointerType() &&
                   Cast->getType()->getPointeeType().isConstQualified() &&
                   isOnlyRead(In, Cast)
               ? Nothing
               : std::nullopt;
  }
  if (const auto *Cast = dyn_cast<ImplicitCastExpr>(User))
    return Cast->getCastKind() == CK_LValueToRValue ||
                   (Cast->getType().isConstQualified() && isOnlyRead(In, Cast))
               ? Nothing
               : std::nullopt;

  const Expr *Value = assignedTo(Mention, User, In);
  if (!Value || Unread.mayRedefine(*Value))
    return std::nullopt;
  if (!llvm::equal(ArrayRef(Members).take_front(Named.size()), Named))
    return Nothing;
  return of(Value, ArrayRef(Members).drop_front(Named.size()));
}

} // namespace regopt
