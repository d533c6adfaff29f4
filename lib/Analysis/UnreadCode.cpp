#include "Analysis/UnreadCode.h"

#include "Analysis/Cuda.h"
#include "clang/AST/ASTContext.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace regopt {

static const IdentifierInfo *nameOf(const RecordedToken &Each) {
  return Each.Tok.is(tok::identifier) ? Each.Tok.getIdentifierInfo() : nullptr;
}

static bool isWord(const RecordedToken &Each, StringRef Word) {
  return nameOf(Each) && nameOf(Each)->getName() == Word;
}

/// The tokens of every definition that the macro has had.
static std::vector<Token> replacementsOf(const IdentifierInfo *Macro,
                                         const Preprocessor &PP) {
  std::vector<Token> All;
  for (const MacroDirective *Each = PP.getLocalMacroDirectiveHistory(Macro);
       Each; Each = Each->getPrevious())
    if (const auto *Definition = dyn_cast<DefMacroDirective>(Each))
      llvm::append_range(All, Definition->getInfo()->tokens());
  return All;
}

UnreadCode::UnreadCode(const ParsedUnit &Whole)
    : Whole(Whole), Tokens(Whole.Tokens) {
  for (auto [First, End] : Tokens.Inactive)
    add(First, End);
  if (!Tokens.Errors.empty())
    addDamagedDeclarations();
  findOtherInstantiations();
  // A library's macros may rest on it, and the host makes the launches.
  Redefined.insert(&Whole.Context.Idents.get("__CUDA_ARCH__"));
}

/// Clang may drop any part of a declaration that has an error.
void UnreadCode::addDamagedDeclarations() {
  std::set<TokenIndex> Faults;
  for (const ParseError &Error : Tokens.Errors)
    if (Tokens.isRecorded(Error.Where))
      Faults.insert(Tokens.indexOf(Error.Where));
  for (const Body *Code : Whole.Functions)
    if (Code->Damaged)
      Faults.insert(Tokens.indexOf(Code->Function.getLocation()));

  TokenIndex First = 0;
  unsigned Depth = 0;
  bool OpensScope = false;
  for (TokenIndex At = 0; At < Tokens.size(); At = Tokens.next(At)) {
    const Token &Tok = Tokens[At].Tok;
    OpensScope |= !Depth && (Tok.is(tok::kw_namespace) ||
                             (Tok.is(tok::string_literal) &&
                              Tokens[Tokens.next(At)].Tok.is(tok::l_brace)));
    Depth += Tok.is(tok::l_brace) && !OpensScope;
    Depth -= Tok.is(tok::r_brace) && Depth;
    if (Depth || !Tok.isOneOf(tok::semi, tok::l_brace, tok::r_brace))
      continue;
    if (Faults.lower_bound(First) != Faults.upper_bound(At))
      add(First, At + 1);
    First = At + 1;
    OpensScope = false;
  }
}

void UnreadCode::add(TokenIndex First, TokenIndex End) {
  bool InTypedef = false;
  for (TokenIndex At = First; At < End; ++At) {
    const Token &Tok = Tokens[At].Tok;
    InTypedef = Tok.is(tok::kw_typedef) || (InTypedef && Tok.isNot(tok::semi));
    const IdentifierInfo *Name = nameOf(Tokens[At]);
    if (!Name)
      continue;
    mention(Name);
    const RecordedToken &Before = Tokens[At - 1], &After = Tokens[At + 1];
    if (Before.Tok.is(tok::hash) && Name->isStr("include") &&
        After.Tok.isNot(tok::less))
      LastInclude = std::max(LastInclude.value_or(0), At);
    if (InTypedef || isWord(Before, "define") || isWord(Before, "undef") ||
        After.Tok.isOneOf(tok::equal, tok::l_paren, tok::l_brace))
      Redefined.insert(Name);
  }
}

void UnreadCode::mention(const IdentifierInfo *Name) {
  if (!Mentioned.insert(Name).second || !Name->hadMacroDefinition())
    return;
  for (const Token &Each : replacementsOf(Name, Tokens.preprocessor())) {
    Pastes |= Each.is(tok::hashhash);
    if (Each.is(tok::identifier))
      mention(Each.getIdentifierInfo());
  }
}

/// A template's argument keeps no trace of where it came from. So it is in
/// doubt once unread code names a host template, or defines some number anew.
void UnreadCode::findOtherInstantiations() {
  for (const Body *Code : Whole.Functions) {
    const FunctionDecl &F = Code->Function;
    if (!F.isDependentContext() || !runsOnHost(F))
      continue;
    const auto *Class = dyn_cast<CXXRecordDecl>(F.getParent());
    MayInstantiate |= Mentioned.contains(F.getIdentifier()) ||
                      (Class && Mentioned.contains(Class->getIdentifier()));
  }
  const TranslationUnitDecl *Top = Whole.Context.getTranslationUnitDecl();
  for (const IdentifierInfo *Name : Redefined) {
    const std::vector<Token> Text = replacementsOf(Name, Tokens.preprocessor());
    MayChangeClasses |=
        !Text.empty() ||
        llvm::any_of(Top->lookup(Name), llvm::IsaPred<TypeDecl, VarDecl>);
    MayInstantiate |=
        (Text.size() == 1 && Text.front().is(tok::numeric_constant)) ||
        llvm::any_of(Top->lookup(Name), [](const NamedDecl *D) {
          const auto *V = dyn_cast<VarDecl>(D);
          return V && V->getType().isConstQualified();
        });
  }
}

