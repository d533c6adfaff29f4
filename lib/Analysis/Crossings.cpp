#include "Analysis/Crossings.h"

#include "Analysis/Cuda.h"
#include "Target/Gpu.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace regopt {

constexpr unsigned WordBytes = 4;

/// Arithmetic all the way down, so that it can be held as plain words.
static bool isPlainNumbers(QualType T) {
  T = QualType(T->getBaseElementTypeUnsafe(), T.getCVRQualifiers());
  if (T.isVolatileQualified())
    return false;
  const CXXRecordDecl *Record = T->getAsCXXRecordDecl();
  if (!Record)
    return T->isArithmeticType() || T->isEnumeralType() || T->isVectorType();
  return !Record->isDynamicClass() &&
         llvm::all_of(Record->bases(),
                      [](const CXXBaseSpecifier &Base) {
                        return isPlainNumbers(Base.getType());
                      }) &&
         llvm::all_of(Record->fields(), [](const FieldDecl *Field) {
           return isPlainNumbers(Field->getType());
         });
}

Crossings::Crossings(const FunctionModel &Model, const PlacedLocals &Placed)
    : Model(Model), Placed(Placed) {
  for (const Local &L : Model.Names.All)
    if (L.isOwnObject())
      for (auto [In, Index] : L.Total.Subscripts)
        if (In == &Model.Code && !Placed.contains(&L))
          Indices.insert_range(Model.Names.usedIn(
              Model.firstOf(*Index), Model.Tokens.indexOf(Index->getEndLoc())));
}

bool Crossings::holdsRegisters(const Local &L, TokenIndex At) const {
  if (!L.isOwnObject() || Placed.lookup(&L) != Placement::Registers ||
      !Model.Names.isVisible(L, At) || !Model.Values.isRuntime(L, At) ||
      isGridConstant(*L.variable()) ||
      Model.Context.getBaseElementType(L.type()).isVolatileQualified())
    return false;
  if (L.type()->isScalarType() || L.type()->isDependentType())
    return true;
  return (!L.Total.Leaks || L.Total.Captured) &&
         (Placed.contains(&L) || !Model.runtimeIndex(L)) &&
         bytesOf(L.type(), Model.Context) <= MaxRegistersPerThread * WordBytes;
}

Crossing Crossings::describe(const Local &L) const {
  return {L.name(), L.name(), Model.Tokens.position(L.Decl->getLocation()),
          llvm::divideCeil(bytesOf(L.type(), Model.Context), WordBytes)};
}

void Crossings::addParts(const Local &L, const std::string &Expression,
                         QualType T, std::vector<Crossing> &Parts) const {
  QualType Element = Model.Context.getBaseElementType(T);
  const CXXRecordDecl *Record = Element->getAsCXXRecordDecl();
  if (Element.isVolatileQualified() || T->isIncompleteArrayType() ||
      (Record && (!Record->hasDefinition() || Record->isEmpty())))
    return;
  bool Whole = Element->isPointerType()
                   ? !Element->isFunctionPointerType() &&
                         !Model.Values.mayPointToLocal(L)
                   : T->isDependentType() || isPlainNumbers(T);
  if (Whole) {
    Parts.push_back(describe(L));
    Parts.back().Expression = Expression;
    Parts.back().IsInteger = Element->isIntegerType();
  } else if (Record && !T->isArrayType() && !Record->isUnion()) {
    for (const FieldDecl *Field : Record->fields())
      if (Field->getAccess() == AS_public && Field->getIdentifier() &&
          !Field->isBitField() && !Field->getType()->isReferenceType() &&
          !Record->hasAttr<PackedAttr>())
        addParts(L, Expression + "." + Field->getNameAsString(),
                 Field->getType(), Parts);
  }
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
  TokenIndex At = Model.firstOf(Mark);
  llvm::SetVector<const Local *> Held;
  for (unsigned Id : Live) {
    const Local &L = Model.Names.All[Id];
    if (!holdsRegisters(L, At) || Indices.contains(&L) || onlySteersLoops(L))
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
    addParts(*L, L->name(), L->type(), Result);
  }
  return Result;
}

} // namespace regopt
