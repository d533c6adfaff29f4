// Objects that give their own address away, where no mention of them shows it.
#include "Analysis/Callees.h"
#include "Analysis/Effects.h"

using namespace clang;

namespace regopt {

bool EffectAnalysis::exposesCopies(const Body &Lambda) {
  if (auto [Known, IsNew] = Exposing.try_emplace(&Lambda, true); !IsNew)
    return Known->second;
  bool Exposes = false;
  for (const LambdaCapture &Capture :
       cast<CXXMethodDecl>(Lambda.Function).getParent()->captures())
    if (Capture.getCaptureKind() == LCK_ByCopy)
      for (const DeclRefExpr *Copy :
           Lambda.mentionsOf(Capture.getCapturedVar())) {
        Effects Does = of(Lambda, *Copy);
        Exposes |= Does.Leaks || Does.Returned;
      }
  return Exposing[&Lambda] = Exposes;
}

static bool namesThis(const Stmt *S) {
  return S && (isa<CXXThisExpr>(S) || llvm::any_of(S->children(), namesThis));
}

bool EffectAnalysis::constructionLeaks(const Expr *Init) {
  if (!Init)
    return false;
  Init = Init->IgnoreImplicit();
  if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(Init))
    return namesThis(Default->getExpr()) ||
           constructionLeaks(Default->getExpr());
  if (const auto *Cast = dyn_cast<CXXFunctionalCastExpr>(Init))
    return constructionLeaks(Cast->getSubExpr());
  if (const auto *List = dyn_cast<InitListExpr>(Init))
    return constructionLeaks(List->getArrayFiller()) ||
           llvm::any_of(List->inits(),
                        [&](const Expr *E) { return constructionLeaks(E); });
  const auto *Construct = dyn_cast<CXXConstructExpr>(Init);
  if (!Construct || Construct->getConstructor()->isTrivial())
    return false;
  const Body *Inside = All.of(Construct->getConstructor());
  return !Inside || inheritsConstructor(Inside->Function) ||
         through(*Inside, nullptr).Does.Leaks ||
         llvm::any_of(cast<CXXConstructorDecl>(Inside->Function).inits(),
                      [&](const CXXCtorInitializer *Member) {
                        return constructionLeaks(Member->getInit());
                      });
}

} // namespace regopt
