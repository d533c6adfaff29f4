#include "Analysis/Crossings.h"

#include "Analysis/Cuda.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace regopt {

/// Adds the pointers and the runs of numbers in Whole, which has type T.
static void addParts(const Crossing &Whole, QualType T, bool WithPointers,
                     const ASTContext &Context, std::vector<Crossing> &Parts);

static void addField(Crossing Part, StringRef Operator, const FieldDecl &Field,
                     bool WithPointers, std::vector<Crossing> &Parts) {
  const RecordDecl &Record = *Field.getParent();
  // No reference can be bound to a member that may be misaligned.
  if (!Field.getIdentifier() || Field.isBitField() ||
      Field.getType()->isReferenceType() || Record.isUnion() ||
      Field.hasAttr<PackedAttr>() || Record.hasAttr<PackedAttr>() ||
      Record.hasAttr<MaxFieldAlignmentAttr>())
    return;
  Part.Expression += (Operator + Field.getName()).str();
  addParts(Part, Field.getType(), WithPointers, Field.getASTContext(), Parts);
}

static void addParts(const Crossing &Whole, QualType T, bool WithPointers,
                     const ASTContext &Context, std::vector<Crossing> &Parts) {
  QualType Element = Context.getBaseElementType(T);
  const CXXRecordDecl *Record = Element->getAsCXXRecordDecl();
  if (Element.isVolatileQualified() ||
      (!T->isDependentType() && !bytesOf(T, Context)) ||
      (Record && (!Record->hasDefinition() || Record->isEmpty())))
    return;
  if (Element->isPointerType()
          ? WithPointers && !Element->isFunctionPointerType()
          : T->isDependentType() || isPlainNumbers(T)) {
    Parts.emplace_back(Whole).IsInteger = Element->isIntegerType();
  } else if (Record && !T->isArrayType()) {
    for (const FieldDecl *Field : Record->fields())
      if (Field->getAccess() == AS_public)
        addField(Whole, ".", *Field, WithPointers, Parts);
  }
}

Crossings::Crossings(const FunctionModel &Model, const Legality &Legal)
    : Model(Model), Legal(Legal) {
  for (const Local &L : Model.Names.All)
    for (auto [In, Index] : L.Total.Subscripts) {
      if (In != &Model.Code || Model.Whole.Placed.contains(L.Decl))
        continue;
      std::vector<const Local *> Named = Model.Names.usedIn(
          Model.firstOf(*Index), Model.Tokens.indexOf(Index->getEndLoc()));
      AnyIndices.insert_range(Named);
      if (L.isOwnObject())
        Indices.insert_range(Named);
    }
}

bool Crossings::holdsRegisters(const Local &L, TokenIndex At) const {
  return L.isOwnObject() && Model.Names.isVisible(L, At) &&
         Model.Values.isRuntime(L, At) && !isGridConstant(*L.variable()) &&
         !Model.Context.getBaseElementType(L.type()).isVolatileQualified() &&
         fitsRegisters(Model, L);
}

std::vector<const Local *> Crossings::idleIn(const Stretch &Region,
                                             const Liveness::Set &Live) const {
  std::vector<const Local *> Idle;
  for (unsigned Id : Live) {
    const Local &L = Model.Names.All[Id];
    // A parameter that is only read waits in constant memory for free, and a
    // pointer would come back without its address space.
    if (L.Declared < Region.First && holdsRegisters(L, Region.First - 1) &&
        !Model.Whole.Placed.contains(L.Decl) &&
        (L.Statement || L.Total.Writes) && !L.type()->isPointerType() &&
        !L.type()->isDependentType() &&
        L.usesIn(Region.First, Region.Last).empty() &&
        !Legal.ofParking(L, Region))
      Idle.push_back(&L);
  }
  return Idle;
}

Crossing Crossings::describe(const Local &L) const {
  return {L.name(), L.name(), Model.Tokens.position(L.Decl->getLocation()),
          llvm::divideCeil(bytesOf(L.type(), Model.Context), WordBytes)};
}

const std::optional<Crossings::Anchors> &
Crossings::anchorsOf(const Local &Pointer) const {
  auto [Entry, IsNew] = KnownAnchors.try_emplace(&Pointer);
  if (!IsNew || !Pointer.type()->isPointerType())
    return Entry->second;
  Anchors Found;
  for (const Use &U : Pointer.Uses) {
    if (!U.Mention)
      continue;
    const Stmt *Element = U.Mention;
    while (const auto *Outer = dyn_cast_or_null<ArraySubscriptExpr>(
               Model.Code.writtenParent(Element))) {
      if (Outer->getBase()->IgnoreParenImpCasts() != Element)
        break;
      Element = Outer;
    }
    if (Element == U.Mention)
      return Entry->second;
    std::vector<const Local *> Named = Model.Names.usedIn(
        U.At + 1, Model.Tokens.indexOf(Element->getEndLoc()));
    llvm::erase_if(Named, [](const Local *L) {
      return !L->isVariable() || !L->type()->isIntegerType();
    });
    Found.insert(std::move(Named));
  }
  return Entry->second = std::move(Found);
}

