#include "Frontend/PragmaMacros.h"

#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace regopt {
namespace {

class PragmaMacros : public PPCallbacks {
public:
  explicit PragmaMacros(Preprocessor &PP) : PP(PP) {}

  void MacroDefined(const Token &Name, const MacroDirective *Macro) override {
    const MacroInfo &Written = *Macro->getMacroInfo();
    ArrayRef<Token> Body = Written.tokens();
    if (Body.size() < 3 || Body[0].isNot(tok::hash) ||
        Body[1].getIdentifierInfo() != PP.getIdentifierInfo("pragma") ||
        Written.isFunctionLike())
      return;
    std::string Text;
    for (const Token &Word : Body.drop_front(2))
      Text += PP.getSpelling(Word) + ' ';

    Token Operator[] = {
        Body[1], spell(tok::l_paren, "("),
        spell(tok::string_literal, '"' + Lexer::Stringify(Text) + '"'),
        spell(tok::r_paren, ")")};
    Operator[0].setIdentifierInfo(PP.getIdentifierInfo("_Pragma"));
    // An expansion needs its tokens to lie within the definition.
    for (Token &Each : Operator)
      Each.setLocation(Body[0].getLocation());
    MacroInfo *Reworded = PP.AllocateMacroInfo(Written.getDefinitionLoc());
    Reworded->setDefinitionEndLoc(Written.getDefinitionEndLoc());
    Reworded->setTokens(Operator, PP.getPreprocessorAllocator());
    PP.appendDefMacroDirective(Name.getIdentifierInfo(), Reworded);
  }

private:
  Token spell(tok::TokenKind Kind, StringRef Spelling) {
    Token Made;
    Made.startToken();
    Made.setKind(Kind);
    PP.CreateString(Spelling, Made);
    return Made;
  }

  Preprocessor &PP;
};

} // namespace

void acceptPragmaMacros(Preprocessor &PP) {
  PP.addPPCallbacks(std::make_unique<PragmaMacros>(PP));
}

} // namespace regopt
