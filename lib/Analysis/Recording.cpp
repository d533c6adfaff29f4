#include "Analysis/Recording.h"

#include "clang/AST/Expr.h"
#include "clang/Lex/Lexer.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace regopt {

bool mentionsDirective(StringRef Text) {
  return Text.contains("regopt") || Text.contains("_REGISTER_OPTIMIZE");
}

Recording::Recording(Preprocessor &PP) : PP(PP), SM(PP.getSourceManager()) {}

bool Recording::isRecorded(SourceLocation Loc) const {
  if (Loc.isInvalid())
    return false;
  Loc = SM.getExpansionLoc(Loc);
  FileID File = SM.getFileID(Loc);
  auto [Entry, IsNew] = RecordedFiles.try_emplace(File, false);
  if (IsNew && SM.getFileEntryRefForID(File))
    Entry->second =
        !SM.isInSystemHeader(Loc) || mentionsDirective(SM.getBufferData(File));
  return Entry->second;
}

void Recording::add(const Token &Tok, RecordedToken::OriginType Origin) {
  if (Origin == RecordedToken::Parsed)
    Indices[Tok.getLocation()] = size();
  else
    Indices.try_emplace(Tok.getLocation(), size());
  Tokens.push_back({Tok, Origin});
}

void Recording::add(RecordedDirective D) {
  Statements[D.First] = Directives.size();
  Directives.push_back(std::move(D));
}

const RecordedDirective *Recording::directiveOf(const Stmt &S) const {
  const auto *E = dyn_cast<Expr>(&S);
  const auto *Cast =
      E ? dyn_cast<CStyleCastExpr>(E->IgnoreImplicit()) : nullptr;
  const auto Found =
      Cast ? Statements.find(Cast->getLParenLoc()) : Statements.end();
  return Found == Statements.end() ? nullptr : &Directives[Found->second];
}

void Recording::addPragma(SourceLocation Loc, StringRef Text) {
  Token Tok;
  Tok.startToken();
  Tok.setLocation(Loc);
  Pragmas[size()] = Text.str();
  add(Tok, RecordedToken::Pragma);
}

StringRef Recording::pragmaInArguments(const ParseError &Error) const {
  if (Error.Where.isInvalid() || Error.Where.isMacroID() ||
      !StringRef(Error.Message).contains("macro arguments"))
    return "";
  StringRef Text = SM.getCharacterData(Error.Where);
  return Text.consume_front("pragma") ? Text.ltrim(" \t\\\r\n") : "";
}

const RecordedToken &Recording::operator[](TokenIndex Index) const {
  static const RecordedToken End = [] {
    RecordedToken Result;
    Result.Tok.startToken();
    Result.Tok.setKind(tok::eof);
    return Result;
  }();
  return Index < size() ? Tokens[Index] : End;
}

TokenIndex Recording::indexOf(SourceLocation Loc) const {
  if (auto Found = Indices.find(Loc); Found != Indices.end())
    return Found->second;
  // The parser splits `>>` into halves that the preprocessor never made.
  if (Loc.isValid())
    for (SourceLocation Near : {Loc, SM.getExpansionLoc(Loc)})
      for (int Back : {0, 1, 2})
        if (auto Found = Indices.find(Near.getLocWithOffset(-Back));
            Found != Indices.end())
          return Found->second;
  return 0;
}

TokenIndex Recording::previous(TokenIndex Index) const {
  while ((*this)[--Index].Origin != RecordedToken::Parsed)
    ;
  return Index;
}

TokenIndex Recording::next(TokenIndex Index) const {
  while ((*this)[++Index].Origin != RecordedToken::Parsed)
    ;
  return Index;
}

TokenIndex Recording::lastOf(const Stmt &S) const {
  TokenIndex Last = indexOf(S.getEndLoc());
  if (Tokens[Last].Origin == RecordedToken::Injected)
    return Last + 1;
  if (Tokens[Last].Tok.is(tok::r_brace) &&
      ((*this)[Last + 1].Origin == RecordedToken::Injected ||
       (*this)[next(Last)].Tok.isNot(tok::semi)))
    return Last;
  while (!(*this)[Last].Tok.isOneOf(tok::semi, tok::eof))
    Last = next(Last);
  return Last;
}

TokenIndex Recording::closing(TokenIndex Open) const {
  int Depth = 0;
  for (; Open < size(); Open = next(Open)) {
    const Token &Tok = Tokens[Open].Tok;
    Depth += Tok.isOneOf(tok::l_paren, tok::l_square, tok::l_brace) -
             Tok.isOneOf(tok::r_paren, tok::r_square, tok::r_brace);
    if (Depth <= 0)
      break;
  }
  return Open;
}

