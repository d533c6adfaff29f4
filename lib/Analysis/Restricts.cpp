#include "Analysis/Restricts.h"

#include "Analysis/Cuda.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace regopt {
namespace {

/// Walks back from a variable to all those that its addresses may come from.
class Ancestry {
public:
  Ancestry(const FunctionModel &In, const Local &L) {
    if (!L.isVariable() || isPlainNumbers(L.type()))
      return;
    Names.insert({&In, &L});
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
    if (!L)
      return;
    if (const auto *Binding = dyn_cast<BindingDecl>(L->Decl))
      addNamed(In, Binding->getBinding());
    else if (L->Statement || L->variable()->isInitCapture())
      addNamed(In, L->variable()->getInit());
    for (const Use &U : L->Uses)
      if (U.Mention && U.Does.Writes && !L->type()->isReferenceType())
        addNamed(In, In.Code.fullExpression(U.Mention), U.Mention);
  }

  /// A number carries no address, unless Written is inside its expression.
  void addNamed(const FunctionModel &In, const Stmt *S,
                const Stmt *Written = nullptr) {
    const auto *E = dyn_cast_or_null<Expr>(S);
    if (!E || E->getType().isNull() ||
        (E->isPRValue() && isPlainNumbers(E->getType()) &&
         !In.Code.contains(E, Written)))
      return;
    if (isa<CXXThisExpr>(E))
      Names.insert({&In, nullptr});
    if (const auto *Mention = dyn_cast<DeclRefExpr>(E))
      if (const Local *L = In.Names.find(Mention->getDecl());
          L && L->isVariable() && !isPlainNumbers(L->type()))
        Names.insert({&In, L});
    for (const Stmt *Child : E->children())
      addNamed(In, Child, Written);
  }

  llvm::SetVector<Name> Names;
};

} // namespace

bool isEntangled(const FunctionModel &In, const Local &L) {
  auto [Known, IsNew] = In.Whole.Entangled.try_emplace(&L);
  if (IsNew) {
    Ancestry Sources(In, L);
    Known->second = Sources.hasRestrict() && !Sources.isOnlyRead();
  }
  return Known->second;
}

} // namespace regopt
