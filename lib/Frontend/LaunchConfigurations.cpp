#include "Frontend/LaunchConfigurations.h"

#include <cstring>

using namespace clang;

namespace regopt {

void LaunchConfigurations::keep(ArrayRef<Token> Tokens, SourceLocation End) {
  const char *Next = SM.getCharacterData(End) + 1;
  const size_t Blanks = std::strspn(Next, " \t\r\n\\");
  if (Next[Blanks] == '(')
    Kept.try_emplace(End.getLocWithOffset(Blanks + 1), Tokens.vec());
}

/// A launch in a macro's argument is expanded before it is put in its place.
ArrayRef<Token> LaunchConfigurations::openedBy(SourceLocation Paren) const {
  for (; !Kept.empty(); Paren = SM.getImmediateSpellingLoc(Paren)) {
    if (auto Found = Kept.find(Paren); Found != Kept.end())
      return Found->second;
    if (!SM.isMacroArgExpansion(Paren))
      break;
  }
  return {};
}

ArrayRef<Token> LaunchConfigurations::after(const Token &Tok) {
  if (Tok.is(tok::l_paren) && !Open.empty() && Open.back().IsBrace) {
    Open.push_back({false, openedBy(Tok.getLocation())});
  } else if (Tok.isOneOf(tok::l_paren, tok::l_brace)) {
    Open.push_back({Tok.is(tok::l_brace)});
  } else if (Tok.isOneOf(tok::r_paren, tok::r_brace) && !Open.empty()) {
    const ArrayRef<Token> Configuration = Open.back().Configuration;
    Open.pop_back();
    return Configuration;
  }
  return {};
}

} // namespace regopt
