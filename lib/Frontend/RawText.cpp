#include "Frontend/RawText.h"

#include "clang/Basic/LangOptions.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace regopt {
namespace {

struct RawToken {
  tok::TokenKind Kind;
  StringRef Text;
  bool StartsLine;
};

std::vector<RawToken> lex(StringRef Text) {
  LangOptions Language;
  Language.CPlusPlus = Language.CPlusPlus11 = Language.CPlusPlus14 = true;
  Language.LineComment = Language.RawStringLiterals = true;
  Lexer Raw(SourceLocation(), Language, Text.begin(), Text.begin(), Text.end());
  Raw.SetCommentRetentionState(true);
  std::vector<RawToken> Tokens;
  for (Token Tok; Raw.LexFromRawLexer(Tok), Tok.isNot(tok::eof);)
    Tokens.push_back(
        {Tok.getKind(),
         {Raw.getBufferLocation() - Tok.getLength(), Tok.getLength()},
         Tok.isAtStartOfLine()});
  return Tokens;
}

bool mayHaveLaunch(StringRef Text) {
  for (size_t At = 0; (At = Text.find("<<", At)) != StringRef::npos; At += 2)
    if (Text.drop_front(At + 2).ltrim().starts_with("<"))
      return true;
  return false;
}

/// The three `>` that end the configuration which starts at Tokens.
SmallVector<const char *, 4> findLaunchEnd(ArrayRef<RawToken> Tokens) {
  SmallVector<const char *, 4> Run;
  int Depth = 0;
  for (const RawToken &Tok : Tokens) {
    if (!Depth &&
        (Tok.Kind == tok::greater || Tok.Kind == tok::greatergreater)) {
      for (const char &C : Tok.Text)
        if (C == '>')
          Run.push_back(&C);
      continue;
    }
    if (Run.size() >= 3 && Tok.Kind != tok::coloncolon &&
        Tok.Kind != tok::comma)
      break;
    Run.clear();
    Depth += llvm::is_contained({tok::l_paren, tok::l_brace}, Tok.Kind) -
             llvm::is_contained({tok::r_paren, tok::r_brace}, Tok.Kind);
    if (Depth < 0 || (!Depth && Tok.Kind == tok::semi))
      break;
  }
  if (Run.size() < 3)
    return {};
  return {Run.end() - 3, Run.end()};
}

} // namespace

std::optional<std::string> mask(StringRef Text, bool MaskLaunches) {
  MaskLaunches = MaskLaunches && mayHaveLaunch(Text);
  if (!MaskLaunches && !Text.contains("_REGISTER_OPTIMIZE"))
    return std::nullopt;
  std::string Masked = Text.str();
  auto At = [&](const char *Byte) -> char & {
    return Masked[Byte - Text.begin()];
  };
  std::vector<RawToken> Tokens = lex(Text);
  for (auto [Index, Tok] : llvm::enumerate(Tokens)) {
    if (StringRef Comment = Tok.Text.rtrim(); Tok.Kind == tok::comment &&
                                              Tok.StartsLine &&
                                              Comment.consume_front("//")) {
      StringRef Word = Comment.trim() == "BEGIN_REGISTER_OPTIMIZE" ? "begin"
                       : Comment.trim() == "END_REGISTER_OPTIMIZE" ? "end"
                                                                   : "";
      if (Word.empty())
        continue;
      // The last word ends where the marker did.
      std::string Pragma = "#pragma regopt";
      Pragma.resize(Comment.size() + 2 - Word.size(), ' ');
      llvm::copy(Pragma + Word.str(), &At(Tok.Text.begin()));
    }
    ArrayRef<RawToken> Rest = ArrayRef(Tokens).drop_front(Index + 1);
    if (!MaskLaunches || Tok.Kind != tok::lessless || Rest.empty() ||
        Rest.front().Kind != tok::less ||
        (Index && Tokens[Index - 1].Text == "operator"))
      continue;
    SmallVector<const char *, 4> End = findLaunchEnd(Rest.drop_front());
    if (End.empty())
      continue;
    At(Tok.Text.end() - 2) = At(End[1]) = At(End[2]) = ' ';
    At(Tok.Text.end() - 1) = LaunchMacro.front();
    At(Rest.front().Text.end() - 1) = '(';
    At(End[0]) = ')';
  }
  return Masked;
}

