#include "Frontend/BodyOpenings.h"

#include <utility>

using namespace clang;

namespace regopt {

void BodyOpening::see(const Token &Tok, int ParenDepth) {
  AtStart = Tok.is(tok::l_brace) && !InNamespaceHead &&
            (ArrowDepth == ParenDepth || AfterDeclarator);
  AfterDeclarator =
      Tok.isOneOf(tok::r_paren, tok::r_square, tok::kw_const, tok::kw_mutable,
                  tok::kw_noexcept, tok::kw_constexpr, tok::amp);
  InNamespaceHead |= Tok.is(tok::kw_namespace);
  if (Tok.is(tok::arrow))
    ArrowDepth = ParenDepth;
  if (Tok.isOneOf(tok::l_brace, tok::r_brace, tok::semi)) {
    InNamespaceHead = false;
    ArrowDepth.reset();
  }
}

FunctionHead::Progress FunctionHead::see(const Token &Tok, int ParenDepth) {
  const bool FollowsName =
      std::exchange(AfterName, Tok.isOneOf(tok::identifier, tok::greater,
                                           tok::greatergreater));
  if (ParenDepth != Depth)
    return ParenDepth > Depth ? Inside : NoFunction;
  // A constructor may initialise its members with braces.
  if (Braces || (InInitializers && FollowsName)) {
    Braces += Tok.is(tok::l_brace) - Tok.is(tok::r_brace);
    return Inside;
  }
  HasParameters |= Tok.isOneOf(tok::r_paren, tok::r_square);
  InInitializers |= HasParameters && Tok.is(tok::colon);
  if (Tok.is(tok::l_brace) && HasParameters)
    return AtBody;
  return Tok.isOneOf(tok::l_brace, tok::r_brace, tok::semi) ? NoFunction
                                                            : Inside;
}

} // namespace regopt
