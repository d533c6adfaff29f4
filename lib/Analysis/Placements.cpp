#include "Analysis/Placements.h"

#include "Analysis/Cuda.h"
#include "Analysis/DirectUses.h"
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
      readRegisters();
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

  /// The placed name is a reference. Where that would show, a copy stands in.
  PlacedUse::KindType kindOf(const Access &A) const {
    const bool MayMove =
        A.isReturned() && L.type()->isRecordType() &&
        !Model.Code.Function.getReturnType()->isReferenceType();
    return !L.type()->isArrayType() && (MayMove || A.deducesType())
               ? PlacedUse::Copied
               : PlacedUse::Plain;
  }

  void readRegisters() {
    // Beyond this many selects an access, shared memory is faster.
    constexpr unsigned MaxCheapSelects = 16;
    const Selection Chosen = chooseSelects(Model, Uses);
    for (const Select &Use : Chosen.Uses) {
      addUse(Use.Of->At, Use.Kind, Use.RuntimeIndex);
      Facts.Uses.back().IfSelected = Use.IfSelected;
    }
    for (auto [Loop, In] : Chosen.LoopsToUnroll)
      Facts.LoopsToUnroll.push_back(
          Tokens.spotBefore(In->firstOf(*Loop), In->onHostToo()));
    if (const Expr *Choice = findChoiceOfArrays(Model, L))
      Mark.Problems
          .warning(Tokens.position(Choice->getBeginLoc()),
                   "'" + Facts.Name +
                       "' may stay in local memory, since this chooses "
                       "between arrays at run time")
          .note(Mark.where(), "asked for here")
          .advise("choose between their elements, as in 'c ? a[i] : b[i]'");
    auto First = llvm::find_if(
        Chosen.Uses, [](const Select &Use) { return Use.RuntimeIndex; });
    const unsigned Selects = llvm::divideCeil(Facts.Bytes, WordBytes);
    if (First != Chosen.Uses.end() && Selects > MaxCheapSelects)
      Mark.Problems
          .cost(Tokens.position(First->Of->At),
                "each run-time index into '" + Facts.Name + "' costs about " +
                    Twine(Selects) + " selects")
          .note(Mark.where(), "'place(shared)' is likely to be faster");
  }

  void readLocal() {
    for (const Access &A : Uses.Accesses)
      addUse(A.Of->At, kindOf(A), true);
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
      const PlacedUse::KindType Kind =
          Early ? PlacedUse::Unevaluated : kindOf(A);
      addUse(A.Of->At, Kind, Kind != PlacedUse::Plain);
      if (!Early && !reachesOneElement(A))
        keepInOnePiece(A.Of->At, "this use needs its elements side by side");
    }
    for (TokenIndex At : Uses.Uncompiled)
      if (!spellsOneElement(At))
        keepInOnePiece(At, "this use may need its elements side by side");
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

  bool spellsOneElement(TokenIndex Name) const {
    TokenIndex Last = Name;
    for (unsigned Depth = 0; Depth < Uses.Rank; ++Depth) {
      if (Tokens[Last + 1].Tok.isNot(tok::l_square))
        return false;
      Last = Tokens.closing(Last + 1);
    }
    return Tokens[Name - 1].Tok.isNot(tok::amp);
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
          .cost(Tokens.position(At),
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

bool describeVariable(const FunctionModel &Model, const Legality &Legal,
                      const Local &L, const BlockEntry &Declaration,
                      MarkFacts &Mark) {
  const Placement Where = Mark.Parsed.Place;
  if (const auto Direct = Where == Placement::Registers
                              ? findDirectUses(Model, L)
                              : std::vector<TextEdits>();
      !Direct.empty()) {
    if (const Verdict No = Legal.ofRelocating(L, Where)) {
      report(*No, Mark.where(), "'" + L.name() + "' is not placed",
             Mark.Problems);
      return false;
    }
    llvm::append_range(Mark.Shape.DirectUses, Direct);
  }
  if (Verdict No = Legal.ofPlacing(L, Where)) {
    report(*No, Mark.where(),
           No->Where.isValid() ? "cannot keep '" + L.name() + "' in registers"
                               : "cannot place '" + L.name() + "'",
           Mark.Problems);
    return false;
  }
  PlacementReader(Model, L, Mark).read(Declaration);
  PlacementFacts &V = Mark.Variables.back();
  V.WhyNotRelocated = reasonOf(Legal.ofRelocating(L, Where));
  return !V.stays(Where);
}

} // namespace

SmallVector<const Local *, 1> describePlacements(const FunctionModel &Model,
                                                 const Legality &Legal,
                                                 const BlockEntry *Next,
                                                 MarkFacts &Mark) {
  SmallVector<const Local *, 1> Placed;
  for (const Local *L : chosenVariables(Model, Next, Mark))
    if (describeVariable(Model, Legal, *L, *Next, Mark))
      Placed.push_back(L);
  return Placed;
}

} // namespace regopt