bool UnreadCode::mayName(const NamedDecl &D) const {
  // NV_IF_TARGET and its kin drop the host's code without an `#if`.
  const SourceManager &SM = Whole.Context.getSourceManager();
  const FileID Home = SM.getFileID(SM.getExpansionLoc(D.getLocation()));
  for (FileID File : {Home, SM.getMainFileID()}) {
    auto [Known, IsNew] = ChoosesByMacro.try_emplace(File);
    if (IsNew)
      Known->second = SM.getBufferData(File).contains("NV_IS_HOST") ||
                      SM.getBufferData(File).contains("NV_IS_DEVICE");
    if (Known->second)
      return true;
  }
  if (Mentioned.contains(D.getIdentifier()) ||
      LastInclude > Tokens.indexOf(D.getCanonicalDecl()->getLocation()))
    return true;
  const StringRef Name = D.getIdentifier() ? D.getName() : "";
  for (size_t Length = 1; Pastes && Length < Name.size(); ++Length)
    if (Mentioned.contains(&Whole.Context.Idents.get(Name.take_front(Length))))
      return true;
  return false;
}

bool UnreadCode::isInRedefinedMacro(SourceLocation Loc) const {
  if (!Loc.isMacroID())
    return false;
  const SourceManager &SM = Whole.Context.getSourceManager();
  const SourceLocation Use = SM.getImmediateExpansionRange(Loc).getBegin();
  if (SM.isMacroArgExpansion(Loc))
    return isInRedefinedMacro(SM.getImmediateSpellingLoc(Loc)) ||
           isInRedefinedMacro(Use);
  const StringRef Macro =
      Lexer::getImmediateMacroName(Loc, SM, Whole.Context.getLangOpts());
  return Redefined.contains(&Whole.Context.Idents.get(Macro)) ||
         isInRedefinedMacro(Use);
}

bool UnreadCode::mayRedefine(const Stmt &E) const {
  return mayRespell(E) || restsOnRedefined(E);
}

/// Whether an inactive branch lies in or beside E, or a macro or a type in it
/// is redefined.
bool UnreadCode::mayRespell(const Stmt &E) const {
  if (!Tokens.isRecorded(E.getBeginLoc()))
    return false;
  const TokenIndex First = Tokens.indexOf(E.getBeginLoc()),
                   Last = Tokens.indexOf(E.getEndLoc());
  const auto Next = llvm::partition_point(
      Tokens.Inactive, [&](auto Range) { return Range.second < First; });
  if (Next != Tokens.Inactive.end() && Next->first <= Last + 1)
    return true;
  for (TokenIndex At = First; At <= Last; ++At)
    if (isInRedefinedMacro(Tokens[At].Tok.getLocation()) ||
        (Redefined.contains(nameOf(Tokens[At])) &&
         Tokens[At + 1].Tok.isNot(tok::l_paren)))
      return true;
  return false;
}

bool UnreadCode::restsOnRedefined(const Stmt &E) const {
  if (isInRedefinedMacro(E.getBeginLoc()) ||
      (MayInstantiate && isa<SubstNonTypeTemplateParmExpr>(E)) ||
      llvm::any_of(E.children(), [&](const Stmt *Child) {
        return Child && restsOnRedefined(*Child);
      }))
    return true;
  // What a class rests on is not followed.
  if (const auto *Size = dyn_cast<UnaryExprOrTypeTraitExpr>(&E))
    return MayChangeClasses && !Size->getTypeOfArgument()->isScalarType();
  const auto *Ref = dyn_cast<DeclRefExpr>(&E);
  if (!Ref)
    return false;
  const ValueDecl *D = Ref->getDecl();
  if (MayChangeClasses && D->isCXXClassMember() && Ref->hasQualifier())
    return true;
  if (auto [Known, IsNew] = RedefinedDecls.try_emplace(D, false); !IsNew)
    return Known->second;
  const Stmt *Definition = D->getBody();
  if (const auto *V = dyn_cast<VarDecl>(D))
    Definition = V->getAnyInitializer();
  else if (const auto *Constant = dyn_cast<EnumConstantDecl>(D))
    Definition = Constant->getInitExpr();
  const bool Result = Tokens.isRecorded(D->getLocation()) &&
                      (Redefined.contains(D->getIdentifier()) ||
                       (Definition && mayRedefine(*Definition)));
  return RedefinedDecls[D] = Result;
}

} // namespace regopt