std::pair<TokenIndex, TokenIndex>
Recording::expansionAround(TokenIndex Index) const {
  SourceLocation Use = SM.getExpansionLoc(Tokens[Index].Tok.getLocation());
  // A directive from outside may have put its own tokens among them.
  auto Outermost = [&](int Step) {
    TokenIndex Found = Index;
    for (TokenIndex At = Index + Step; At < size(); At += Step)
      if (SM.getExpansionLoc(Tokens[At].Tok.getLocation()) == Use)
        Found = At;
      else if (Tokens[At].Origin != RecordedToken::Injected)
        break;
    return Found;
  };
  return {Outermost(-1), Outermost(1)};
}

std::string Recording::configurationOf(TokenIndex Arguments) const {
  const TokenIndex Added = closing(Arguments) + 2;
  if (const Token &Name = (*this)[Added].Tok;
      Name.isNot(tok::identifier) ||
      Name.getIdentifierInfo()->getName() != LaunchFunction)
    return "";
  std::string Text = " <<<";
  int Depth = 1;
  for (TokenIndex At = Added + 2; (Depth += Tokens[At].Tok.is(tok::l_paren) -
                                            Tokens[At].Tok.is(tok::r_paren));
       ++At)
    if (!Tokens[At].Tok.isAnnotation())
      Text += " " + PP.getSpelling(Tokens[At].Tok);
  return Text + " >>>";
}

std::string Recording::text(TokenIndex First, TokenIndex Last) const {
  std::string Text;
  llvm::raw_string_ostream OS(Text);
  llvm::ListSeparator Space(" ");
  for (TokenIndex I = First; I <= Last && I < size(); ++I) {
    const Token &Tok = Tokens[I].Tok;
    if (Tokens[I].Origin == RecordedToken::Pragma) {
      OS << Space << "_Pragma(\"" << Lexer::Stringify(Pragmas.lookup(I))
         << "\")";
      continue;
    }
    if (Tokens[I].Origin != RecordedToken::Parsed || Tok.isAnnotation())
      continue;
    // `__attribute__((annotate("cuda:x", ...)))` was written as `__x__(...)`.
    constexpr unsigned NameAt = 5;
    if (Tok.is(tok::kw___attribute) &&
        (*this)[I + NameAt].Tok.is(tok::string_literal)) {
      std::string Literal = PP.getSpelling(Tokens[I + NameAt].Tok);
      StringRef Name = StringRef(Literal).trim('"');
      if (Name.consume_front(CudaAnnotation)) {
        TokenIndex End = closing(I + 1);
        OS << Space << "__" << Name << "__";
        if (Tokens[I + NameAt + 1].Tok.is(tok::comma))
          OS << "(" << text(I + NameAt + 2, End - 3) << ")";
        // In nvcc's dialect `__shared__` ends with a storage class.
        I = End + (Name == "shared");
        continue;
      }
    }
    if (Tok.is(tok::l_paren))
      OS << configurationOf(I);
    OS << Space << PP.getSpelling(Tok);
  }
  return Text;
}

CharSourceRange Recording::inFile(SourceRange Range) const {
  return Lexer::makeFileCharRange(CharSourceRange::getTokenRange(Range), SM,
                                  PP.getLangOpts());
}

std::string Recording::asLine(CharSourceRange Bytes) const {
  if (Bytes.isInvalid())
    return "";
  const auto [File, Begin] = SM.getDecomposedLoc(Bytes.getBegin());
  const StringRef Text = SM.getBufferData(File);
  Lexer Raw(SM.getLocForStartOfFile(File), PP.getLangOpts(), Text.begin(),
            Text.begin() + Begin, Text.end());
  std::string Line;
  for (Token Tok; Raw.LexFromRawLexer(Tok),
                  Tok.isNot(tok::eof) && Tok.getLocation() < Bytes.getEnd();) {
    if (Tok.is(tok::hash))
      return "";
    if (!Line.empty() && (Tok.hasLeadingSpace() || Tok.isAtStartOfLine()))
      Line += ' ';
    Line += Lexer::getSpelling(Tok, SM, PP.getLangOpts());
  }
  return Line;
}

SourceSpan Recording::span(CharSourceRange Bytes) const {
  const SourcePos Begin = position(Bytes.getBegin());
  return {Begin, position(Bytes.getEnd()).Offset - Begin.Offset};
}

std::string Recording::path(FileID File) const {
  auto [Entry, IsNew] = Paths.try_emplace(File);
  if (IsNew)
    if (OptionalFileEntryRef Ref = SM.getFileEntryRefForID(File)) {
      SmallString<256> Real;
      if (SM.getFileManager().getVirtualFileSystem().getRealPath(Ref->getName(),
                                                                 Real))
        Real = Ref->getName();
      Entry->second = Real.str();
    }
  return Entry->second;
}

SourcePos Recording::position(SourceLocation Loc) const {
  if (Loc.isInvalid())
    return {};
  auto [File, Offset] = SM.getDecomposedExpansionLoc(Loc);
  return {path(File), Offset, SM.getLineNumber(File, Offset),
          SM.getColumnNumber(File, Offset)};
}

