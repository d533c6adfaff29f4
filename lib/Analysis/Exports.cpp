#include "Analysis/Exports.h"

#include "Analysis/AddressFlow.h"
#include "Analysis/Cuda.h"
#include "Analysis/Kernels.h"
#include "clang/AST/Attr.h"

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
  if (F.isExternallyVisible() && !F.hasAttr<AlwaysInlineAttr>())
    return ExportedFunction::Inline;
  return std::nullopt;
}

void describeExports(ParsedUnit &Whole, const Marks &Marked, Facts &Out) {
  if (!Whole.Codegen.Relocatable)
    return;
  CallGraph::Set Holders;
  for (const Body *Code : Whole.Functions)
    if (!Marked.in(*Code).empty())
      Holders.insert(Code);
  // A function loses its `__restrict__` for all its callers.
  std::vector<unsigned> Unrestricting;
  for (const auto &[Index, Mark] : llvm::enumerate(Out.Marks))
    if (!Mark.Restricts.empty())
      Unrestricting.push_back(Index);
  CallGraph::Set Unrestricted;
  if (!Unrestricting.empty())
    Unrestricted.insert_range(
        llvm::make_first_range(Whole.addresses().winding()));
  Holders.insert_range(Unrestricted);

  for (const Body *Code : Whole.calls().withCallers(std::move(Holders))) {
    const std::optional<ExportedFunction::Route> Way = routeTo(*Code, Whole);
    if (!Way)
      continue;
    const FunctionDecl &F = Code->Function;
    ExportFacts &Export = Out.Exports.emplace_back();
    Export.Function = {
        displayName(F), mangledName(F),
        Whole.Tokens.position(writtenDefinition(F).getLocation()), *Way};
    const bool IsWithheld =
        Whole.Codegen.Held.Withheld.contains(Export.Function.key());
    CallGraph::Set Reached = Whole.calls().reachedFrom(*Code);
    Reached.insert(Code);
    llvm::SetVector<unsigned> Causes;
    for (const Body *Each : Reached) {
      Causes.insert_range(Marked.in(*Each));
      if (Unrestricted.contains(Each))
        Causes.insert_range(Unrestricting);
    }
    for (unsigned Index : Causes) {
      Export.Reached.push_back(Out.Marks[Index].where());
      Out.Marks[Index].IsWithheld |= IsWithheld;
    }
  }
}

} // namespace regopt
