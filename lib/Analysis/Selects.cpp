#include "Analysis/Selects.h"

#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace regopt {
namespace {

/// Beyond this many copies of a loop's body, selects are the lesser evil.
constexpr unsigned MaxUnrolledCopies = 1024;

class SelectChooser {
public:
  SelectChooser(const FunctionModel &Model, const PlacedUses &Uses)
      : Model(Model), Tokens(Model.Tokens), Uses(Uses) {}

  Selection choose() {
    for (const Access &A : Uses.Accesses)
      Chosen.Uses.push_back(choose(A));
    return std::move(Chosen);
  }

private:
  Select choose(const Access &A) {
    Select Use{{A, A.Of->Does, PlacedUse::Plain}};
    if (const Stmt *Loop = A.rangeFor())
      unroll(*A.In, *Loop);
    for (auto [Where, Index] : Use.Does.Subscripts) {
      bool Own =
          A.Indices.size() == Uses.Rank && llvm::is_contained(A.Indices, Index);
      if (Use.IsOwnIndex && Model.Whole.Functions.contains(Where) &&
          !makeConstant(Model.Whole.modelOf(*Where), Index, Own)) {
        Use.RuntimeIndex = Index;
        Use.IsOwnIndex = Own;
      }
    }
    const PlacedUse::KindType Kind = !Use.Does.Writes    ? PlacedUse::Read
                                     : isDirectUpdate(A) ? PlacedUse::Update
                                                         : PlacedUse::Modify;
    if (Use.RuntimeIndex)
      Use.Kind = Kind;
    if (A.Indices.size() == Uses.Rank && Use.Does.Aliases.empty() &&
        !Use.Does.Returned && !Use.Does.Strays)
      Use.IfSelected = Kind;
    return Use;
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
    // The operand is passed on by value, which would change how it converts.
    if (const Expr *Operand =
            Binary ? Binary->getRHS()->IgnoreUnlessSpelledInSource() : nullptr;
        Operand && (Operand->IgnoreParens()->refersToBitField() ||
                    Operand->getType()->isRecordType()))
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
    if (!isa_and_nonnull<AttributedStmt>(In.Code.parent(&Loop)))
      Chosen.LoopsToUnroll[&Loop] = &In;
  }

  const FunctionModel &Model;
  const Recording &Tokens;
  const PlacedUses &Uses;
  Selection Chosen;
};

} // namespace

Selection chooseSelects(const FunctionModel &Model, const PlacedUses &Uses) {
  return SelectChooser(Model, Uses).choose();
}

} // namespace regopt
