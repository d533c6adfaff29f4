#include "Search/Scope.h"

#include "Binary/KernelNames.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

#include <set>

using namespace llvm;

namespace regopt::search {

/// Between the conditions of several instantiations of one function.
constexpr StringLiteral Or = " || ";

static StringMap<const FunctionOutline *> kernelsOf(const ParsedFile &File) {
  StringMap<const FunctionOutline *> ByMangled;
  for (const FunctionOutline &Each : File.Parsed.Outlines)
    if (Each.IsKernel)
      ByMangled.try_emplace(Each.Mangled, &Each);
  return ByMangled;
}

static bool isUsers(const FunctionOutline &Function) {
  return !Function.InLibrary && Function.Begin.isValid();
}

static const FunctionOutline *holderOf(const FunctionOutline *Kernel,
                                       ArrayRef<FunctionOutline> All) {
  const FunctionOutline *Body = Kernel->Body ? &All[*Kernel->Body] : nullptr;
  return Body && isUsers(*Body) && Body->KernelDirectiveAt.isValid() ? Body
                                                                     : Kernel;
}

Expected<std::vector<FunctionOutline>>
usersFunctions(const ParsedFile &File, const KernelSummary &Kernel) {
  const std::vector<FunctionOutline> &All = File.Parsed.Outlines;
  const FunctionOutline *Own = kernelsOf(File).lookup(Kernel.Mangled);
  const FunctionOutline *Holder = Own ? holderOf(Own, All) : nullptr;
  if (!Holder || !isUsers(*Holder) || !Holder->KernelDirectiveAt.isValid())
    return createStringError(
        Kernel.Body && !Kernel.Body->InLibrary
            ? "its lambda or functor stands in a macro"
        : Holder && !Holder->InLibrary
            ? "a macro defines it"
            : "it is a library's, and runs no lambda or functor of yours");

  std::vector<FunctionOutline> Functions = {*Holder};
  Functions[0].BodyObject = Own->BodyObject;
  Functions[0].Launches = Own->Launches;
  if (Own != Holder && isUsers(*Own))
    Functions.push_back(*Own);
  for (unsigned Callee : Own->Reaches)
    if (isUsers(All[Callee]) && &All[Callee] != Holder)
      Functions.push_back(All[Callee]);

  // One text serves all the instantiations that the kernel runs.
  std::map<SourcePos, std::set<std::string>> Conditions;
  for (const FunctionOutline &Each : Functions)
    Conditions[Each.Begin].insert(Each.When.value_or(""));
  for (FunctionOutline &Each : Functions) {
    const std::set<std::string> &Any = Conditions[Each.Begin];
    Each.When = Any.contains("") ? "" : join(Any, Or);
  }
  return Functions;
}

/// Whether a directive of Function applies to the instantiation of the same
/// text that has this condition.
static bool covers(const FunctionOutline &Function, StringRef Condition) {
  const std::string When = Function.When.value_or("");
  return When.empty() || is_contained(split(When, Or), Condition);
}

Scope::Key Scope::keyOf(const KernelSummary &Kernel) {
  return {Kernel.Where, Kernel.Body ? Kernel.Body->Where : SourcePos(),
          Kernel.Mangled};
}

Scope::Scope(const KernelSummary &Kernel, const FunctionOutline &Holder,
             ArrayRef<ParsedFile> Files, bool SparesAll) {
  for (const ParsedFile &File : Files) {
    const std::vector<FunctionOutline> &All = File.Parsed.Outlines;
    const StringMap<const FunctionOutline *> Outlines = kernelsOf(File);
    for (const auto &[Other, Name] :
         zip(File.Parsed.Kernels, nameKernels(File.Parsed.Kernels))) {
      const FunctionOutline *Own = Outlines.lookup(Other.Mangled);
      if (!Own)
        continue;
      const FunctionOutline &Theirs = *holderOf(Own, All);
      const bool SharesText = Theirs.Begin == Holder.Begin;
      if (SharesText && covers(Holder, Theirs.When.value_or(""))) {
        Kin[keyOf(Other)] = Kinship::Same;
        CoversOthers |= Theirs.Mangled != Holder.Mangled;
      } else if (SparesAll || SharesText || Other.Where == Kernel.Where ||
                 (Kernel.Body && Other.Body)) {
        Kin[keyOf(Other)] = Kinship::Sibling;
        RunBy[Own->Begin].try_emplace(Own->When.value_or(""), Name.Label);
        for (unsigned Callee : Own->Reaches)
          RunBy[All[Callee].Begin].try_emplace(All[Callee].When.value_or(""),
                                               Name.Label);
      }
    }
  }
}

Kinship Scope::kinshipOf(const KernelSummary &Other) const {
  const auto Found = Kin.find(keyOf(Other));
  return Found == Kin.end() ? Kinship::None : Found->second;
}

std::string Scope::siblingIn(const FunctionOutline &Function) const {
  if (const auto Found = RunBy.find(Function.Begin); Found != RunBy.end())
    for (const auto &[Condition, Label] : Found->second)
      if (covers(Function, Condition))
        return Label;
  return "";
}

} // namespace regopt::search
