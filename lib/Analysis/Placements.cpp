#include "Analysis/Placements.h"

#include "Analysis/Cuda.h"
#include "Analysis/ElementCopies.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace regopt {
namespace {

/// Beyond this many copies of a loop's body, selects are the lesser evil.
constexpr unsigned MaxUnrolledCopies = 1024;
/// Beyond this many selects an access, shared memory is faster.
constexpr unsigned MaxCheapSelects = 16;

/// The element type of a built-in array or of `std::array` in any namespace.
QualType elementOf(QualType T, const ASTContext &Context) {
  if (const ArrayType *Array = Context.getAsConstantArrayType(T))
    return Array->getElementType();
  const auto *Class = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
      T->getAsCXXRecordDecl());
  if (Class && Class->getName() == "array" &&
      StringRef(Class->getQualifiedNameAsString()).contains("std::"))
    return Class->getTemplateArgs()[0].getAsType();
  return {};
}

/// A mention of an array with the subscripts written after it.
struct Access {
  const Expr *Element;
  SmallVector<const Expr *, 2> Indices;
};

class PlacementReader {
public:
  PlacementReader(const FunctionModel &Model, const Local &L, MarkFacts &Mark)
      : Model(Model), Tokens(Model.Tokens), Context(Model.Context), L(L),
        Mark(Mark), Facts(Mark.Variable.emplace()) {}

  void read(const BlockEntry &Declaration) {
    Facts.Name = L.name();
    Facts.Declarator = Tokens.spotOf(L.Declared, Model.onHostToo());
    Facts.After = Tokens.spotAfter(Declaration.Last, Model.onHostToo());
    if (Mark.FromPattern)
      return;
    const auto *Construct =
        dyn_cast_or_null<CXXConstructExpr>(L.variable()->getInit());
    Facts.HasInitializer =
        L.variable()->hasInit() && !(Construct && !Construct->getNumArgs() &&
                                     Construct->getConstructor()->isTrivial());
    Facts.Bytes = bytesOf(L.type(), Context);
    Element = L.type();
    for (; !elementOf(Element, Context).isNull(); ++Rank)
      Element = elementOf(Element, Context);
    Facts.Rank = Rank;

    collectUses(Model);
    if (Mark.Parsed.Place == Placement::Registers)
      checkRegisters();
    if (!Facts.Rank)
      Element = L.type();
    Facts.ElementBytes = bytesOf(Element, Context);
    Facts.Alignment = Context.getTypeAlignInChars(Element).getQuantity();
    if (L.variable()->getMaxAlignment() && !Facts.Rank)
      Facts.Alignment = Context.getDeclAlign(L.variable()).getQuantity();
  }

private:
  Diagnostic &refuse(TokenIndex At, const Twine &Why) {
    return Mark.Problems
        .error(Tokens.position(At),
               "cannot keep '" + Facts.Name + "' in registers: " + Why)
        .note(Mark.where(), "asked for here");
  }

  Access accessOf(const Body &In, const DeclRefExpr &Mention) const {
    Access A{&Mention, {}};
    while (A.Indices.size() < Rank) {
      const Stmt *Outer = In.writtenParent(A.Element);
      const Expr *Base = nullptr, *Index = nullptr;
      if (const auto *Builtin = dyn_cast_or_null<ArraySubscriptExpr>(Outer))
        std::tie(Base, Index) = std::pair(Builtin->getLHS(), Builtin->getRHS());
      else if (const auto *Call = dyn_cast_or_null<CXXOperatorCallExpr>(Outer);
               Call && Call->getOperator() == OO_Subscript)
        std::tie(Base, Index) = std::pair(Call->getArg(0), Call->getArg(1));
      if (!Base || Base->IgnoreParenImpCasts() != A.Element)
        break;
      A.Element = cast<Expr>(Outer);
      A.Indices.push_back(Index);
    }
    return A;
  }

