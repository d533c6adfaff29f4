#include "Analysis/Referents.h"

#include "Analysis/Cuda.h"
#include "Target/Gpu.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace regopt {

bool fitsRegisters(const FunctionModel &In, const Local &L) {
  if (In.Whole.Placed.lookup(L.Decl) != Placement::Registers)
    return false;
  return L.type()->isScalarType() || L.type()->isDependentType() ||
         ((!L.Total.Leaks || L.Total.Captured) &&
          (In.Whole.Placed.contains(L.Decl) || !In.runtimeIndex(L)) &&
          bytesOf(L.type(), In.Context) <= MaxRegistersPerThread * WordBytes);
}

std::optional<Referent> Referents::trace(const FunctionModel &In,
                                         const Local *Name) {
  // Recursion meets the entry while it is empty.
  auto [Entry, IsNew] = Known.try_emplace({&In, Name});
  if (IsNew)
    Entry->second = Name ? traceName(In, *Name) : traceCallers(In, nullptr);
  return Entry->second;
}

std::optional<Referent> Referents::traceName(const FunctionModel &In,
                                             const Local &Name) {
  if (Name.Captured)
    return traceCapture(In, Name);
  if (const auto *Binding = dyn_cast<BindingDecl>(Name.Decl))
    return Binding->getBinding() && !Binding->getBinding()->refersToBitField()
               ? traceObject(In, Binding->getBinding())
               : std::nullopt;
  const VarDecl *V = Name.variable();
  if (!V || !isAutomatic(*V) || Name.isLanguageConstant())
    return std::nullopt;
  if (V->getType()->isReferenceType())
    return Name.Statement ? traceObject(In, V->getInit())
                          : traceCallers(In, &Name);
  // A kernel's parameter waits in constant memory.
  if ((!Name.Statement && isKernel(In.Code.Function)) ||
      !fitsRegisters(In, Name))
    return std::nullopt;
  return Referent{.IsComputed = In.Values.isComputed(Name),
                  .HoldsPointers = !In.Values.mayPointToLocal(Name)};
}

std::optional<Referent> Referents::traceCapture(const FunctionModel &In,
                                                const Local &Name) {
  const FunctionDecl &Lambda = In.Code.Function;
  const Body *Outer = In.Whole.Definitions.of(enclosingFunction(Lambda));
  // Host code must find an extended lambda's captures in the same order.
  if (!Outer || !In.Whole.Functions.contains(Outer) || In.onHostToo() ||
      runsOnHost(Outer->Function) || Lambda.hasAttr<NoInlineAttr>())
    return std::nullopt;
  const FunctionModel &Around = In.Whole.modelOf(*Outer);
  const Local *Original = Around.Names.find(Name.Decl);
  std::optional<Referent> Found =
      Original ? trace(Around, Original) : std::nullopt;
  // A copy is wherever the closure is.
  if (Found)
    Found->IsCertain &=
        llvm::any_of(cast<CXXMethodDecl>(Lambda).getParent()->captures(),
                     [&](const LambdaCapture &C) {
                       return C.getCaptureKind() == LCK_ByRef &&
                              C.getCapturedVar() == Name.Decl;
                     });
  return Found;
}

std::optional<Referent> Referents::traceCallers(const FunctionModel &In,
                                                const Local *Parameter) {
  const FunctionDecl &F = In.Code.Function;
  ArrayRef<CallSite> Sites = In.Whole.callersOf(F);
  if (Sites.empty() || F.hasAttr<NoInlineAttr>() ||
      (!Parameter && enclosingFunction(F)))
    return std::nullopt;
  Referent All{.IsCertain = false};
  for (const auto &[Caller, Call] : Sites) {
    const Expr *Object = Call.Object;
    if (Parameter)
      Object = Parameter->Id < Call.Arguments.size()
                   ? Call.Arguments[Parameter->Id]
                   : nullptr;
    std::optional<Referent> One =
        traceObject(In.Whole.modelOf(*Caller), Object);
    if (!One)
      return std::nullopt;
    All.IsComputed &= One->IsComputed;
    All.HoldsPointers &= One->HoldsPointers;
  }
  return All;
}

std::optional<Referent> Referents::traceObject(const FunctionModel &In,
                                               const Expr *Object) {
  if (!Object)
    return std::nullopt;
  Object = Object->IgnoreParens();
  if (isa<CXXThisExpr>(Object))
    return trace(In, nullptr);
  if (const auto *Mention = dyn_cast<DeclRefExpr>(Object)) {
    const Local *Name = In.Names.find(Mention->getDecl());
    return Name ? trace(In, Name) : std::nullopt;
  }
  // Reading a pointer is a cast too, of a kind that ends the trail.
  if (const auto *Cast = dyn_cast<ImplicitCastExpr>(Object);
      Cast && llvm::is_contained({CK_NoOp, CK_ArrayToPointerDecay,
                                  CK_DerivedToBase, CK_UncheckedDerivedToBase},
                                 Cast->getCastKind()))
    return traceObject(In, Cast->getSubExpr());
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Object))
    return traceObject(In, Element->getBase());
  if (const auto *Unary = dyn_cast<UnaryOperator>(Object);
      Unary && Unary->getOpcode() == UO_Deref)
    return traceObject(In, Unary->getSubExpr());
  const auto *Member = dyn_cast<MemberExpr>(Object);
  if (!Member || !isa<FieldDecl>(Member->getMemberDecl()) ||
      Member->getMemberDecl()->getType()->isReferenceType())
    return std::nullopt;
  return traceObject(In, Member->getBase());
}

} // namespace regopt
