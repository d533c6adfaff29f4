// Objects that give their own address away, where no mention of them shows it.
#include "Analysis/Callees.h"
#include "Analysis/Cuda.h"
#include "Analysis/Effects.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace regopt {

bool EffectAnalysis::exposesCopies(const Body &Lambda) {
  if (auto [Known, IsNew] = Exposing.try_emplace(&Lambda, true); !IsNew)
    return Known->second;
  bool Exposes = false;
  for (const LambdaCapture &Capture :
       cast<CXXMethodDecl>(Lambda.Function).getParent()->captures()) {
    // A copy of the object is reached through `this`, which a call of the
    // lambda follows.
    Exposes |= Capture.getCaptureKind() == LCK_StarThis && !FollowsCaptures;
    if (Capture.getCaptureKind() == LCK_ByCopy)
      for (const DeclRefExpr *Copy :
           Lambda.mentionsOf(Capture.getCapturedVar())) {
        Effects Does = of(Lambda, *Copy);
        Exposes |=
            Does.Leaks || Does.Returned || Does.Captured ||
            Does.CapturedAsThis ||
            (Does.Writes && cast<CXXMethodDecl>(Lambda.Function).isConst());
      }
  }
  return Exposing[&Lambda] = Exposes;
}

/// Reading a member is the one use of `this` that is understood here.
static bool keepsThis(const Stmt *S) {
  if (const auto *Read = dyn_cast_or_null<ImplicitCastExpr>(S);
      Read && Read->getCastKind() == CK_LValueToRValue)
    if (const auto *Member = dyn_cast<MemberExpr>(Read->getSubExpr());
        Member && isa<CXXThisExpr>(Member->getBase()))
      return false;
  return S && (isa<CXXThisExpr>(S) || llvm::any_of(S->children(), keepsThis));
}

bool EffectAnalysis::constructorLeaks(const CXXConstructorDecl &Constructor) {
  if (Constructor.isTrivial())
    return false;
  const Body *Inside = All.of(&Constructor);
  if (!Inside || Inside->Damaged)
    return true;
  if (auto [Known, IsNew] = Leaking.try_emplace(Inside, true); !IsNew)
    return Known->second;
  const bool Leaks =
      through(*Inside, nullptr).Does.Leaks ||
      llvm::any_of(cast<CXXConstructorDecl>(Inside->Function).inits(),
                   [&](const CXXCtorInitializer *Member) {
                     return initializerLeaks(Member->getInit());
                   });
  return Leaking[Inside] = Leaks;
}

/// For an object of which only the type is known.
bool EffectAnalysis::anyConstructionLeaks(QualType T) {
  const CXXRecordDecl *Class =
      T->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!Class || !Class->hasDefinition())
    return false;
  auto Leaks = [&](const Decl *D) {
    const auto *Constructor = dyn_cast<CXXConstructorDecl>(D);
    return Constructor && Constructor->isUsed() &&
           constructorLeaks(*Constructor);
  };
  for (const Decl *D : Class->decls()) {
    const auto *Template = dyn_cast<FunctionTemplateDecl>(D);
    const auto *Field = dyn_cast<FieldDecl>(D);
    if (Leaks(D) ||
        (Template && llvm::any_of(Template->specializations(), Leaks)) ||
        (Field && (keepsThis(Field->getInClassInitializer()) ||
                   anyConstructionLeaks(Field->getType()))))
      return true;
  }
  return llvm::any_of(Class->bases(), [&](const CXXBaseSpecifier &Base) {
    return anyConstructionLeaks(Base.getType());
  });
}

bool EffectAnalysis::resultLeaks(const Body &Code) {
  if (auto [Known, IsNew] = Leaking.try_emplace(&Code, true); !IsNew)
    return Known->second;
  bool Leaks = Code.Damaged && !isPlainNumbers(Code.Function.getReturnType());
  for (const Stmt *S : Code.Nodes) {
    const auto *Return = dyn_cast<ReturnStmt>(S);
    if (!Return)
      continue;
    Leaks |= initializerLeaks(Return->getRetValue());
    // The variable that is returned may be the caller's object all along.
    if (const VarDecl *V = Return->getNRVOCandidate();
        V && !isPlainNumbers(V->getType()))
      Leaks |= constructionLeaks(*V) ||
               llvm::any_of(Code.mentionsOf(V), [&](const DeclRefExpr *Use) {
                 return of(Code, *Use).Leaks;
               });
  }
  return Leaking[&Code] = Leaks;
}

bool EffectAnalysis::initializerLeaks(const Expr *Init) {
  if (const auto *Default = dyn_cast_or_null<CXXDefaultInitExpr>(Init))
    return keepsThis(Default->getExpr()) ||
           initializerLeaks(Default->getExpr());
  if (!Init || Init->isGLValue() || Init->getType().isNull() ||
      !Init->getType()->getBaseElementTypeUnsafe()->isRecordType())
    return false;
  if (const auto *Construct = dyn_cast<CXXConstructExpr>(Init)) {
    // Before C++17 the temporary may be made in the object's place.
    const auto *Elided = Construct->isElidable()
                             ? dyn_cast<MaterializeTemporaryExpr>(
                                   Construct->getArg(0)->IgnoreParens())
                             : nullptr;
    return constructorLeaks(*Construct->getConstructor()) ||
           (Elided && initializerLeaks(Elided->getSubExpr()));
  }
  if (const auto *Inherited = dyn_cast<CXXInheritedCtorInitExpr>(Init))
    return constructorLeaks(*Inherited->getConstructor());
  if (const auto *Call = dyn_cast<CallExpr>(Init)) {
    const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Call->getCalleeDecl());
    if (const Body *Inside = All.of(Call->getDirectCallee());
        Inside && !(Method && Method->isVirtual()))
      return resultLeaks(*Inside);
    return !isPlainNumbers(Init->getType()) ||
           anyConstructionLeaks(Init->getType());
  }
  if (isa<ImplicitValueInitExpr>(Init))
    return false;
  // These make the object, or its parts, from their operands.
  if (isa<ParenExpr, FullExpr, CastExpr, CXXBindTemporaryExpr, InitListExpr,
          CXXParenListInitExpr, CXXDefaultArgExpr, ConditionalOperator,
          BinaryOperator, LambdaExpr, ArrayInitLoopExpr>(Init))
    return initializerLeaks(hiddenOperand(*Init)) ||
           llvm::any_of(Init->children(), [&](const Stmt *Child) {
             return initializerLeaks(dyn_cast_or_null<Expr>(Child));
           });
  return !isPlainNumbers(Init->getType()) ||
         anyConstructionLeaks(Init->getType());
}

bool EffectAnalysis::constructionLeaks(const VarDecl &V) {
  if (V.getType()->isReferenceType() || V.getType()->isDependentType())
    return false;
  if (!isa<ParmVarDecl>(V))
    return initializerLeaks(V.getInit());
  // A caller makes the object in the parameter's place. A launch copies it.
  const auto *F = dyn_cast<FunctionDecl>(V.getDeclContext());
  return !(F && isKernel(*F)) && anyConstructionLeaks(V.getType());
}

} // namespace regopt