  /// Looks into the lambdas that capture the variable too.
  void collectUses(const FunctionModel &In) {
    const Local *Seen = In.Names.find(L.Decl);
    if (!Seen)
      return;
    for (const Use &U : Seen->Uses) {
      const auto *Lambda = dyn_cast_or_null<LambdaExpr>(
          U.Mention ? captureOf(In.Code, *U.Mention) : nullptr);
      if (Lambda) {
        if (!U.Does.Captured)
          keepInOnePiece(U.At, "a lambda copies it");
        for (const FunctionDecl *Operator : callOperators(*Lambda))
          if (const Body *Inner = In.Whole.Definitions.of(Operator);
              Inner && !Operator->isDependentContext())
            collectUses(In.Whole.modelOf(*Inner));
      } else if (namesOriginal(In, U)) {
        addUse(U.At, PlacedUse::Unevaluated);
      } else if (U.Mention) {
        addAccess(In, U, accessOf(In.Code, *U.Mention));
      }
    }
  }

  /// Whether the use needs the variable as declared, and not its placed copy.
  bool namesOriginal(const FunctionModel &In, const Use &U) const {
    if (!U.Mention && isShadowedInLambda(In, U.At))
      return false;
    return In.Names.isUnevaluated(U) || In.Names.isCompileTime(U) ||
           (Mark.Parsed.Place == Placement::Shared && U.Mention &&
            In.Code.contains(L.Statement, U.Mention));
  }

  bool isShadowedInLambda(const FunctionModel &In, TokenIndex At) const {
    return In.Names.insideLambda(At) &&
           llvm::any_of(In.Code.Nodes, [&](const Stmt *S) {
             const auto *Lambda = dyn_cast<LambdaExpr>(S);
             const Body *Code =
                 Lambda ? In.Whole.Definitions.of(Lambda->getCallOperator())
                        : nullptr;
             if (!Code)
               return false;
             const FunctionModel &Inner = In.Whole.modelOf(*Code);
             return Inner.Names.lookup(L.Decl->getIdentifier(), At) ||
                    isShadowedInLambda(Inner, At);
           });
  }

  /// The lambda that captures Mention by its name, implicitly or not.
  static const Stmt *captureOf(const Body &In, const DeclRefExpr &Mention) {
    const Stmt *Outer = In.writtenParent(&Mention);
    while (
        isa_and_nonnull<OpaqueValueExpr, ArrayInitLoopExpr, CXXConstructExpr>(
            Outer))
      Outer = In.writtenParent(Outer);
    if (const auto *Lambda = dyn_cast_or_null<LambdaExpr>(Outer))
      for (auto [Capture, Init] :
           llvm::zip(Lambda->captures(), Lambda->capture_inits()))
        if (Lambda->isInitCapture(&Capture) && In.contains(Init, &Mention))
          return nullptr;
    return Outer;
  }

  void addUse(TokenIndex At, PlacedUse::KindType Kind) {
    bool Edited = Mark.Parsed.Place == Placement::Registers
                      ? Kind > PlacedUse::Unevaluated
                      : (Kind == PlacedUse::Unevaluated) ==
                            (Mark.Parsed.Place == Placement::Shared);
    Facts.Uses.push_back({Edited
                              ? Tokens.spotOf(At, Model.onHostToo())
                              : Spot{Tokens.span(Tokens[At].Tok.getLocation())},
                          Kind, Rank});
  }

  void keepInOnePiece(TokenIndex At, const Twine &Why) {
    if (std::exchange(Facts.Rank, 0) && Mark.Parsed.Place == Placement::Shared)
      Mark.Problems
          .warning(Tokens.position(At),
                   "'" + Facts.Name +
                       "' is not interleaved in shared memory, "
                       "because " +
                       Why)
          .advise("threads that use different indices at once may meet bank "
                  "conflicts");
  }

