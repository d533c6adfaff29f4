// A call runs a region's statements in a lambda, in a function of their own. A
// variable is used in place, unless a copy cannot be told from it.
#include "Analysis/Cuda.h"
#include "Analysis/Legality.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace regopt {

bool extendsTemporary(const Stmt *Init) {
  const auto *Temporary = dyn_cast_or_null<MaterializeTemporaryExpr>(Init);
  return (Temporary && Temporary->getExtendingDecl()) ||
         (Init && !isa<LambdaExpr>(Init) &&
          llvm::any_of(Init->children(), extendsTemporary));
}

/// Passing it by value copies its bytes. A constructor such as `T(U &&)` would
/// be preferred to the one that does.
static bool isPlainValue(QualType T, const ASTContext &Context) {
  auto IsGreedy = [&](const Decl *D) {
    const auto *Constructor =
        dyn_cast_or_null<CXXConstructorDecl>(D->getAsFunction());
    if (!Constructor || Constructor->param_empty() ||
        Constructor->getMinRequiredArguments() > 1)
      return false;
    const QualType First =
        Constructor->getParamDecl(0)->getType().getNonPackExpansionType();
    const QualType Taken = First.getNonReferenceType();
    return First->isReferenceType() && !Taken.isConstQualified() &&
           (Taken->isTemplateTypeParmType() ||
            (First->isLValueReferenceType() &&
             (Taken->isDependentType() || Taken->isRecordType())));
  };
  const CXXRecordDecl *Record =
      Context.getBaseElementType(T)->getAsCXXRecordDecl();
  return isPlainBytes(T, Context) &&
         (!Record || llvm::none_of(Record->decls(), IsGreedy));
}

Verdict Legality::ofLargerFrame() const {
  if (ofSharedMemory())
    return Refusal{"it would take stack that a recursion may need"};
  return std::nullopt;
}

Verdict Legality::ofCalls() const {
  if (Model.Whole.inlinePtx().mayHaveFlights(Model.Code))
    return Refusal{"it would move registers that an asynchronous instruction "
                   "may be using"};
  if (Verdict No = ofLargerFrame())
    return No;
  return ofAnyChange();
}

Verdict Legality::ofSplitting(const Stmt &S) const {
  if (Model.Whole.inlinePtx().needsCarry(Model.Code, &S))
    return Refusal{"a carry flag"};
  return std::nullopt;
}

Verdict Legality::ofCall(const Stretch &Region) const {
  InlinePtx &Ptx = Model.Whole.inlinePtx();
  auto Refuse = [&](TokenIndex At, const Twine &Note) {
    Refusal No = error("a call cannot separate pieces of inline PTX that share "
                       "a carry flag or a register",
                       At, Note);
    No.Notes.push_back(
        {{}, "keep them on one side, or use 'boundary(barrier)'"});
    return No;
  };
  std::vector<std::pair<const Stmt *, TokenIndex>> Edges = {
      {Region.Start, Region.First}, {Region.Past, Region.Last + 1}};
  for (const Jump &J : Flow.from(Region.First, Region.Last))
    if (J.To < Region.First || J.To > Region.Last)
      Edges.emplace_back(isa<ReturnStmt>(J.Statement) ? nullptr : J.Statement,
                         J.From);
  for (auto [Edge, At] : Edges)
    if (Ptx.surelyNeedsCarry(Model.Code, Edge))
      return Refuse(At, "a later piece needs the carry flag as it is here");

  std::optional<TokenIndex> Inside;
  bool Outside = false;
  for (const Stmt *S : Ptx.scopePiecesIn(Model.Code)) {
    const TokenIndex At = Model.firstOf(*S);
    if (At < Region.First || At > Region.Last)
      Outside = true;
    else if (!Inside)
      Inside = At;
  }
  if (Inside && (Outside || Ptx.sharesScopeWithCallers(Model.Code)))
    return Refuse(*Inside, "this piece depends on another");

  const bool IsLeftForOthers =
      Model.Whole.OutputIsKept &&
      Model.Whole.calls().hasUnseenCallers(Model.Code) &&
      Ptx.leavesCarry(Model.Code, *Region.Past);
  if (IsLeftForOthers || llvm::any_of(Edges, [&](const auto &Edge) {
        return Ptx.needsCarry(Model.Code, Edge.first);
      }))
    return Refusal{"other code may need the carry flag that inline PTX sets"};
  return ofCalls();
}

