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

static std::string lambdaScopeOf(const Body &Code, const Marks &Marked) {
  const FunctionDecl *Outer = &Code.Function;
  while (const FunctionDecl *Next = enclosingFunction(*Outer))
    Outer = Next;
  if (Code.Function.isDependentContext() || Marked.in(Code).empty() ||
      !Outer->isExternallyVisible() ||
      !(Outer->isInlined() || Outer->isTemplateInstantiation()) ||
      llvm::none_of(Code.Nodes, llvm::IsaPred<LambdaExpr>))
    return "";
  return isa<CXXConstructorDecl, CXXDestructorDecl>(Outer)
             ? cast<CXXMethodDecl>(Outer)->getParent()->getNameAsString()
             : Outer->getNameAsString();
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

  for (const Body *Code : Whole.calls().withCallers(std::move(Holders))) {
    const std::optional<ExportedFunction::Route> Way = routeTo(*Code, Whole);
    std::string LambdaScope = lambdaScopeOf(*Code, Marked);
    if (!Way && LambdaScope.empty())
      continue;
    const FunctionDecl &F = Code->Function;
    ExportFacts &Export = Out.Exports.emplace_back();
    Export.Function = {
        displayName(F), mangledName(F),
        Whole.Tokens.position(writtenDefinition(F).getLocation()),
        Way.value_or(ExportedFunction::LambdasOnly)};
    Export.Function.LambdaScope = std::move(LambdaScope);
    if (Whole.Codegen.LinkTimeOptimized) {
      CallGraph::Set Own;
      Own.insert(Code);
      for (const Body *Each : Whole.calls().withCallers(std::move(Own)))
        if (isKernel(Each->Function))
          Export.Function.Kernels.push_back(displayName(Each->Function));
    }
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
