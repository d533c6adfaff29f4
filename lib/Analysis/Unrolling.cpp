#include "Analysis/Reshaping.h"
#include "clang/AST/ASTContext.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace regopt {

TokenIndex startWithHints(const FunctionModel &Model, const Stmt &Loop) {
  const Recording &Tokens = Model.Tokens;
  TokenIndex At = Model.firstOf(Loop);
  while (Tokens[At - 1].Tok.is(tok::annot_pragma_loop_hint))
    At -= 1 + (Tokens[At - 2].Origin == RecordedToken::Pragma);
  return At;
}

/// The whole text of a `#pragma` or a `_Pragma`, if it is about unrolling.
static std::optional<Spot> hintAt(const FunctionModel &Model, TokenIndex At) {
  const SourceLocation Loc = Model.Tokens[At].Tok.getLocation();
  Spot Hint = Model.Tokens.spotOf(At, Model.onHostToo());
  if (Hint.Macro)
    return Hint;
  const SourceManager &SM = Model.Context.getSourceManager();
  const auto [File, Start] = SM.getDecomposedLoc(Loc);
  const StringRef All = SM.getBufferData(File);
  Lexer Raw(SM.getLocForStartOfFile(File), Model.Context.getLangOpts(),
            All.begin(), All.begin() + Start, All.end());
  Token Last, Next;
  Raw.LexFromRawLexer(Last);
  const bool IsLine = Last.is(tok::hash);
  while (Raw.LexFromRawLexer(Next),
         Next.isNot(tok::eof) &&
             (IsLine ? !Next.isAtStartOfLine() : Last.isNot(tok::r_paren)))
    Last = Next;
  const StringRef Text = All.slice(Start, SM.getFileOffset(Last.getEndLoc()));
  Hint.Span.Length = Text.size();
  return Text.contains("unroll") ? std::optional(Hint) : std::nullopt;
}

void describeUnrolling(const FunctionModel &Model, const Legality &Legal,
                       const Stmt &Directive, MarkFacts &Mark) {
  const Recording &Tokens = Model.Tokens;
  const Stmt *Loop = statementAfter(Directive, Model.Code, Tokens);
  if (!Loop || !isLoop(*Loop)) {
    Mark.Problems.error(Mark.where(), "'unroll' must stand just before a loop");
    return;
  }
  const TokenIndex First = Model.firstOf(*Loop);
  LoopFacts &Facts = Mark.Shape.Loop.emplace(
      LoopFacts{Tokens.spotBefore(First, Model.onHostToo())});
  for (TokenIndex At = Model.firstOf(Directive); At < First; ++At)
    if (Tokens[At].Tok.is(tok::annot_pragma_loop_hint))
      if (const std::optional<Spot> Hint = hintAt(Model, At))
        Facts.OwnHints.push_back(*Hint);
  Mark.Shape.WhyNot =
      reasonOf(Legal.ofRepeating(First, Tokens.indexOf(Loop->getEndLoc())));
}

} // namespace regopt