Verdict Legality::ofMoving(const BlockEntry &Entry,
                           const Stretch &Region) const {
  if (const auto *Marked = dyn_cast<AttributedStmt>(Entry.Statement);
      Marked && isa<NullStmt>(Marked->getSubStmt()))
    return Refusal{"its attribute belongs to the 'switch'"};
  if (Verdict No = ofMovingTokens(Entry.First, Entry.Last))
    return No;
  if (Verdict No = ofMovingNames(Entry, Region))
    return No;
  if (!isDependent())
    for (const Stmt *S : Model.nodesIn(Entry.First, Entry.Last))
      if (Verdict No = ofMovingNode(*S, Region))
        return No;
  return std::nullopt;
}

Verdict Legality::ofMovingTokens(TokenIndex First, TokenIndex Last) const {
  for (TokenIndex At = First; At <= Last; ++At) {
    const Token &Tok = Model.Tokens[At].Tok;
    if (Model.Tokens[At].Origin == RecordedToken::Unparsed) {
      if (Tok.isOneOf(tok::kw_return, tok::kw_break, tok::kw_continue,
                      tok::kw_goto))
        return Refusal{"it has a jump in an inactive '#if' branch"};
    } else if (Tok.isOneOf(tok::kw___func__, tok::kw___FUNCTION__,
                           tok::kw___PRETTY_FUNCTION__)) {
      if (Model.Names.insideLambda(At))
        return Refusal{"a lambda in it asks for the name of its function"};
    } else if (Tok.is(tok::kw___builtin_FUNCTION)) {
      return Refusal{"it asks for the name of its function"};
    } else if (Tok.is(tok::identifier) &&
               llvm::is_contained({"alloca", "__builtin_alloca"},
                                  Tok.getIdentifierInfo()->getName())) {
      return Refusal{
          "memory from 'alloca' ends with the function that asks for it"};
    } else if (Tok.is(tok::kw___attribute) && Model.onHostToo() &&
               Model.Names.insideLambda(At)) {
      return Refusal{"nvcc ties an extended lambda to the function around it"};
    }
  }
  return std::nullopt;
}

Verdict Legality::ofMovingNames(const BlockEntry &Entry,
                                const Stretch &Region) const {
  for (const Local *L : Model.Names.usedIn(Entry.First, Entry.Last)) {
    if (!L->isVariable() || L->Declared >= Entry.First ||
        L->isLanguageConstant())
      continue;
    auto AnyUse = [&](llvm::function_ref<bool(const Use &)> Holds) {
      return llvm::any_of(L->usesIn(Entry.First, Entry.Last), Holds);
    };
    const CXXRecordDecl *Record = L->type()->getAsCXXRecordDecl();
    if (Record && Record->isAnonymousStructOrUnion())
      return Refusal{"no lambda can capture an anonymous union"};
    if (!isDependent() && AnyUse([&](const Use &U) {
          return U.Mention && !passesRestricted(*L);
        }))
      return Refusal{"'" + L->name() +
                     "' may hold or lead to an address from a '__restrict__' "
                     "pointer, which nvcc cannot follow into a call"};
    if (const auto *Binding = dyn_cast<BindingDecl>(L->Decl)) {
      if (Binding->getBinding() && Binding->getBinding()->refersToBitField())
        return Refusal{"no lambda can capture a bit-field"};
      if (kindOf(*L, Region) != NameFacts::Value &&
          AnyUse([&](const Use &U) { return Model.Names.queriesType(U); }))
        return Refusal{"it asks for the type of '" + L->name() + "'"};
      continue;
    }
    if (L->Declared >= Region.First)
      continue;
    if (L->isOwnObject() && AnyUse([&](const Use &U) {
          return U.Does.Alignment > localAlignmentOf(*L->variable());
        }))
      return Refusal{"it casts '" + L->name() +
                     "' to a type that needs more alignment; add 'alignas'"};
    const bool IsEmpty = Record && Record->hasDefinition() && Record->isEmpty();
    if (!IsEmpty &&
        AnyUse([&](const Use &U) { return Model.Names.isCompileTime(U); }))
      return Refusal{"a constant expression in it names '" + L->name() + "'"};
  }
  return std::nullopt;
}

