#include "Frontend/Pragmas.h"

#include "clang/Basic/CharInfo.h"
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

/// Empty when a comment or a continued line makes the word uncertain.
StringRef takeWord(StringRef &Text) {
  StringRef Word =
      Text.take_while([](char C) { return isAsciiIdentifierContinue(C); });
  Text = Text.drop_front(Word.size());
  if (Text.starts_with("\\"))
    return "";
  Text = Text.ltrim();
  return Word;
}

class PragmaFilter : public PPCallbacks {
public:
  PragmaFilter(Preprocessor &PP, Dialect Language)
      : PP(PP), Language(Language) {}

  void PragmaDirective(SourceLocation, PragmaIntroducerKind) override {
    bool Kept = keeps(restOfPragma(PP));
    PP.setPragmasEnabled(Kept);
    if (!Kept)
      PP.DiscardUntilEndOfDirective();
  }

private:
  bool keeps(StringRef Text) const {
    StringRef Name = takeWord(Text);
    if (Name == "GCC" || Name == "clang")
      Name = takeWord(Text);
    if (Language == Dialect::Clang)
      return Name != "diagnostic";
    return llvm::is_contained({"", "regopt", "once", "system_header", "pack",
                               "push_macro", "pop_macro", "unroll", "nounroll"},
                              Name);
  }

  Preprocessor &PP;
  Dialect Language;
};

} // namespace

void acceptPragmaMacros(Preprocessor &PP) {
  PP.addPPCallbacks(std::make_unique<PragmaMacros>(PP));
}

void discardPragmas(Preprocessor &PP, Dialect Language) {
  PP.addPPCallbacks(std::make_unique<PragmaFilter>(PP, Language));
}

StringRef restOfPragma(const Preprocessor &PP) {
  const auto *Text = static_cast<const Lexer *>(PP.getCurrentLexer());
  if (!Text)
    return "";
  StringRef Rest(Text->getBufferLocation(),
                 Text->getBuffer().end() - Text->getBufferLocation());
  return Rest.split('\n').first.trim();
}

} // namespace regopt
