#include "Analysis/Locals.h"

#include "Analysis/Cuda.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace regopt {

bool Local::isLanguageConstant() const {
  const VarDecl *V = variable();
  if (!V || isa<ParmVarDecl>(V) || V->getType()->isReferenceType())
    return false;
  if (V->isConstexpr())
    return true;
  if (V->getDeclContext()->isDependentContext() && V->getInit() &&
      V->getInit()->isValueDependent())
    return V->getType().isConstQualified();
  return V->isUsableInConstantExpressions(V->getASTContext());
}

bool Local::isOwnObject() const {
  const VarDecl *V = variable();
  return V && isAutomatic(*V) && !Captured && !IsPack && !V->isImplicit() &&
         V->getIdentifier() && !V->getType()->isReferenceType();
}

ArrayRef<Use> Local::usesIn(TokenIndex First, TokenIndex Last) const {
  return ArrayRef(Uses)
      .drop_front(llvm::partition_point(
                      Uses, [&](const Use &U) { return U.At < First; }) -
                  Uses.begin())
      .take_while([&](const Use &U) { return U.At <= Last; });
}

Locals::Locals(const Body &Code, const Recording &Tokens,
               EffectAnalysis &Analysis)
    : Code(Code), Tokens(Tokens) {
  TokenIndex End = Tokens.indexOf(Code.Function.getBody()->getEndLoc());
  for (const ParmVarDecl *Parameter : Code.Function.parameters()) {
    Local &L = declare(*Parameter, End);
    // An instantiation's parameters may point at an earlier declaration.
    L.IsPack = Tokens[L.Declared - 1].Tok.is(tok::ellipsis);
    L.Declared = Tokens.indexOf(Code.Function.getBody()->getBeginLoc());
  }
  for (const Stmt *S : Code.Nodes) {
    if (const auto *Declarations = dyn_cast<DeclStmt>(S))
      declareAll(*Declarations);
    else if (isa<LambdaExpr>(S))
      Lambdas[Tokens.indexOf(S->getBeginLoc())] =
          Tokens.indexOf(S->getEndLoc());
  }
  addMentions(Analysis);
  addWrittenNames();
  for (const Stmt *S : Code.Nodes)
    if (const auto *Hinted = dyn_cast<AttributedStmt>(S))
      for (const Attr *A : Hinted->getAttrs())
        if (const auto *Hint = dyn_cast<LoopHintAttr>(A))
          addHintNames(Hint->getValue(),
                       Tokens.indexOf(Hinted->getSubStmt()->getBeginLoc()));
  for (Local &L : All) {
    llvm::stable_sort(L.Uses,
                      [](const Use &A, const Use &B) { return A.At < B.At; });
    for (const Use &U : L.Uses)
      L.Total.add(U.Does);
    if (const VarDecl *V = L.variable())
      L.Total.Leaks |= Analysis.constructionLeaks(*V);
    L.Total.Leaks |= L.Total.Returned;
  }
  llvm::stable_sort(InOrder, llvm::less_first());
}

Local &Locals::declare(const NamedDecl &D, TokenIndex ScopeEnd) {
  Local &L = All.emplace_back();
  L.Decl = &D;
  L.Id = All.size() - 1;
  L.Declared = Tokens.indexOf(D.getLocation());
  L.ScopeEnd = ScopeEnd;
  ByDecl[&D] = &L;
  if (const IdentifierInfo *Name = D.getIdentifier())
    ByName[Name].push_back(&L);
  return L;
}

void Locals::declareAll(const DeclStmt &S) {
  const Stmt *Scope = Code.parent(&S);
  while (isa<LabelStmt, SwitchCase, AttributedStmt>(Scope))
    Scope = Code.parent(Scope);
  TokenIndex End = Tokens.indexOf(Scope->getEndLoc());
  auto Add = [&](const NamedDecl *D) {
    Local &L = declare(*D, End);
    L.Statement = &S;
    L.Declared = std::max(L.Declared, Tokens.indexOf(S.getBeginLoc()));
  };
  for (const Decl *D : S.decls()) {
    if (const auto *Named = dyn_cast<NamedDecl>(D))
      Add(Named);
    if (const auto *Enum = dyn_cast<EnumDecl>(D); Enum && !Enum->isScoped())
      llvm::for_each(Enum->enumerators(), Add);
    if (const auto *Whole = dyn_cast<DecompositionDecl>(D))
      llvm::for_each(Whole->bindings(), Add);
  }
}

void Locals::addMentions(EffectAnalysis &Analysis) {
  for (const auto &[D, Mentions] : Code.Mentions) {
    Local *L = ByDecl.lookup(D);
    if (!L) {
      const auto *V = dyn_cast<VarDecl>(D);
      if (V && !isAutomatic(*V))
        continue;
      L = &All.emplace_back(
          Local{.Decl = D, .Id = unsigned(All.size()), .ScopeEnd = ~0u});
      L->Captured = true;
      L->IsPack =
          Tokens[Tokens.indexOf(D->getLocation()) - 1].Tok.is(tok::ellipsis);
      ByDecl[D] = L;
    }
    for (const DeclRefExpr *Mention : Mentions) {
      TokenIndex At = Tokens.indexOf(Mention->getLocation());
      L->Uses.push_back({At, Mention, Analysis.of(Code, *Mention)});
      InOrder.emplace_back(At, L);
    }
  }
}

