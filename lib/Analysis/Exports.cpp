#include "Analysis/Exports.h"

#include "Analysis/AddressFlow.h"
#include "Analysis/Cuda.h"
#include "Analysis/Kernels.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;

namespace regopt {

static std::optional<ExportedFunction::Route> routeTo(const Body &Code,
                                                      ParsedUnit &Whole) {
  const FunctionDecl &F = Code.Function;
  if (F.isDependentContext() || isKernel(F) ||
      !(runsOnDevice(F) || F.isDefaulted()))
    return std::nullopt;
  if (Whole.calls().isCalledIndirectly(Code))
    return ExportedFunction::ByAddress;
  if (Whole.isEmittedForOthers(F))
    return ExportedFunction::ByName;
  if (Whole.mayServeOthers(F))
    return ExportedFunction::Inline;
  return std::nullopt;
}

/// Of a lambda, or of a member of a local class.
static const FunctionDecl *functionAround(const FunctionDecl &F) {
  return dyn_cast_or_null<FunctionDecl>(F.getParentFunctionOrMethod());
}

static std::string wordOf(const FunctionDecl &F) {
  if (F.getIdentifier() ||
      (F.isOverloadedOperator() && F.getOverloadedOperator() != OO_Call))
    return F.getNameAsString();
  const auto *Named = dyn_cast<NamedDecl>(F.getParent()->getRedeclContext());
  return Named ? Named->getName().str() : "";
}

/// A typedef may name its class for nvcc, and too late for Clang.
static bool isInUnnamedClass(const FunctionDecl &F) {
  if (const FunctionDecl *Outer = functionAround(F))
    return isInUnnamedClass(*Outer);
  const auto *Class = dyn_cast<CXXRecordDecl>(F.getParent());
  return Class && !Class->getIdentifier() && !Class->isLambda() &&
         !F.isInAnonymousNamespace();
}

static std::string scopeOf(const FunctionDecl &F) {
  const FunctionDecl *Outer = functionAround(F);
  return (Outer ? scopeOf(*Outer) : "") + wordOf(F) + "::";
}

/// A directive that names a captured variable can make it the first.
static const FunctionDecl *outsideCaptureDefaults(const FunctionDecl *F) {
  while (enclosingFunction(*F) && !isExtendedLambda(*F) &&
         cast<CXXMethodDecl>(F)->getParent()->getLambdaCaptureDefault())
    F = enclosingFunction(*F);
  return F;
}

bool isInOtherFilesToo(const FunctionDecl &F) {
  if (const FunctionDecl *Outer = functionAround(F))
    return isInOtherFilesToo(*Outer);
  return (F.isExternallyVisible() || isInUnnamedClass(F)) &&
         (F.isInlined() || F.isTemplateInstantiation());
}

ExportedFunction::Declared localsIn(ArrayRef<const Stmt *> Nodes) {
  if (llvm::any_of(Nodes, definesType))
    return ExportedFunction::Types;
  // Unlike in declaresStatic, a constant table counts: it has a symbol too.
  const bool HasStatic = llvm::any_of(Nodes, [](const Stmt *S) {
    const auto *Group = dyn_cast<DeclStmt>(S);
    return Group && llvm::any_of(Group->decls(), [](const Decl *D) {
             const auto *V = dyn_cast<VarDecl>(D);
             return V && !isAutomatic(*V) && !V->hasExternalStorage();
           });
  });
  return HasStatic ? ExportedFunction::Statics : ExportedFunction::Nothing;
}

void describeExports(ParsedUnit &Whole, const Marks &Marked, Facts &Out) {
  if (!Whole.Codegen.Relocatable)
    return;
  CallGraph::Set Holders;
  for (const Body *Code : Whole.Functions)
    if (!Marked.in(*Code).empty())
      Holders.insert(Code);
  // A function loses its `__restrict__` for all its callers.
  llvm::MapVector<const Body *, std::vector<unsigned>> Unrestricting;
  for (const Body *Code : Holders) {
    const auto Dropping =
        llvm::filter_to_vector(Marked.in(*Code), [&](unsigned Index) {
          return !Out.Marks[Index].Restricts.empty();
        });
    if (Dropping.empty())
      continue;
    const CallGraph::Set Beside = Whole.calls().runningBeside(*Code);
    for (const Body *Each : llvm::make_first_range(Whole.addresses().winding()))
      if (Beside.contains(Each))
        llvm::append_range(Unrestricting[Each], Dropping);
  }
  Holders.insert_range(llvm::make_first_range(Unrestricting));

  llvm::DenseMap<const Body *, std::vector<std::string>> KernelsOf;
  if (Whole.Codegen.LinkTimeOptimized)
    for (const Body *Kernel : Whole.Kernels) {
      const std::string Name = displayName(Kernel->Function);
      for (const Body *Each : Whole.calls().reachedFrom(*Kernel))
        KernelsOf[Each].push_back(Name);
    }

  for (const Body *Code : Whole.calls().withCallers(std::move(Holders))) {
    const std::optional<ExportedFunction::Route> Way = routeTo(*Code, Whole);
    const FunctionDecl &F = Code->Function,
                       &Scope = *outsideCaptureDefaults(&F);
    ExportedFunction::Declared Locals = ExportedFunction::Nothing;
    if (!Marked.in(*Code).empty() && !F.isDependentContext() &&
        isInOtherFilesToo(F))
      Locals = &Scope == &F ? localsIn(Code->Nodes) : ExportedFunction::Types;
    if (!Way && !Locals)
      continue;
    ExportFacts &Export = Out.Exports.emplace_back();
    Export.Function = {
        displayName(F), mangledName(F),
        Whole.Tokens.position(writtenDefinition(F).getLocation()),
        Way.value_or(ExportedFunction::LocalsOnly)};
    Export.Function.Locals = Locals;
    Export.Function.Scope = isInUnnamedClass(F) ? "" : scopeOf(Scope);
    Export.Function.Kernels = KernelsOf.lookup(Code);
    const bool IsWithheld =
        Whole.Codegen.Held.Withheld.contains(Export.Function.key());
    CallGraph::Set Reached = Whole.calls().reachedFrom(*Code);
    Reached.insert(Code);
    llvm::SetVector<unsigned> Causes;
    for (const Body *Each : Reached) {
      Causes.insert_range(Marked.in(*Each));
      Causes.insert_range(Unrestricting.lookup(Each));
    }
    for (unsigned Index : Causes) {
      Export.Reached.push_back(Out.Marks[Index].where());
      Out.Marks[Index].IsWithheld |= IsWithheld;
    }
  }
}

} // namespace regopt
