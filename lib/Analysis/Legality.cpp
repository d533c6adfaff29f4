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

/// The keywords that make V restricted, if each stands just before the name in
/// the user's own text.
static std::optional<SmallVector<TokenIndex, 2>>
restrictKeywords(const ParsedUnit &Whole, const Body &Code, const VarDecl &V) {
  const Recording &Tokens = Whole.Tokens;
  if (QualType(V.getType()->getBaseElementTypeUnsafe(), 0)
          .isRestrictQualified() ||
      (Whole.Codegen.RestrictParameters && isa<ParmVarDecl>(V) &&
       isKernel(Code.Function)))
    return std::nullopt;
  SmallVector<TokenIndex, 2> Keywords;
  for (const VarDecl *Written : spellingsOf(V)) {
    if (!Whole.Context.getBaseElementType(Written->getType())
             .isRestrictQualified())
      continue;
    if (!Tokens.isRecorded(Written->getLocation()))
      return std::nullopt;
    TokenIndex At = Tokens.previous(Tokens.indexOf(Written->getLocation()));
    while (Tokens[At].Tok.isOneOf(tok::kw_const, tok::kw_volatile))
      At = Tokens.previous(At);
    if (Tokens[At].Tok.isNot(tok::kw_restrict))
      return std::nullopt;
    Keywords.push_back(At);
  }
  return Keywords.empty() ? std::nullopt : std::optional(Keywords);
}

std::vector<Spot> Legality::restrictsToDrop() const {
  return ofAnyChange() ? std::vector<Spot>() : windingRestricts().Keywords;
}

const Legality::Restricts &Legality::windingRestricts() const {
  if (Dropped)
    return *Dropped;
  Dropped = Restricts{};
  ParsedUnit &Whole = Model.Whole;
  if (Whole.addresses().winding().empty())
    return *Dropped;
  const CallGraph::Set Beside = Whole.calls().runningBeside(Model.Code);
  for (auto [Code, V] : Whole.addresses().winding()) {
    if (!Beside.contains(Code))
      continue;
    if (const auto Keywords = restrictKeywords(Whole, *Code, *V))
      for (TokenIndex At : *Keywords)
        Dropped->Keywords.push_back(
            Model.Tokens.spotOf(At, runsOnHost(Code->Function)));
    else if (!Dropped->Fixed)
      Dropped->Fixed = V;
  }
  return *Dropped;
}

Verdict Legality::ofAnyChange() const {
  // A recursion runs in a stack of a fixed size, which no compiler checks. And
  // after a recursive call ptxas 13.0 may take a warp for converged that is
  // not, so that any other choice of uniform registers can give wrong
  // addresses.
  if (Model.Whole.calls().runsWithRecursion(Model.Code))
    return Refusal{"its kernel has a recursion, which any change could break"};
  if (const VarDecl *V = windingRestricts().Fixed)
    return Refusal{"nvcc could lose track of the addresses that are made from "
                   "the restricted pointer '" +
                   V->getNameAsString() +
                   "'; write '__restrict__' just before its name, and not in a "
                   "type or with -restrict"};
  // Fast math lets nvcc join operations, such as a root and a division,
  // wherever it sees both, even through memory.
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
  return std::nullopt;
}

Verdict Legality::ofHiding(const Local &L) const {
  if (L.isVariable() && Model.Whole.addresses().of(*cast<ValueDecl>(L.Decl)))
    return restricted();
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