/// nvcc follows an address into a call only as a pointer or a reference of its
/// own, and never to a variable that the call can change.
bool Legality::passesRestricted(const Local &L) const {
  const Taint Found = Model.Whole.addresses().of(*cast<ValueDecl>(L.Decl));
  return !Found || (!Found.LeadsTo && (L.type()->isPointerOrReferenceType() ||
                                       L.type()->isIntegerType()));
}

Verdict Legality::ofMovingNode(const Stmt &S, const Stretch &Region) const {
  if (isa<CXXThisExpr>(S) && ofHoldingThrough(nullptr))
    return Refusal{"'this' may lead to an address from a '__restrict__' "
                   "pointer, which nvcc cannot follow into a call"};
  if (const auto *Name = dyn_cast<DeclRefExpr>(&S))
    if (const auto *V = dyn_cast<VarDecl>(Name->getDecl());
        V && !isAutomatic(*V) && Model.Whole.addresses().of(*V))
      return Refusal{"'" + V->getNameAsString() +
                     "' may hold an address from a '__restrict__' pointer, "
                     "which nvcc cannot follow into a call"};
  // Its own function may move from a variable that it returns, and a lambda
  // may not.
  if (const auto *Moved = dyn_cast<ImplicitCastExpr>(&S);
      Moved && Moved->isXValue() && namedVariable(Moved) &&
      Moved->getType()->isRecordType() &&
      (!isPlainBytes(Moved->getType(), Model.Context) ||
       !Model.Context.hasSameUnqualifiedType(
           Moved->getType(), Model.Code.Function.getReturnType())))
    return Refusal{"it moves from the variable that it returns"};
  // The compiler rounds `expf` of a constant better than the GPU does.
  if (const auto *Call = dyn_cast<CallExpr>(&S);
      Call && !Model.Whole.Codegen.Fuses &&
      Model.Whole.rounding().isInexact(*Call))
    for (const Expr *Argument : Call->arguments())
      if (!Model.Values.isRuntime(Argument))
        for (const Local *L : Model.Values.dependencies(Argument))
          if (L->Declared < Region.First && !L->isLanguageConstant())
            return Refusal{
                "nvcc works out a function of '" + L->name() +
                "' at compile time, and -fmad=false asks for the same bits"};
  return std::nullopt;
}

/// Captured by copy in a lambda that cannot change it. Passing such a copy as
/// an argument takes a list of all the captures, in order, which cannot name a
/// pack, stand before an implicit `this` or make the lambda capture a constant.
bool Legality::isCapturedConstant(const Local &L) const {
  if (!ListsCaptures)
    ListsCaptures = llvm::none_of(Model.Names.All, [](const Local &Any) {
      return Any.Captured &&
             (Any.IsPack ||
              (Any.isLanguageConstant() && llvm::any_of(Any.Uses, [](auto &U) {
                 return U.Mention && U.Mention->isNonOdrUse() == NOUR_None;
               })));
    });
  const auto *Operator = dyn_cast<CXXMethodDecl>(&Model.Code.Function);
  auto IsImplicitThis = [](const LambdaCapture &C) {
    return C.capturesThis() && C.isImplicit();
  };
  return Operator && Operator->getParent()->isLambda() && *ListsCaptures &&
         Operator->isConst() &&
         llvm::none_of(Operator->getParent()->captures(), IsImplicitThis) &&
         !L.type()->isArrayType() && !L.Total.Writes &&
         llvm::any_of(
             Operator->getParent()->captures(), [&](const LambdaCapture &C) {
               return C.capturesVariable() && C.getCapturedVar() == L.Decl &&
                      C.getCaptureKind() == LCK_ByCopy;
             });
}