  void addAccess(const FunctionModel &In, const Use &U, const Access &A) {
    bool ToElement = A.Indices.size() == Rank;
    // From an element's address, arithmetic can reach its neighbours.
    const auto *AddressOf =
        dyn_cast_or_null<UnaryOperator>(In.Code.writtenParent(A.Element));
    bool ByAddress = AddressOf && AddressOf->getOpcode() == UO_AddrOf;
    if (!ToElement || ByAddress || U.Does.Leaks ||
        llvm::any_of(U.Does.Subscripts,
                     [&](const Subscript &S) {
                       return !llvm::is_contained(A.Indices, S.second) &&
                              Element->isScalarType();
                     }) ||
        U.Does.Widened)
      keepInOnePiece(U.At, "this use needs its elements side by side");
    if (Mark.Parsed.Place != Placement::Registers)
      return addUse(U.At, PlacedUse::Plain);

    if (U.Does.Leaks) {
      refuse(U.At, "its address escapes here")
          .advise("pass elements by value, or use 'place(shared)'");
      return;
    }
    if (const auto *Each = dyn_cast_or_null<CXXForRangeStmt>(
            In.Code.parent(In.Code.parent(In.Code.fullExpression(U.Mention))));
        Each && In.Code.contains(Each->getRangeStmt(), U.Mention))
      unroll(In, *Each);
    bool Selects = false;
    for (auto [Where, Index] : U.Does.Subscripts) {
      if (!Model.Whole.Functions.contains(Where))
        continue;

      bool Own = ToElement && llvm::is_contained(A.Indices, Index);
      if (makeConstant(Model.Whole.modelOf(*Where), Index, Own))
        continue;
      Selects = true;
      const Stmt *Owner = In.Code.parent(In.Code.fullExpression(U.Mention));
      if (!Own || ByAddress || !U.Does.Aliases.empty() || U.Does.Returned ||
          U.Does.Widened ||
          (U.Does.Writes && isa_and_nonnull<AsmStmt>(Owner))) {
        refuse(U.At, "this use reaches it with a run-time index that cannot "
                     "become selects")
            .note(Tokens.position(Index->getBeginLoc()), "the index is here")
            .advise("read or assign the element of '" + Facts.Name +
                    "' directly, or use 'place(shared)'");
        return;
      }
    }
    PlacedUse::KindType Kind = !Selects                     ? PlacedUse::Plain
                               : !U.Does.Writes             ? PlacedUse::Read
                               : isDirectUpdate(In.Code, A) ? PlacedUse::Update
                                                            : PlacedUse::Modify;
    addUse(U.At, Kind);
    Statements[In.Code.fullExpression(U.Mention)].push_back(
        {&In.Code, &U, A.Element, Kind});
  }

  bool isDirectUpdate(const Body &In, const Access &A) const {
    const Stmt *Operation = In.writtenParent(A.Element);
    const auto *Unary = dyn_cast_or_null<UnaryOperator>(Operation);
    const auto *Binary = dyn_cast_or_null<BinaryOperator>(Operation);
    if (!Element->isScalarType() ||
        !((Unary && Unary->isIncrementDecrementOp()) ||
          (Binary && Binary->isAssignmentOp())))
      return false;
    // The result must be dropped or read, since it will be a copy.
    const Stmt *Outer = In.parent(Operation);
    while (isa_and_nonnull<ParenExpr>(Outer))
      Outer = In.parent(Outer);
    const auto *Cast = dyn_cast_or_null<CastExpr>(Outer);
    const auto *Comma = dyn_cast_or_null<BinaryOperator>(Outer);
    return !isa<Expr>(Outer) || cast<Expr>(Operation)->isPRValue() ||
           isa<FullExpr>(Outer) || (Comma && Comma->isCommaOp()) ||
           (Cast && Cast->isPRValue());
  }

  /// Whether Index is constant, given that the loops noted here are unrolled.
  /// Where selects are possible, they are chosen over any doubt.
  bool makeConstant(const FunctionModel &In, const Expr *Index,
                    bool CanSelect) {
    if (In.Values.isRuntime(Index))
      return false;
    llvm::SetVector<const Local *> Inputs = In.Values.dependencies(Index);
    if (CanSelect && llvm::any_of(Inputs, [](const Local *Input) {
          return !Input->Statement && !Input->isLanguageConstant();
        }))
      return false;
    SmallVector<const Stmt *> Loops;
    uint64_t Copies = 1;
    for (const Stmt *S = Index; S; S = In.Code.parent(S)) {
      if (!isLoop(*S) || llvm::none_of(Inputs, [&](const Local *Input) {
            return llvm::any_of(
                Input->usesIn(In.firstOf(*S), Tokens.indexOf(S->getEndLoc())),
                [](const Use &U) { return U.Does.Writes; });
          }))
        continue;
      Loops.push_back(S);
      Copies *= tripCount(*S, Context).value_or(1);
      if (Copies > MaxUnrolledCopies)
        return false;
    }
    for (const Stmt *Loop : Loops)
      unroll(In, *Loop);
    return true;
  }

