#include "Analysis/Placements.h"

#include "Analysis/Cuda.h"
#include "Analysis/Restricts.h"
#include "Analysis/Selects.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace regopt {
namespace {

class PlacementReader {
public:
  PlacementReader(const FunctionModel &Model, const Local &L, MarkFacts &Mark)
      : Model(Model), Tokens(Model.Tokens), L(L), Mark(Mark),
        Facts(Mark.Variables.emplace_back()) {}

  void read(const BlockEntry &Declaration) {
    Facts.Name = L.name();
    Facts.Declarator = Tokens.spotOf(L.Declared, Model.onHostToo());
    Facts.After = Tokens.spotAfter(Declaration.Last, Model.onHostToo());
    if (Mark.FromPattern)
      return;
    Facts.HasInitializer = hasInitializer(*L.variable());
    Facts.Bytes = bytesOf(L.type(), Model.Context);
    Uses = findPlacedUses(Model, L);
    if (Mark.Parsed.Place == Placement::Registers)
      chooseSelects(Model, L, Uses, Mark);
    else if (Mark.Parsed.Place == Placement::Local)
      readLocal();
    else
      readShared();
  }

private:
  void addUse(TokenIndex At, PlacedUse::KindType Kind, bool Edited) {
    Facts.Uses.push_back({Edited
                              ? Tokens.spotOf(At, Model.onHostToo())
                              : Spot{Tokens.span(Tokens[At].Tok.getLocation())},
                          Kind, Uses.Rank});
  }

  /// What the casts of its address assume. Those that cannot be seen may count
  /// on all that it had in local memory.
  unsigned assumedAlignment() const {
    unsigned Most = 0;
    for (const Access &A : Uses.Accesses)
      Most = std::max({Most, A.Of->Does.Alignment,
                       isLostSightOf(A) ? localAlignmentOf(*L.variable()) : 0});
    return Most;
  }

  void readLocal() {
    for (const Access &A : Uses.Accesses)
      addUse(A.Of->At, PlacedUse::Plain, true);
    Facts.Alignment = assumedAlignment();
    Facts.NeedsAligning = Facts.Alignment > localAlignmentOf(*L.variable());
  }

  void readShared() {
    Facts.Rank = Uses.Rank;
    for (TokenIndex At : Uses.OfDeclared)
      addUse(At, PlacedUse::Unevaluated, true);
    for (TokenIndex At : Uses.Copies)
      keepInOnePiece(At, "a lambda copies it");
    for (const Access &A : Uses.Accesses) {
      // The copy does not exist yet in the variable's own initialiser.
      bool Early = A.In->Code.contains(L.Statement, A.Element);
      addUse(A.Of->At, Early ? PlacedUse::Unevaluated : PlacedUse::Plain,
             Early);
      if (!Early && !reachesOneElement(A))
        keepInOnePiece(A.Of->At, "this use needs its elements side by side");
    }
    QualType Cell = Facts.Rank ? Uses.ElementType : L.type();
    Facts.ElementBytes = bytesOf(Cell, Model.Context);
    Facts.Alignment =
        std::max(alignmentOf(Cell, Model.Context), assumedAlignment());
    if (!Facts.Rank)
      Facts.Alignment = std::max<unsigned>(
          Facts.Alignment, L.variable()->getMaxAlignment() / CHAR_BIT);
  }

  bool reachesOneElement(const Access &A) const {
    return A.Indices.size() + bool(A.rangeFor()) == Uses.Rank &&
           !isLostSightOf(A) && !A.Of->Does.Strays;
  }

  static bool isLostSightOf(const Access &A) {
    return A.Of->Does.Leaks || A.Of->Does.Returned;
  }

  /// Whether the threads of a warp may pick different elements at once.
  bool mayScatter() const {
    return Model.runtimeIndex(L) || L.Total.Captured || !Uses.Copies.empty() ||
           !L.Total.Aliases.empty() ||
           llvm::any_of(Uses.Accesses, isLostSightOf);
  }

