#include "Analysis/Copies.h"

#include "Analysis/Cuda.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"

using namespace clang;

namespace regopt {

/// A template's own text has the labels that an instantiation discards, too.
static void findLabels(const Stmt *S, const Recording &Tokens,
                       CopiedText &Out) {
  if (!S)
    return;
  const LabelDecl *Label = nullptr;
  SourceLocation Name;
  if (const auto *Target = dyn_cast<LabelStmt>(S))
    std::tie(Label, Name) = std::pair(Target->getDecl(), Target->getIdentLoc());
  else if (const auto *Goto = dyn_cast<GotoStmt>(S))
    std::tie(Label, Name) = std::pair(Goto->getLabel(), Goto->getLabelLoc());
  auto IsInside = [&](SourceLocation Loc) {
    const SourcePos At = Tokens.position(Loc);
    return At.File == Out.Span.Begin.File &&
           At.Offset - Out.Span.Begin.Offset < Out.Span.Length;
  };
  if (Label && IsInside(Label->getLocation())) {
    if (Name.isMacroID() || !IsInside(Name))
      Out.WhyNoCopy = "a macro, or code before it, names one of its labels";
    else
      Out.Labels.insert(Tokens.span(Name).endOffset() - Out.Span.Begin.Offset);
  }
  for (const Stmt *Child : S->children())
    findLabels(Child, Tokens, Out);
}

CopiedText describeCopy(const FunctionModel &Model, const Stmt &Block,
                        TokenIndex Before, const RecordedDirective *From,
                        TokenIndex After) {
  const Recording &Tokens = Model.Tokens;
  const FunctionDecl &F = Model.Code.Function;
  const SourceManager &SM = Model.Context.getSourceManager();
  const Spot Open = From ? Spot{{Tokens.position(From->Range.getBegin()), 0}}
                         : Tokens.spotAfter(Before, true),
             Close = Tokens.spotBefore(After, true);
  CopiedText Out{
      .Span = {Open.Span.Begin,
               Close.Span.Begin.Offset - Open.Span.Begin.Offset},
      .Line = SM.getPresumedLineNumber(
          From ? From->Range.getBegin()
               : SM.getExpansionRange(Tokens[Before].Tok.getLocation())
                     .getEnd()),
      .InLambda = isLambdaCallOperator(&F)};
  if (Open.Macro || Close.Macro ||
      Open.Span.Begin.File != Close.Span.Begin.File) {
    Out.WhyNoCopy = "its braces come from a macro";
    return Out;
  }

  int OpenRegions = 0;
  for (const Stmt *S : Model.nodesIn(Before + 1, After - 1)) {
    const RecordedDirective *D = Tokens.directiveOf(*S);
    if (D && Model.Code.parent(S) == &Block)
      OpenRegions += (D->Parsed.Kind == DirectiveKind::Begin) -
                     (D->Parsed.Kind == DirectiveKind::End);
    // The host would count these lambdas differently.
    if (const auto *Lambda = dyn_cast<LambdaExpr>(S);
        Lambda && runsOnHost(F) &&
        isMarkedForDevice(*Lambda->getCallOperator()))
      Out.WhyNoCopy = "it defines an extended lambda";
    if (isa<SwitchCase>(S) && Model.Code.parent(S) == &Block)
      Out.WhyNoCopy = "a 'case' leads into it";
  }
  if (OpenRegions)
    Out.WhyNoCopy = "the copy has to follow something that is declared inside "
                    "a region; declare that before the 'begin'";
  for (TokenIndex At = Before + 1; At < After; ++At)
    if (Tokens.CountingUses.contains(
            SM.getExpansionLoc(Tokens[At].Tok.getLocation())))
      Out.WhyNoCopy = "it uses '__COUNTER__'";
  const FunctionDecl *Pattern = F.getTemplateInstantiationPattern();
  findLabels((Pattern && Pattern->getBody() ? Pattern : &F)->getBody(), Tokens,
             Out);
  return Out;
}

TokenIndex startOfStatements(const Body &Code, const Recording &Tokens) {
  const Stmt &Braces = *Code.Function.getBody();
  const TokenIndex Brace = Tokens.indexOf(Braces.getBeginLoc());
  TokenIndex Start = Brace;
  for (const Stmt *S : Braces.children()) {
    const RecordedDirective *D = Tokens.directiveOf(*S);
    if (!D)
      break;
    // The others were written before the function.
    if (D->Next > Brace && (D->Parsed.Kind == DirectiveKind::Kernel ||
                            D->Parsed.Kind == DirectiveKind::Entry))
      Start = Tokens.lastOf(*S);
  }
  return Start;
}

} // namespace regopt