SourcePos Recording::position(TokenIndex Index) const {
  return position((*this)[Index].Tok.getLocation());
}

SourceSpan Recording::span(SourceRange Range) const {
  CharSourceRange Written = SM.getExpansionRange(Range);
  SourcePos Begin = position(Written.getBegin());
  unsigned End = SM.getFileOffset(Written.getEnd());
  if (Written.isTokenRange())
    End += Lexer::MeasureTokenLength(Written.getEnd(), SM, PP.getLangOpts());
  return {Begin, End - Begin.Offset};
}

std::string Recording::sideEffectOfExpanding(TokenIndex First,
                                             TokenIndex Last) const {
  const SourceLocation Use =
      SM.getExpansionLoc(Tokens[First].Tok.getLocation());
  if (CountingUses.contains(Use))
    return "change every later '__COUNTER__'";
  for (TokenIndex At = First; At <= Last; ++At)
    if (const Token &Tok = Tokens[At].Tok;
        !Tok.isAnnotation() && Tok.isExpandDisabled())
      // `#define stdout stdout` may be expanded any number of times.
      if (const MacroInfo *Macro =
              PP.getMacroDefinitionAtLoc(Tok.getIdentifierInfo(), Use)
                  .getMacroInfo();
          Macro && (Macro->isFunctionLike() || Macro->getNumTokens() != 1 ||
                    Macro->tokens().front().getIdentifierInfo() !=
                        Tok.getIdentifierInfo()))
        return "expand '" + PP.getSpelling(Tok) +
               "' twice, since it names itself";
  return "";
}

std::shared_ptr<const MacroUse> Recording::macroUse(TokenIndex Index,
                                                    bool OnHostToo) const {
  SourceLocation Loc = Tokens[Index].Tok.getLocation();
  std::shared_ptr<const MacroUse> &Use = MacroUses[SM.getExpansionLoc(Loc)];
  if (!Use) {
    auto [First, Last] = expansionAround(Index);
    // A macro that ends in another's name takes in the arguments after it.
    SourceRange Whole(Loc, Tokens[Last].Tok.getLocation());
    Use = std::make_shared<MacroUse>(
        MacroUse{span(Whole), text(First, Last), OnHostToo,
                 sideEffectOfExpanding(First, Last)});
  }
  return Use;
}

Spot Recording::spotOf(TokenIndex Index, bool OnHostToo) const {
  SourceLocation Loc = Tokens[Index].Tok.getLocation();
  return {span(Loc), Loc.isMacroID() ? macroUse(Index, OnHostToo) : nullptr};
}

Spot Recording::spotBefore(TokenIndex Index, bool OnHostToo) const {
  SourceLocation Loc = Tokens[Index].Tok.getLocation();
  bool Inside = SM.getExpansionLoc((*this)[Index - 1].Tok.getLocation()) ==
                SM.getExpansionLoc(Loc);
  return {{position(Loc), 0}, Inside ? macroUse(Index, OnHostToo) : nullptr};
}

Spot Recording::spotAfter(TokenIndex Index, bool OnHostToo) const {
  SourceLocation Loc = Tokens[Index].Tok.getLocation();
  SourceSpan Token = span(Loc);
  SourceLocation End = SM.getExpansionLoc(Loc).getLocWithOffset(Token.Length);
  bool Inside = SM.getExpansionLoc((*this)[Index + 1].Tok.getLocation()) ==
                SM.getExpansionLoc(Loc);
  return {{position(End), 0}, Inside ? macroUse(Index, OnHostToo) : nullptr};
}

Spot Recording::spotBefore(SourceLocation Loc) const {
  SourceLocation Written = Loc;
  while (Written.isMacroID())
    if (SM.isMacroArgExpansion(Written))
      Written = SM.getImmediateSpellingLoc(Written);
    else if (!SM.isAtStartOfImmediateMacroExpansion(Written, &Written))
      return isRecorded(Loc) ? spotBefore(indexOf(Loc), true) : Spot();
  return {{position(Written), 0}};
}

Spot Recording::spotAfter(SourceLocation Loc) const {
  if (isRecorded(Loc))
    return spotAfter(indexOf(Loc), true);
  return {
      {position(Lexer::getLocForEndOfToken(Loc, 0, SM, PP.getLangOpts())), 0}};
}

SourcePos Recording::lineBefore(TokenIndex Index) const {
  const Spot Place = spotBefore(Index, false);
  return Place.Macro ? SourcePos() : Place.Span.Begin;
}

std::string Recording::homeOf(const SourcePos &Where) const {
  for (const RecordedDirective &D : Directives)
    if (position(D.Range.getBegin()).File == Where.File)
      return path(D.Home);
  return Where.File;
}

} // namespace regopt
