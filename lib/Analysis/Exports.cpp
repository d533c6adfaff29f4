#include "Analysis/Exports.h"

#include "Analysis/Cuda.h"
#include "Analysis/Kernels.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace regopt {

/// Each file that names an inline function has a copy, and checks its own
/// kernels with that.
static bool isExported(const Body &Code, ParsedUnit &Whole) {
  const FunctionDecl &F = Code.Function;
  return !F.isDependentContext() && !isKernel(F) && runsOnDevice(F) &&
         (Whole.calls().isCalledIndirectly(Code) ||
          !isDiscardableGVALinkage(Whole.Context.GetGVALinkageForFunction(&F)));
}

void describeExports(ParsedUnit &Whole, const Marks &Marked, Facts &Out) {
  if (!Whole.Codegen.Relocatable)
    return;
  CallGraph::Set Holders;
  for (const Body *Code : Whole.Functions)
    if (!Marked.in(*Code).empty())
      Holders.insert(Code);
  for (const Body *Code : Whole.calls().withCallers(std::move(Holders))) {
    if (!Whole.Functions.contains(Code) || !isExported(*Code, Whole))
      continue;
    const FunctionDecl &F = Code->Function;
    ExportFacts &Export = Out.Exports.emplace_back();
    Export.Function = {
        displayName(F), mangledName(F),
        Whole.Tokens.position(writtenDefinition(F).getLocation())};
    const bool IsWithheld =
        Whole.Codegen.Held.Withheld.contains(Export.Function.key());
    CallGraph::Set Reached = Whole.calls().reachedFrom(*Code);
    Reached.insert(Code);
    for (const Body *Each : Reached)
      for (unsigned Index : Marked.in(*Each)) {
        Export.Reached.push_back(Out.Marks[Index].where());
        Out.Marks[Index].IsWithheld |= IsWithheld;
      }
  }
}

} // namespace regopt
