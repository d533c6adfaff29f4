// `park` and `place(shared)` copy a variable's bytes to another address.
// `place(registers)` works on a copy of one element at a time.
#include "Analysis/Cuda.h"
#include "Analysis/Legality.h"
#include "Analysis/Selects.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace regopt {

Verdict Legality::ofSharedMemory() const {
  if (!Recursive)
    Recursive = Model.Whole.calls().mayRecurse(Model.Code);
  if (!*Recursive)
    return std::nullopt;
  return Refusal{
      "its calls would share them",
      true,
      {},
      {{Model.Tokens.position(Model.Code.Function.getLocation()),
        Model.Whole.calls().runsInRecursion(Model.Code)
            ? "this function can call itself"
            : "this function may call itself by way of another file; make it "
              "'static' if no other file calls it"}}};
}

Verdict Legality::ofParking(const Local &L, const Stretch &Region) const {
  for (const Use &U : L.usesIn(Region.First, Region.Last))
    if (U.Does.evaluated())
      return error("the region uses it", U.At, "used here");
  if (!Model.Names.isVisible(L, Region.Last))
    return error("the region declares another of that name", L.Declared,
                 "rename one of them");
  if (L.isLanguageConstant())
    return Refusal{"it is a constant, and holds no register to give up"};
  if (isDependent())
    return std::nullopt;
  auto IsReachable = [&](const Effects &Does) {
    return Does.Leaks ||
           Model.Names.hasAliasIn(Does, Region.First, Region.Last);
  };
  if (IsReachable(L.Total)) {
    auto Escape = llvm::find_if(
        L.Uses, [&](const Use &U) { return IsReachable(U.Does); });
    return error("it may change through a pointer or reference while it waits",
                 Escape == L.Uses.end() ? L.Declared : Escape->At,
                 "its address is taken here");
  }
  if (Verdict No = ofHiding(L))
    return No;
  if (!L.isOwnObject() || isGridConstant(*L.variable()) ||
      !isPlainBytes(L.type(), Model.Context) ||
      Model.Whole.Placed.lookup(L.Decl) != Placement::Registers)
    return error("only a plain value that lives in registers can wait in "
                 "shared memory",
                 L.Declared, "declared here");
  for (const Stmt *Edge : {Region.Start, Region.Past})
    if (Model.Whole.inlinePtx().isInFlight(Model.Code, *Edge))
      return ofHoldingAny(*Edge);
  if (Verdict No = ofHandingBack(L))
    return No;
  return ofAnyChange();
}

Verdict Legality::ofPlacing(const Local &L, Placement Where) const {
  auto Refuse = [&](const Twine &Why) {
    return error(Why, L.Declared, "declared here");
  };
  if (!L.isOwnObject() || L.variable()->isStaticLocal())
    return Refuse("it is not a thread's own object");
  if ((L.isLanguageConstant() && !isDependent() && L.type()->isScalarType()) ||
      (Where == Placement::Shared && L.variable()->isConstexpr()))
    return Refuse("it is a compile-time constant");
  if (L.type()->isVariablyModifiedType())
    return Refuse("its size is not a constant");
  if (!isDependent() && !isPlainBytes(L.type(), Model.Context))
    return Refuse("its type is volatile or cannot be copied as bytes");
  if (!isDependent() && Model.Whole.Mentions.constructionLeaks(*L.variable()))
    return Refuse("it may point into itself, so it cannot be copied as bytes");
  if (Where == Placement::Shared)
    if (Verdict No = ofPlacingInShared(L))
      return No;
  if (isDependent())
    return std::nullopt;
  if (Where == Placement::Registers)
    return ofPlacingInRegisters(L);
  // The copy that stands for it there has lost its `const`.
  if (L.type().isConstQualified() && L.type()->isScalarType())
    for (const Access &A : findAccesses(Model, L).Accesses)
      if (A.deducesType() && !A.isReturned())
        return error("'decltype(auto)' takes its type", A.Of->At,
                     "write 'const auto' here");
  return std::nullopt;
}