  void unroll(const FunctionModel &In, const Stmt &Loop) {
    if (!isa_and_nonnull<AttributedStmt>(In.Code.parent(&Loop)) &&
        Unrolled.insert(&Loop).second)
      Facts.LoopsToUnroll.push_back(
          Tokens.spotBefore(In.firstOf(Loop), In.onHostToo()));
  }

  void checkRegisters() {
    for (const auto &[Statement, Together] : Statements)
      if (std::optional<CopyClash> Clash =
              findCopyClash(Together, L.Total.Captured))
        refuse(Clash->Copy->At, "this statement reaches it twice, once by "
                                "reference with a run-time index")
            .note(Tokens.position(Clash->Other->getBeginLoc()),
                  "the other use is here")
            .advise(
                "copy the element to a variable first, or use 'place(shared)'");
    auto Selected = llvm::find_if(Facts.Uses, [](const PlacedUse &U) {
      return U.Kind >= PlacedUse::Read;
    });
    unsigned Selects = llvm::divideCeil(Facts.Bytes, 4);
    if (Selected != Facts.Uses.end() && Selects > MaxCheapSelects)
      Mark.Problems
          .warning(Selected->Name.Span.Begin,
                   "each run-time index into '" + Facts.Name +
                       "' costs about " + Twine(Selects) + " selects")
          .note(Mark.where(), "'place(shared)' is likely to be faster");
  }

  const FunctionModel &Model;
  const Recording &Tokens;
  ASTContext &Context;
  const Local &L;
  MarkFacts &Mark;
  PlacementFacts &Facts;
  QualType Element;
  unsigned Rank = 0;
  llvm::DenseSet<const Stmt *> Unrolled;
  llvm::MapVector<const Expr *, SmallVector<ElementUse, 2>> Statements;
};

/// Why the variable cannot have any placement, or empty.
StringRef obstacle(const FunctionModel &Model, const Local &L) {
  if (!L.isOwnObject() || L.variable()->isStaticLocal())
    return "it is not a thread's own object";
  if (L.isLanguageConstant() && !Model.Code.Function.isDependentContext() &&
      L.variable()->getType()->isScalarType())
    return "it is a compile-time constant";
  if (L.type()->isVariablyModifiedType())
    return "its size is not a constant";
  if (!Model.Code.Function.isDependentContext() &&
      (!isPlainBytes(L.type(), Model.Context) ||
       Model.Whole.Mentions.constructionLeaks(L.variable()->getInit())))
    return "its type is volatile or cannot be copied as bytes";
  return "";
}

} // namespace

const Local *describePlacement(const FunctionModel &Model, const Jumps &Flow,
                               const BlockEntry *Next, MarkFacts &Mark) {
  const auto *Declaration =
      Next ? dyn_cast<DeclStmt>(Next->Statement) : nullptr;
  SmallVector<const Local *, 1> Variables;
  if (Declaration)
    for (const Decl *D : Declaration->decls())
      if (isa<VarDecl>(D))
        Variables.push_back(Model.Names.find(D));
  if (Variables.size() != 1) {
    Mark.Problems.error(Mark.where(),
                        Variables.empty()
                            ? "'place' must stand just before the declaration "
                              "of a local variable"
                            : "'place' applies to one variable; give it a "
                              "declaration of its own");
    return nullptr;
  }
  const Local &L = *Variables.front();
  auto Refuse = [&](const Twine &Why, TokenIndex At, const Twine &Note) {
    Mark.Problems.error(Mark.where(), "cannot place '" + L.name() + "': " + Why)
        .note(Model.Tokens.position(At), Note);
    return nullptr;
  };
  if (StringRef Why = obstacle(Model, L); !Why.empty())
    return Refuse(Why, L.Declared, "declared here");
  if (Mark.Parsed.Place == Placement::Shared) {
    if (L.variable()->isConstexpr())
      return Refuse("it is a compile-time constant", L.Declared,
                    "declared here");
    if (const Jump *Past = Flow.into(L.Declared, L.ScopeEnd))
      return Refuse("a jump passes its declaration", Past->From,
                    "the jump is here; declare the variable before it");
  }
  PlacementReader(Model, L, Mark).read(*Next);
  return &L;
}

} // namespace regopt