bool Crossings::onlySteersLoops(const Local &L) const {
  return llvm::all_of(L.Uses, [&](const Use &U) {
    const Expr *Whole =
        U.Mention ? Model.Code.fullExpression(U.Mention) : nullptr;
    const auto *Loop = dyn_cast_or_null<ForStmt>(Model.Code.parent(Whole));
    return Loop && Loop->getBody() != Whole;
  });
}

std::vector<Crossing> Crossings::at(const Stmt &Mark,
                                    const Liveness::Set &Live) const {
  if (Legal.ofHoldingAny(Mark))
    return {};
  TokenIndex At = Model.firstOf(Mark);
  llvm::SetVector<const Local *> Held;
  for (unsigned Id : Live) {
    const Local &L = Model.Names.All[Id];
    if (!holdsRegisters(L, At) || Indices.contains(&L) || onlySteersLoops(L) ||
        Legal.ofHolding(L, At))
      continue;
    // A kernel's parameter needs no register until it is first used, and no
    // work before the boundary can have come from it.
    bool Untouched = !L.Statement && isKernel(Model.Code.Function) &&
                     L.Uses.front().At > At &&
                     Model.Values.reachOf(&Mark, L, At) == At;
    if (!Untouched)
      Held.insert(&L);
  }
  std::vector<Crossing> Result;
  for (const Local *L : Held) {
    const std::optional<Anchors> &Subscripts = anchorsOf(*L);
    if (Subscripts && llvm::all_of(*Subscripts, [&](const auto &Named) {
          return llvm::any_of(Named,
                              [&](const Local *N) { return Held.contains(N); });
        }))
      continue;
    addParts(describe(*L), L->type(), !Model.Values.mayPointToLocal(*L),
             Model.Context, Result);
  }
  if (!Model.Code.Function.isDependentContext())
    addIndirect(Mark, Live, Result);
  return Result;
}

bool Crossings::isWorthHolding(const Local &Name,
                               const Referent &Target) const {
  return (Target.IsComputed || Name.Total.Writes) &&
         !AnyIndices.contains(&Name) && !Model.runtimeIndex(Name) &&
         !onlySteersLoops(Name);
}

void Crossings::addIndirect(const Stmt &Mark, const Liveness::Set &Live,
                            std::vector<Crossing> &Parts) const {
  TokenIndex At = Model.firstOf(Mark);
  for (unsigned Id : Live) {
    const Local &L = Model.Names.All[Id];
    const IdentifierInfo *Name = L.Decl->getIdentifier();
    if (!L.isVariable() || L.isOwnObject() || L.IsPack || !Name ||
        L.Decl->isImplicit() ||
        Model.Names.lookup(Name, At) != (L.Captured ? nullptr : &L))
      continue;
    // Liveness does not see that each trip of a loop binds the name anew.
    if (L.Uses.back().At < Model.Values.reachOf(&Mark, L, At))
      continue;
    std::optional<Referent> Target = Targets.of(L);
    if (!Target || !isWorthHolding(L, *Target) || Legal.ofHoldingThrough(&L))
      continue;
    Crossing Whole = describe(L);
    Whole.MayBeShared = !Target->IsCertain;
    addParts(Whole, L.type().getNonReferenceType(), Target->HoldsPointers,
             Model.Context, Parts);
  }

  if (Model.Code.This.empty())
    return;
  TokenIndex From = Model.Values.reachOf(&Mark, Local(), At);
  if (llvm::none_of(Model.Code.This, [&](const CXXThisExpr *Use) {
        return Model.firstOf(*Use) >= From;
      }))
    return;
  std::optional<Referent> Object = Targets.ofThis();
  if (!Object || !Object->IsComputed || Legal.ofHoldingThrough(nullptr))
    return;
  for (const FieldDecl *Field :
       cast<CXXMethodDecl>(Model.Code.Function).getParent()->fields())
    addField({.Expression = "this",
              .Variable = Field->getNameAsString(),
              .Declared = Model.Tokens.position(Field->getLocation()),
              .MayBeShared = true},
             "->", *Field, Object->HoldsPointers, Parts);
}

} // namespace regopt