/// The variable is made where it was declared, and copied when the whole
/// declaration ends.
Verdict Legality::ofPlacingInShared(const Local &L) const {
  if (const Jump *Past = Flow.into(L.Declared, L.ScopeEnd))
    return error("a jump passes its declaration", Past->From,
                 "the jump is here; declare the variable before it");
  const TokenIndex End = Model.Tokens.lastOf(*L.Statement);
  TokenIndex Next = End + 1;
  for (const Decl *D : L.Statement->decls())
    if (const Local *Other = isa<VarDecl>(D) ? Model.Names.find(D) : nullptr;
        Other && Other->Declared > L.Declared)
      Next = std::min(Next, Other->Declared);
  for (const Use &U : L.usesIn(L.Declared, End)) {
    if (U.At >= Next && !Model.Names.isUnevaluated(U))
      return error("another variable of its declaration uses it", U.At,
                   "used here; give it a declaration of its own");
    if (!isDependent() && (U.Does.Leaks || !U.Does.Aliases.empty()))
      return error("its own initialiser keeps its address", U.At,
                   "the address is taken here");
  }
  return std::nullopt;
}

namespace {
/// Why a use cannot work on a copy of its element, and what to write instead.
struct Obstacle {
  StringRef Why, Advice;
};
} // namespace

static std::optional<Obstacle> obstacleToSelects(const Select &Use) {
  constexpr StringRef Copy = "work on a copy of the element and assign it back";
  if (!Use.IsOwnIndex)
    return Obstacle{"this use reaches it with a run-time index that cannot "
                    "become selects",
                    "put the index directly after the array's name"};
  if (!Use.Does.Aliases.empty() || Use.Does.Returned)
    return Obstacle{"a reference or pointer to an element that is chosen at "
                    "run time would outlive this statement",
                    Copy};
  if (Use.Does.Strays)
    return Obstacle{"this use reaches past an element that is chosen at run "
                    "time",
                    "name each element by itself"};
  if (Use.Does.Writes &&
      isa_and_nonnull<AsmStmt>(Use.In->Code.parent(Use.fullExpression())))
    return Obstacle{"'asm' writes an element that is chosen at run time", Copy};
  return std::nullopt;
}

Verdict Legality::ofPlacingInRegisters(const Local &L) const {
  const Recording &Tokens = Model.Tokens;
  Verdict First;
  auto Refuse = [&](TokenIndex At, StringRef Why, const Stmt *Other,
                    StringRef OtherIs, StringRef Advice) {
    Refusal &No = First ? First->Others.emplace_back() : First.emplace();
    No = {Why.str(), true, Tokens.position(At)};
    if (Other)
      No.Notes.push_back({Tokens.position(Other->getBeginLoc()),
                          ("the " + OtherIs + " is here").str()});
    No.Notes.push_back({{}, (Advice + ", or use 'place(shared)'").str()});
  };
  llvm::MapVector<const Expr *, std::vector<ElementUse>> Statements;
  for (const Select &Use : chooseSelects(Model, findAccesses(Model, L)).Uses)
    if (Use.Does.Leaks)
      Refuse(Use.Of->At, "its address escapes here", nullptr, "",
             "pass elements by value");
    else if (std::optional<Obstacle> Found =
                 Use.RuntimeIndex ? obstacleToSelects(Use) : std::nullopt)
      Refuse(Use.Of->At, Found->Why, Use.RuntimeIndex, "index", Found->Advice);
    else
      Statements[Use.fullExpression()].push_back(Use);
  auto FindClash = [&](const Stmt *Whole, ArrayRef<ElementUse> Together) {
    // A copy also lasts through each `({ ... })` in its statement.
    for (const Stmt *Outer = Whole;
         (Outer = Together.front().In->Code.parent(Outer));)
      if (auto *Around = Statements.find(dyn_cast<Expr>(Outer));
          Around != Statements.end())
        for (const ElementUse &Use : Around->second)
          if (Use.Kind == PlacedUse::Modify ||
              (Use.Kind == PlacedUse::Read && Use.Does.Passed))
            return std::optional(CopyClash{Use.Of->At, Whole});
    return findCopyClash(L, Together);
  };
  for (const auto &[Whole, Together] : Statements)
    if (std::optional<CopyClash> Clash = FindClash(Whole, Together))
      Refuse(Clash->Copy,
             "this statement reaches it twice, once by reference with a "
             "run-time index",
             Clash->Other, "other use", "copy the element to a variable first");
  return First;
}

Verdict Legality::ofRelocating(const Local &L, Placement Where) const {
  if (isDependent())
    return std::nullopt;
  if (Model.Whole.inlinePtx().mayHaveFlights(Model.Code))
    return Refusal{"an asynchronous instruction may be using its registers"};
  if (Where == Placement::Local)
    if (Verdict No = ofLargerFrame())
      return No;
  if (Verdict No = ofHandingBack(L))
    return No;
  return ofAnyChange();
}

} // namespace regopt