std::vector<PreprocessorLine> findPreprocessorLines(StringRef Text) {
  std::vector<PreprocessorLine> Found;
  std::vector<RawToken> Tokens = lex(Text);
  for (size_t Index = 0; Index + 1 < Tokens.size(); ++Index) {
    if (Tokens[Index].Kind != tok::hash || !Tokens[Index].StartsLine)
      continue;
    size_t Last = Index;
    while (Last + 1 < Tokens.size() && !Tokens[Last + 1].StartsLine)
      ++Last;
    if (Last > Index)
      Found.push_back({unsigned(Tokens[Index].Text.begin() - Text.begin()),
                       unsigned(Tokens[Last].Text.end() - Text.begin()),
                       Tokens[Index + 1].Text,
                       Last > Index + 1 ? Tokens[Index + 2].Text : ""});
  }
  return Found;
}

std::vector<Landmark> findLandmarks(StringRef Text) {
  std::vector<Landmark> Found;
  for (const PreprocessorLine &Each : findPreprocessorLines(Text)) {
    size_t End = Text.find('\n', Each.End);
    unsigned Next = End == StringRef::npos ? Text.size() : End + 1, Number = 0;
    StringRef Name = Each.Keyword;
    if (Name.starts_with("if"))
      Found.push_back({Landmark::If, Next});
    else if (Name.starts_with("el"))
      Found.push_back({Landmark::Else, Next});
    else if (Name == "endif")
      Found.push_back({Landmark::Endif, Next});
    else if (!(Name == "line" ? Each.Argument : Name).getAsInteger(10, Number))
      Found.push_back({Landmark::Line, Next, Number});
  }
  return Found;
}

Expected<std::vector<StringRef>> macrosChangedIn(StringRef Text) {
  std::vector<StringRef> Names;
  const std::vector<RawToken> Tokens = lex(Text);
  int Depth = 0;
  for (size_t Index = 1; Index < Tokens.size() && Depth >= 0; ++Index) {
    if (Tokens[Index - 1].Kind != tok::hash || !Tokens[Index - 1].StartsLine)
      continue;
    const StringRef Word = Tokens[Index].Text;
    if (Word.starts_with("include"))
      return llvm::createStringError("it has an '#include'");
    if ((Word == "define" || Word == "undef") && Index + 1 < Tokens.size() &&
        !llvm::is_contained(Names, Tokens[Index + 1].Text))
      Names.push_back(Tokens[Index + 1].Text);
    Depth += Word.starts_with("if") - (Word == "endif") -
             (!Depth && Word.starts_with("el"));
  }
  if (Depth)
    return llvm::createStringError("an '#if' reaches across its start or end");
  return Names;
}

std::vector<StringRef> leadingIncludes(StringRef Text) {
  std::vector<RawToken> Tokens = lex(Text);
  llvm::erase_if(Tokens,
                 [](const RawToken &Tok) { return Tok.Kind == tok::comment; });
  std::vector<StringRef> Names;
  for (ArrayRef<RawToken> Rest = Tokens;
       Rest.size() > 2 && Rest[0].Kind == tok::hash &&
       Rest[1].Text == "include" && Rest[2].Kind == tok::less;) {
    const char *Start = Rest[2].Text.end();
    Rest = Rest.drop_front(3).drop_until(
        [](const RawToken &Tok) { return Tok.Kind == tok::greater; });
    if (Rest.empty())
      break;
    Names.emplace_back(Start, Rest.consume_front().Text.begin() - Start);
  }
  return Names;
}

} // namespace regopt
