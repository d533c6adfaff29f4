// A boundary is the identity on each value that it holds. What can go wrong is
// that the compiler, or the GPU, relies on more than the value.
#include "Analysis/Legality.h"

#include "Analysis/Cuda.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace regopt {

static Refusal restricted() {
  return {"nvcc would forget that it comes from a '__restrict__' pointer"};
}

void report(const Refusal &No, const SourcePos &Directive, const Twine &Subject,
            Diagnostics &Diags) {
  const SourcePos &Where = No.Where.isValid() ? No.Where : Directive;
  const std::string Message = (Subject + ": " + No.Why).str();
  Diagnostic &D =
      No.IsError ? Diags.error(Where, Message) : Diags.warning(Where, Message);
  if (No.Where.isValid())
    D.note(Directive, "asked for here");
  llvm::append_range(D.Notes, No.Notes);
  for (const Refusal &Other : No.Others)
    report(Other, Directive, Subject, Diags);
}

Refusal Legality::error(const Twine &Why, TokenIndex At,
                        const Twine &Note) const {
  return {Why.str(), true, {}, {{Model.Tokens.position(At), Note.str()}}};
}

/// Fast math lets nvcc join operations, such as a root and a division, wherever
/// it sees both, even through memory. `-fmad=false` asks for the same bits.
Verdict Legality::ofAnyChange() const {
  const CodegenOptions &Codegen = Model.Whole.Codegen;
  if (!Codegen.Approximates || Codegen.Fuses ||
      !Model.Whole.rounding().runsWithInexact(Model.Code))
    return std::nullopt;
  return Refusal{
      .Why = "with fast math it could change the last bits of a result, and "
             "-fmad=false asks for the same bits",
      .Notes = {{{}, "drop one of the two flags"}}};
}

Verdict Legality::ofBoundary(const Stmt &S) const {
  InlinePtx &Ptx = Model.Whole.inlinePtx();
  if (Ptx.isCarryLoose() && Ptx.needsCarry(Model.Code, &S))
    return Refusal{
        .Why = "a carry flag crosses here, and the 'asm' that needs it is not "
               "'volatile'"};
  return ofAnyChange();
}

Verdict Legality::ofHoldingAny(const Stmt &S) const {
  if (Model.Whole.inlinePtx().isInFlight(Model.Code, S))
    return Refusal{"an asynchronous instruction may be using registers here"};
  if (Model.Whole.calls().runsInRecursion(Model.Code))
    return Refusal{"each level of a recursion would need more stack"};
  return std::nullopt;
}

/// An array of restricted addresses falls into memory once an index is hidden.
bool Legality::indexesRestricted(const Local &L) const {
  if (!RestrictedIndices) {
    RestrictedIndices.emplace();
    for (const Local &Array : Model.Names.All) {
      if (!Array.isVariable() || Array.Total.Subscripts.empty() ||
          !Model.Whole.addresses().of(*cast<ValueDecl>(Array.Decl)) ||
          Model.runtimeIndex(Array))
        continue;
      for (auto [In, Index] : Array.Total.Subscripts)
        if (In == &Model.Code)
          RestrictedIndices->insert_range(Model.Values.dependencies(Index));
    }
  }
  return RestrictedIndices->contains(&L);
}

Verdict Legality::ofHiding(const Local &L) const {
  if (!L.isVariable())
    return std::nullopt;
  if (Model.Whole.addresses().of(*cast<ValueDecl>(L.Decl)))
    return restricted();
  if (indexesRestricted(L))
    return Refusal{"it picks among pointers that come from a '__restrict__' "
                   "one, which nvcc would forget"};
  return std::nullopt;
}

Verdict Legality::ofHolding(const Local &L, TokenIndex At) const {
  for (const VarDecl *V : L.Total.Aliases)
    if (const Local &Alias = *Model.Names.find(V);
        V->getType().isRestrictQualified() && Alias.Declared <= At &&
        At <= Alias.ScopeEnd)
      return Refusal{"only the '__restrict__' pointer to it may touch it"};
  return ofHiding(L);
}

Verdict Legality::ofHoldingThrough(const Local *Name) const {
  const AddressFlow &Addresses = Model.Whole.addresses();
  if (Name && !Name->type()->isReferenceType())
    return ofHiding(*Name);
  const Taint Found = Name ? Addresses.of(*cast<ValueDecl>(Name->Decl))
                           : Addresses.ofThis(Model.Code.Function);
  if (Found.LeadsTo)
    return restricted();
  return std::nullopt;
}

} // namespace regopt