  void keepInOnePiece(TokenIndex At, const Twine &Why) {
    if (std::exchange(Facts.Rank, 0) && mayScatter())
      Mark.Problems
          .warning(Tokens.position(At),
                   "'" + Facts.Name +
                       "' is not interleaved in shared memory, because " + Why)
          .advise("threads that use different indices at once may meet bank "
                  "conflicts");
  }

  const FunctionModel &Model;
  const Recording &Tokens;
  const Local &L;
  MarkFacts &Mark;
  PlacementFacts &Facts;
  PlacedUses Uses;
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

/// The variables that the directive means. None after an error.
SmallVector<const Local *, 1> chosenVariables(const FunctionModel &Model,
                                              const BlockEntry *Next,
                                              MarkFacts &Mark) {
  const auto *Declaration =
      Next ? dyn_cast<DeclStmt>(Next->Statement) : nullptr;
  SmallVector<const Local *, 1> All;
  if (Declaration)
    for (const Decl *D : Declaration->decls())
      if (isa<VarDecl>(D))
        All.push_back(Model.Names.find(D));
  if (All.empty()) {
    Mark.Problems.error(Mark.where(), "'place' must stand just before the "
                                      "declaration of a local variable");
    return {};
  }
  if (isa<DecompositionDecl>(All.front()->Decl)) {
    Mark.Problems.error(Mark.where(), "cannot place a structured binding")
        .advise("place a variable, and bind references to it");
    return {};
  }
  if (Mark.Parsed.Only.empty())
    return All;
  SmallVector<const Local *, 1> Named;
  for (const Word &Name : Mark.Parsed.Only) {
    const auto *Found = llvm::find_if(
        All, [&](const Local *L) { return L->name() == Name.Text; });
    if (Found == All.end()) {
      Mark.Problems.error(Mark.where(),
                          "cannot place '" + Name.Text +
                              "': the next declaration has no such variable");
      return {};
    }
    Named.push_back(*Found);
  }
  return Named;
}

/// A use of L by a later variable of its declaration.
const Use *useByNeighbour(const FunctionModel &Model, const Local &L,
                          const BlockEntry &Declaration) {
  const Local *Next = nullptr;
  for (const Decl *D : L.Statement->decls())
    if (const Local *Other = isa<VarDecl>(D) ? Model.Names.find(D) : nullptr;
        !Next && Other && Other->Declared > L.Declared)
      Next = Other;
  if (Next)
    for (const Use &U : L.usesIn(Next->Declared, Declaration.Last))
      if (!Model.Names.isUnevaluated(U))
        return &U;
  return nullptr;
}

bool describeVariable(const FunctionModel &Model, const Jumps &Flow,
                      const Local &L, const BlockEntry &Declaration,
                      MarkFacts &Mark) {
  auto Refuse = [&](const Twine &Why, TokenIndex At, const Twine &Note) {
    Mark.Problems.error(Mark.where(), "cannot place '" + L.name() + "': " + Why)
        .note(Model.Tokens.position(At), Note);
    return false;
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
    // The copy is made when the declaration ends.
    if (const Use *Early = useByNeighbour(Model, L, Declaration))
      return Refuse("another variable of its declaration uses it", Early->At,
                    "used here; give it a declaration of its own");
  }
  PlacementReader(Model, L, Mark).read(Declaration);
  PlacementFacts &V = Mark.Variables.back();
  V.Stays = !Mark.FromPattern && !V.onlyUnrolls(Mark.Parsed.Place) &&
            isEntangled(Model, L);
  if (V.Stays)
    Mark.Problems.warning(
        Mark.where(), "'" + L.name() + "' is not placed: " + EntangledReason);
  return !V.Stays;
}

} // namespace

SmallVector<const Local *, 1> describePlacements(const FunctionModel &Model,
                                                 const Jumps &Flow,
                                                 const BlockEntry *Next,
                                                 MarkFacts &Mark) {
  SmallVector<const Local *, 1> Placed;
  for (const Local *L : chosenVariables(Model, Next, Mark))
    if (describeVariable(Model, Flow, *L, *Next, Mark))
      Placed.push_back(L);
  return Placed;
}

} // namespace regopt