/// A plain member of a struct that the structured binding holds by value.
bool Legality::isOwnBinding(const Local &L) const {
  const auto &Binding = cast<BindingDecl>(*L.Decl);
  const auto *Member = dyn_cast_or_null<MemberExpr>(Binding.getBinding());
  const auto *Whole = cast<DecompositionDecl>(Binding.getDecomposedDecl());
  return Member && !Member->refersToBitField() && !L.type()->isArrayType() &&
         !Member->getMemberDecl()->getType()->isReferenceType() &&
         isPlainBytes(Whole->getType(), Model.Context) &&
         !Model.Whole.Mentions.constructionLeaks(*Whole);
}

NameFacts::KindType Legality::kindOf(const Local &L,
                                     const Stretch &Region) const {
  const VarDecl *V = L.variable();
  if (!L.isVariable() || L.isLanguageConstant() || (V && !isAutomatic(*V)))
    return NameFacts::Static;
  if (L.IsPack || !L.Decl->getIdentifier() ||
      Model.Whole.Placed.lookup(L.Decl) != Placement::Registers)
    return NameFacts::Object;
  if (L.type()->isReferenceType())
    return V && !extendsTemporary(V->getInit()) ? NameFacts::Reference
                                                : NameFacts::Object;
  if (!isPlainValue(L.type(), Model.Context) ||
      (L.Captured && !isCapturedConstant(L)) ||
      (V && L.Statement && extendsTemporary(V->getInit())) ||
      (V ? V->getMaxAlignment() > Model.Context.getTypeAlign(L.type())
         : !isOwnBinding(L)))
    return NameFacts::Object;
  // A cast may count on the alignment that nvcc gives to an array in memory,
  // and a copy has only that of its type.
  const bool NeedsOwnAlignment =
      L.Total.Alignment > alignmentOf(L.type(), Model.Context) &&
      (L.type()->isArrayType() || L.Declared >= Region.First);
  const bool HasLastingAlias =
      Model.Names.hasAliasIn(L.Total, Region.First, Region.First - 1) ||
      Model.Names.hasAliasIn(L.Total, Region.BlockEnd, Region.Last);
  return L.Total.Leaks || HasLastingAlias || NeedsOwnAlignment ||
                 (Model.runtimeIndex(L) && !Model.Whole.Placed.contains(L.Decl))
             ? NameFacts::Object
             : NameFacts::Value;
}

Verdict Legality::ofUsingInPlace(const Local &L) const {
  if (!L.isVariable() || L.type()->isReferenceType())
    return std::nullopt;
  if (L.isOwnObject() && !isDependent() &&
      L.Total.Alignment > localAlignmentOf(*L.variable()))
    return Refusal{"a cast needs more alignment than it has in memory; add "
                   "'alignas'"};
  return ofHiding(L);
}

Verdict Legality::ofHandingBack(const Local &L) const {
  if (L.isVariable() && !Model.Whole.Codegen.Fuses && L.Statement &&
      L.type()->isArithmeticType() && !Model.Values.isRuntime(L, L.ScopeEnd) &&
      Model.Whole.rounding().reachesInexact(Model.Code))
    return Refusal{"nvcc may work out a function of it at compile time, and "
                   "-fmad=false asks for the same bits"};
  return ofHiding(L);
}

Verdict Legality::ofReturning() const {
  const FunctionDecl &F = Model.Code.Function;
  const QualType T = F.getReturnType();
  if (T->isVoidType())
    return std::nullopt;
  // `decltype(auto)` would make a reference of the value that is handed on.
  if (const AutoType *Deduced = T->getContainedAutoType();
      !isDependent() && ((Deduced && Deduced->isDecltypeAuto()) ||
                         !isPlainValue(T, Model.Context) ||
                         Model.Whole.Mentions.resultLeaks(Model.Code)))
    return Refusal{"what it returns cannot be passed on by copying"};
  if (Model.Whole.addresses().ofResult(F))
    return Refusal{"what it returns may come from a '__restrict__' pointer, "
                   "which nvcc cannot follow out of a call"};
  return std::nullopt;
}

} // namespace regopt
