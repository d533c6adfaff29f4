#include "Analysis/Restricts.h"

#include "Analysis/Cuda.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace regopt {
namespace {

/// A number can, if it is wide enough and the function makes one of a pointer.
bool mayHoldAddress(const FunctionModel &In, QualType T) {
  return !isPlainNumbers(T) ||
         (In.Code.CastsPointerToInteger && T->isIntegerType() &&
          bytesOf(T, In.Context) >= bytesOf(In.Context.VoidPtrTy, In.Context));
}

bool thisMayHoldAddress(const FunctionModel &In) {
  return !In.Code.This.empty() &&
         mayHoldAddress(In, In.Code.This.front()->getType()->getPointeeType());
}

/// Walks back from a variable to all those that its addresses may come from.
class Ancestry {
public:
  /// With no variable it starts from `this`.
  Ancestry(const FunctionModel &In, const Local *L) {
    if (L)
      add(In, L);
    else
      Names.insert({&In, nullptr});
    // The set grows as it is read.
    for (size_t Next = 0; Next < Names.size(); ++Next) {
      auto [Model, Name] = Names[Next];
      addSources(*Model, Name);
    }
  }

  bool hasRestrict() const {
    return llvm::any_of(Names, [](Name Each) {
      return Each.second && isWritableRestrict(*Each.first, *Each.second);
    });
  }

  /// Each ancestor is a pointer that is used just once, to make the next, and
  /// the last is only read through.
  bool isOnlyRead() const {
    return llvm::all_of(Names, [&](Name Each) {
      auto [In, L] = Each;
      if (!L || L->Captured || !L->variable() || !L->type()->isPointerType())
        return false;
      if (Each == Names.front()) {
        const Effects &Target =
            In->Whole.Mentions.ofTarget(In->Code, *L->variable());
        return !Target.Writes && !Target.Leaks && Target.Aliases.empty();
      }
      const Use &Only = L->Uses.front();
      return L->Uses.size() == 1 &&
             In->Values.reachOf(Only.Mention, *L, Only.At) == Only.At;
    });
  }

private:
  /// With no variable it is `this`.
  using Name = std::pair<const FunctionModel *, const Local *>;

  static bool isWritableRestrict(const FunctionModel &In, const Local &L) {
    QualType T = L.type();
    bool ByFlag = In.Whole.RestrictParameters && !L.Statement &&
                  isKernel(In.Code.Function);
    return (T.isRestrictQualified() || ByFlag) &&
           T->isPointerOrReferenceType() &&
           !T->getPointeeType().isConstant(In.Context);
  }

  void addSources(const FunctionModel &In, const Local *L) {
    const FunctionDecl &F = In.Code.Function;
    if (const Body *Outer = In.Whole.Definitions.of(enclosingFunction(F));
        (!L || L->Captured) && In.Whole.Functions.contains(Outer)) {
      const FunctionModel &Around = In.Whole.modelOf(*Outer);
      if (const Local *Original = L ? Around.Names.find(L->Decl) : nullptr;
          Original || !L)
        Names.insert({&Around, Original});
    } else if (!L || (L->Id < F.getNumParams() && !isKernel(F))) {
      for (const auto &[Caller, Call] : In.Whole.callersOf(F))
        if (!L || L->Id < Call.Arguments.size())
          addNamed(In.Whole.modelOf(*Caller),
                   L ? Call.Arguments[L->Id] : Call.Object);
    }
    if (!L) {
      if (thisMayHoldAddress(In))
        for (const CXXThisExpr *This : In.Code.This)
          addNamed(In, In.Code.fullExpression(This), This);
      return;
    }
    if (const auto *Binding = dyn_cast<BindingDecl>(L->Decl))
      addNamed(In, Binding->getBinding());
    else if (L->Statement || L->variable()->isInitCapture())
      addNamed(In, L->variable()->getInit());
    const QualType T = L->type().getNonReferenceType();
    for (const Use &U : L->Uses) {
      if (!U.Mention)
        continue;
      if (mayHoldAddress(In, T))
        addStored(In, *U.Mention, U.Does);
      if (T->isPointerType() && mayHoldAddress(In, T->getPointeeType()))
        addStored(In, *U.Mention,
                  In.Whole.Mentions.ofTarget(In.Code, *U.Mention));
    }
  }

  /// Adds what a use that does this may put into an object, then or later.
  void addStored(const FunctionModel &In, const DeclRefExpr &Mention,
                 const Effects &Does) {
    if (Does.Writes)
      addNamed(In, In.Code.fullExpression(&Mention), &Mention);
    for (const VarDecl *Alias : Does.Aliases)
      add(In, In.Names.find(Alias));
    if (Does.Leaks && !Does.Captured && Searched.insert(&In).second)
      for (const Local &Any : In.Names.All)
        add(In, &Any);
  }

  /// Passes over values that hold no address, unless Written is inside.
  void addNamed(const FunctionModel &In, const Stmt *S,
                const Stmt *Written = nullptr) {
    const auto *E = dyn_cast_or_null<Expr>(S);
    if (!E || E->getType().isNull() ||
        (E->isPRValue() && !mayHoldAddress(In, E->getType()) &&
         !In.Code.contains(E, Written)))
      return;
    if (isa<CXXThisExpr>(E))
      Names.insert({&In, nullptr});
    if (const auto *Mention = dyn_cast<DeclRefExpr>(E))
      add(In, In.Names.find(Mention->getDecl()));
    for (const Stmt *Child : E->children())
      addNamed(In, Child, Written);
  }

  void add(const FunctionModel &In, const Local *L) {
    if (L && L->isVariable() && mayHoldAddress(In, L->type()))
      Names.insert({&In, L});
  }

  /// The functions all of whose variables were added.
  llvm::SmallPtrSet<const FunctionModel *, 2> Searched;
  llvm::SetVector<Name> Names;
};

bool findEntangled(const FunctionModel &In, const Local *L) {
  auto [Known, IsNew] = In.Whole.Entangled.try_emplace({&In, L});
  if (IsNew) {
    Ancestry Sources(In, L);
    Known->second = Sources.hasRestrict() && !Sources.isOnlyRead();
  }
  return Known->second;
}

} // namespace

bool isEntangled(const FunctionModel &In, const Local &L) {
  return findEntangled(In, &L);
}

bool refersToEntangled(const FunctionModel &In, const Local &L) {
  if (!isEntangled(In, L))
    return false;
  const QualType T = L.type();
  if (T->isPointerType())
    return mayHoldAddress(In, T->getPointeeType()) &&
           In.Values.mayPointToLocal(L);
  return !L.isOwnObject() && mayHoldAddress(In, T.getNonReferenceType());
}

bool isThisEntangled(const FunctionModel &In) {
  return thisMayHoldAddress(In) && findEntangled(In, nullptr);
}

} // namespace regopt
