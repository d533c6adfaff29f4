#include "Frontend/LambdaTraits.h"

#include "Analysis/Cuda.h"
#include "Analysis/Recording.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/Expr.h"

using namespace clang;

namespace regopt {
namespace {

/// Stops at the first name of a parameter.
class ParameterFinder : public DynamicRecursiveASTVisitor {
  bool VisitDeclRefExpr(DeclRefExpr *Ref) override {
    return !isa<ParmVarDecl>(Ref->getDecl());
  }
};

/// A lambda that is marked for the device, in a function for the host.
bool isExtended(const FunctionDecl &Operator) {
  const FunctionDecl *Outer = enclosingFunction(Operator);
  return Outer && runsOnHost(*Outer) &&
         llvm::any_of(Operator.specific_attrs<AnnotateAttr>(),
                      [](const AnnotateAttr *Note) {
                        return Note->getAnnotation() ==
                               (CudaAnnotation + "device").str();
                      });
}

bool preservesReturnType(const FunctionDecl &Operator) {
  const QualType Declared = Operator.getDeclaredReturnType();
  return !Declared->getContainedAutoType() &&
         ParameterFinder().TraverseType(Declared);
}

} // namespace

void answerLambdaTraits(TagDecl &Defined) {
  auto *Question = dyn_cast<ClassTemplateSpecializationDecl>(&Defined);
  if (!Question || Question->getName() != "__regopt_closure")
    return;
  const CXXRecordDecl *Closure =
      Question->getTemplateArgs()[0].getAsType()->getAsCXXRecordDecl();
  const FunctionDecl *Operator =
      Closure ? Closure->getLambdaCallOperator() : nullptr;
  const bool Extended = Operator && isExtended(*Operator);
  const bool Both = Extended && runsOnHost(*Operator);
  const bool Device = Extended && !Both;
  const bool Answers[] = {Device, Both,
                          Device && preservesReturnType(*Operator)};

  const ASTContext &Context = Defined.getASTContext();
  const auto *Constants = cast<EnumDecl>(
      *llvm::find_if(Question->decls(), llvm::IsaPred<EnumDecl>));
  for (auto [Constant, Answer] : llvm::zip(Constants->enumerators(), Answers))
    Constant->setInitVal(Context,
                         Context.MakeIntValue(Answer, Constant->getType()));
}

} // namespace regopt