/// Finds the names that the tokens have and the expressions lack.
void Locals::addWrittenNames() {
  llvm::DenseSet<TokenIndex> Known;
  for (const auto &[At, L] : InOrder)
    Known.insert(At);
  for (const Local &L : All)
    Known.insert(L.Declared);
  const Stmt &Whole = *Code.Function.getBody();
  for (TokenIndex At = Tokens.indexOf(Whole.getBeginLoc()),
                  End = Tokens.indexOf(Whole.getEndLoc());
       At < End; ++At) {
    const Token &Tok = Tokens[At].Tok;
    if (Tok.isNot(tok::identifier) || Known.contains(At) ||
        Tokens[At - 1].Tok.isOneOf(tok::period, tok::arrow, tok::coloncolon))
      continue;
    if (const Local *L = lookup(Tok.getIdentifierInfo(), At)) {
      All[L->Id].Uses.push_back({At, nullptr, assumedEffects(*L, At)});
      InOrder.emplace_back(At, L);
    }
  }
}

/// The number in `#pragma unroll` is in neither the tokens nor the statements.
void Locals::addHintNames(const Stmt *Value, TokenIndex Loop) {
  if (!Value)
    return;
  if (const auto *Name = dyn_cast<DeclRefExpr>(Value))
    if (Local *L = ByDecl.lookup(Name->getDecl()))
      L->Uses.push_back({Loop});
  for (const Stmt *Child : Value->children())
    addHintNames(Child, Loop);
}

/// Code that is not compiled now may be later, from the same rewritten text.
Effects Locals::assumedEffects(const Local &L, TokenIndex At) const {
  bool MayRun = Tokens[At].Origin == RecordedToken::Unparsed ||
                (!insideLambda(At) && !queriesType({At}));
  if (!MayRun || !L.isVariable() || L.isLanguageConstant())
    return {};
  const Token &BeforeAmp = Tokens[At - 2].Tok;
  bool AddressTaken =
      Tokens[At - 1].Tok.is(tok::amp) && !BeforeAmp.isLiteral() &&
      !BeforeAmp.isOneOf(tok::identifier, tok::r_square) &&
      !(L.type()->isPointerType() && Tokens[At + 1].Tok.is(tok::l_square));
  return {.Reads = true,
          .Writes = !L.type().isConstQualified(),
          .Leaks =
              AddressTaken && Tokens[At].Origin == RecordedToken::Unparsed};
}

const Local *Locals::lookup(const IdentifierInfo *Name, TokenIndex At) const {
  auto Found = ByName.find(Name);
  if (Found == ByName.end())
    return nullptr;
  ArrayRef<Local *> Candidates = Found->second;
  const auto *Past = llvm::partition_point(
      Candidates, [&](const Local *L) { return L->Declared <= At; });
  while (Past != Candidates.begin())
    if ((*--Past)->ScopeEnd >= At)
      return *Past;
  return nullptr;
}

bool Locals::hasAliasIn(const Effects &Does, TokenIndex First,
                        TokenIndex Last) const {
  return llvm::any_of(Does.Aliases, [&](const VarDecl *V) {
    const Local *Alias = find(V);
    return Alias->Declared <= Last && Alias->ScopeEnd >= First;
  });
}

std::vector<const Local *> Locals::usedIn(TokenIndex First,
                                          TokenIndex Last) const {
  llvm::SetVector<const Local *, std::vector<const Local *>> Found;
  for (auto It = llvm::partition_point(
           InOrder, [&](const auto &Entry) { return Entry.first < First; });
       It != InOrder.end() && It->first <= Last; ++It)
    Found.insert(It->second);
  return Found.takeVector();
}

bool Locals::queriesType(const Use &U) const {
  return (Tokens[U.At - 2].Tok.isOneOf(tok::kw_decltype, tok::kw_typeof) &&
          Tokens[U.At + 1].Tok.is(tok::r_paren)) ||
         (U.Mention && Code.deducesDeclaredType(*U.Mention));
}

bool Locals::isUnevaluated(const Use &U) const {
  if (U.Mention)
    return U.Mention->isNonOdrUse() == NOUR_Unevaluated;
  TokenIndex Before = U.At - 1;
  while (Tokens[Before].Tok.isOneOf(tok::l_paren, tok::star))
    --Before;
  return Tokens[Before].Tok.isOneOf(tok::kw_sizeof, tok::kw_alignof,
                                    tok::kw___alignof, tok::kw_decltype,
                                    tok::kw_typeof);
}

bool Locals::isCompileTime(const Use &U) const {
  if (!U.Mention || isUnevaluated(U))
    return false;
  const Stmt *S = U.Mention;
  while (isa_and_nonnull<Expr>(S) && !isa<ConstantExpr>(S))
    S = Code.parent(S);
  const auto *Declaration = dyn_cast_or_null<DeclStmt>(S);
  return isa_and_nonnull<ConstantExpr>(S) ||
         (Declaration && llvm::all_of(Declaration->decls(), [&](const Decl *D) {
            // In a template, only an instantiation shows whether `const` is
            // constant.
            const auto *V = dyn_cast<VarDecl>(D);
            return V &&
                   (V->isConstexpr() || (!Code.Function.isDependentContext() &&
                                         find(V)->isLanguageConstant()));
          }));
}

bool Locals::insideLambda(TokenIndex At) const {
  auto Past = Lambdas.upper_bound(At);
  return Past != Lambdas.begin() && std::prev(Past)->second >= At;
}

} // namespace regopt
