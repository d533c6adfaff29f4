// Symbols, with lambdas numbered as nvcc numbers them.
#include "Analysis/Kernels.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/Mangle.h"

using namespace clang;

namespace regopt {

/// The types and the ellipsis, without qualifiers or a result.
static QualType parametersOf(const CXXRecordDecl &Closure) {
  const CXXMethodDecl *Call = Closure.getLambdaCallOperator();
  const auto *Type = Call && !Call->getType().isNull()
                         ? Call->getType()->getAs<FunctionProtoType>()
                         : nullptr;
  if (!Type)
    return {};
  FunctionProtoType::ExtProtoInfo Rest;
  Rest.Variadic = Type->isVariadic();
  const ASTContext &Context = Closure.getASTContext();
  return Context.getFunctionType(Context.VoidTy, Type->getParamTypes(), Rest)
      .getCanonicalType();
}

/// nvcc gives each lambda the Itanium ABI's number: its rank among those of its
/// function that have the same parameters, host lambdas included. For C++,
/// Clang does that only in templates and inline functions.
static UnsignedOrNone lambdaNumber(ASTContext &, const NamedDecl *D) {
  const auto *Closure = dyn_cast<CXXRecordDecl>(D);
  if (!Closure || !Closure->isLambda() || Closure->getLambdaManglingNumber() ||
      !Closure->getDeclContext()->isFunctionOrMethod())
    return std::nullopt;
  // The function also lists the closures of statements that did not parse, and
  // lists one twice where Sema has rebuilt its expression.
  llvm::DenseSet<SourceLocation> UpToIt;
  const QualType Parameters = parametersOf(*Closure);
  for (const Decl *Each : Closure->getDeclContext()->decls())
    if (const auto *Other = dyn_cast<CXXRecordDecl>(Each);
        Other && Other->isLambda() && parametersOf(*Other) == Parameters) {
      UpToIt.insert(Other->getLocation());
      if (Other->getLocation() == Closure->getLocation())
        break;
    }
  return UpToIt.size();
}

std::string mangledName(const FunctionDecl &F) {
  if (F.isDependentContext() || F.isInvalidDecl() ||
      isa<CXXConstructorDecl, CXXDestructorDecl>(F))
    return "";
  ASTContext &Context = F.getASTContext();
  const std::unique_ptr<MangleContext> Mangler(ItaniumMangleContext::create(
      Context, Context.getDiagnostics(), lambdaNumber));
  if (!Mangler->shouldMangleDeclName(&F))
    return F.getNameAsString();
  std::string Name;
  llvm::raw_string_ostream OS(Name);
  Mangler->mangleName(F.hasAttr<CUDAGlobalAttr>()
                          ? GlobalDecl(&F, KernelReferenceKind::Kernel)
                          : GlobalDecl(&F),
                      OS);
  return Name;
}

} // namespace regopt
