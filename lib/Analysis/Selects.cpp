#include "Analysis/Selects.h"

#include "Analysis/ElementCopies.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace regopt {
namespace {

/// Beyond this many copies of a loop's body, selects are the lesser evil.
constexpr unsigned MaxUnrolledCopies = 1024;
/// Beyond this many selects an access, shared memory is faster.
constexpr unsigned MaxCheapSelects = 16;

/// Why a use cannot work on a copy of its element, and what to write instead.
struct Obstacle {
  StringRef Why, Advice;
};

class SelectChooser {
public:
  SelectChooser(const FunctionModel &Model, const Local &Array,
                const PlacedUses &Uses, MarkFacts &Mark)
      : Model(Model), Tokens(Model.Tokens), Array(Array), Uses(Uses),
        Mark(Mark), Facts(Mark.Variables.back()) {}

  void choose() {
    for (const Access &A : Uses.Accesses)
      if (std::optional<PlacedUse::KindType> Kind = kindOf(A))
        add(A, *Kind);
    for (const auto &[Whole, Together] : Statements)
      refuseClash(Together);
    warnOfCost();
  }

private:
  Diagnostic &refuse(TokenIndex At, const Twine &Why) {
    return Mark.Problems
        .error(Tokens.position(At),
               "cannot keep '" + Facts.Name + "' in registers: " + Why)
        .note(Mark.where(), "asked for here");
  }

  std::optional<PlacedUse::KindType> kindOf(const Access &A) {
    const Effects &Does = A.Of->Does;
    if (Does.Leaks) {
      refuse(A.Of->At, "its address escapes here")
          .advise("pass elements by value, or use 'place(shared)'");
      return std::nullopt;
    }
    if (const Stmt *Loop = A.rangeFor())
      unroll(*A.In, *Loop);
    bool Selects = false;
    for (auto [Where, Index] : Does.Subscripts) {
      bool Own =
          A.Indices.size() == Uses.Rank && llvm::is_contained(A.Indices, Index);
      if (!Model.Whole.Functions.contains(Where) ||
          makeConstant(Model.Whole.modelOf(*Where), Index, Own))
        continue;
      Selects = true;
      if (std::optional<Obstacle> Found = obstacleTo(A, Own)) {
        refuse(A.Of->At, Found->Why)
            .note(Tokens.position(Index->getBeginLoc()), "the index is here")
            .advise(Found->Advice + ", or use 'place(shared)'");
        return std::nullopt;
      }
    }
    if (!Selects)
      return PlacedUse::Plain;
    if (!Does.Writes)
      return PlacedUse::Read;
    return isDirectUpdate(A) ? PlacedUse::Update : PlacedUse::Modify;
  }

  static std::optional<Obstacle> obstacleTo(const Access &A, bool OwnIndex) {
    constexpr StringRef Copy =
        "work on a copy of the element and assign it back";
    const Effects &Does = A.Of->Does;
    if (!OwnIndex)
      return Obstacle{"this use reaches it with a run-time index that cannot "
                      "become selects",
                      "put the index directly after the array's name"};
    if (!Does.Aliases.empty() || Does.Returned)
      return Obstacle{"a reference or pointer to an element that is chosen at "
                      "run time would outlive this statement",
                      Copy};
    if (Does.Strays)
      return Obstacle{"this use reaches past an element that is chosen at run "
                      "time",
                      "name each element by itself"};
    if (Does.Writes &&
        isa_and_nonnull<AsmStmt>(A.In->Code.parent(A.fullExpression())))
      return Obstacle{"'asm' writes an element that is chosen at run time",
                      Copy};
    return std::nullopt;
  }

  void add(const Access &A, PlacedUse::KindType Kind) {
    TokenIndex At = A.Of->At;
    Facts.Uses.push_back({Kind == PlacedUse::Plain
                              ? Spot{Tokens.span(Tokens[At].Tok.getLocation())}
                              : Tokens.spotOf(At, Model.onHostToo()),
                          Kind, Uses.Rank});
    Statements[A.fullExpression()].push_back({A, A.Of->Does, Kind});
  }

  bool isDirectUpdate(const Access &A) const {
    const Body &In = A.In->Code;
    const Stmt *Operation = In.writtenParent(A.Element);
    const auto *Unary = dyn_cast_or_null<UnaryOperator>(Operation);
    const auto *Binary = dyn_cast_or_null<BinaryOperator>(Operation);
    if (!Uses.ElementType->isScalarType() ||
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
      Copies *= tripCount(*S, Model.Context).value_or(1);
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

  void refuseClash(ArrayRef<ElementUse> Together) {
    if (std::optional<CopyClash> Clash = findCopyClash(Array, Together))
      refuse(Clash->Copy, "this statement reaches it twice, once by reference "
                          "with a run-time index")
          .note(Tokens.position(Clash->Other->getBeginLoc()),
                "the other use is here")
          .advise(
              "copy the element to a variable first, or use 'place(shared)'");
  }

  void warnOfCost() {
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
  const Local &Array;
  const PlacedUses &Uses;
  MarkFacts &Mark;
  PlacementFacts &Facts;
  llvm::DenseSet<const Stmt *> Unrolled;
  llvm::MapVector<const Expr *, std::vector<ElementUse>> Statements;
};

} // namespace

void chooseSelects(const FunctionModel &Model, const Local &Array,
                   const PlacedUses &Uses, MarkFacts &Mark) {
  SelectChooser(Model, Array, Uses, Mark).choose();
}

} // namespace regopt
