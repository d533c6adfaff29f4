#include "Analysis/Copies.h"
#include "Analysis/Cuda.h"
#include "Analysis/Kernels.h"
#include "Analysis/Reshaping.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace regopt {

/// Before the macro that holds its first specifier, where that is safe.
static Spot headOf(const FunctionDecl &Written, const FunctionModel &Model) {
  const Recording &Tokens = Model.Tokens;
  TokenIndex At = Tokens.indexOf(Written.getInnerLocStart());
  while (Tokens[At].Tok.is(tok::l_square))
    At = Tokens.next(Tokens.closing(At));
  const TokenIndex First = Tokens.expansionAround(At).first;
  for (TokenIndex Before = First; Before < At; ++Before)
    if (Tokens[Before].Tok.isOneOf(tok::kw_template, tok::kw_extern, tok::semi,
                                   tok::l_brace, tok::r_brace, tok::l_square))
      return Tokens.spotBefore(At, Model.onHostToo());
  return Tokens.spotBefore(First, Model.onHostToo());
}

/// Missing where the function says that already, or where there is nothing to
/// say it of.
static std::optional<InlinedFunction> describe(const FunctionModel &Model,
                                               Inlining How) {
  const Recording &Tokens = Model.Tokens;
  const FunctionDecl &F = Model.Code.Function, &Written = writtenDefinition(F);
  const bool IsAlready =
      How == Inlining::Never
          ? F.hasAttr<NoInlineAttr>() ||
                llvm::all_of(F.getBody()->children(),
                             [&](auto *S) { return Tokens.directiveOf(*S); })
          : !F.hasAttr<NoInlineAttr>() &&
                (F.hasAttr<AlwaysInlineAttr>() || isLambdaCallOperator(&F));
  if (IsAlready)
    return std::nullopt;
  const bool OnHostToo = Model.onHostToo();
  InlinedFunction Facts{
      .Name = F.getIdentifier() ? F.getNameAsString() : "",
      .Head = headOf(Written, Model),
      .Open =
          Tokens.spotAfter(startOfStatements(Model.Code, Tokens), OnHostToo),
      .Close = Tokens.spotBefore(Tokens.indexOf(F.getBody()->getEndLoc()),
                                 OnHostToo),
      .SaysInline = Written.isInlineSpecified(),
      .OnHostToo = OnHostToo,
      .WhyNot = reasonOf(Legality(Model).ofInlining(How))};
  for (const FunctionDecl *Each : Written.redecls())
    for (const auto *Own : Each->specific_attrs<NoInlineAttr>())
      if (!Own->isInherited())
        for (TokenIndex At :
             llvm::seq_inclusive(Tokens.indexOf(Own->getRange().getBegin()),
                                 Tokens.indexOf(Own->getRange().getEnd())))
          Facts.Noinlines.push_back(Tokens.spotOf(At, OnHostToo));
  return Facts;
}

bool hasInlineDirective(const Body &Code, const Recording &Tokens,
                        std::optional<Inlining> How) {
  return llvm::any_of(Code.Function.getBody()->children(), [&](const Stmt *S) {
    const RecordedDirective *D = Tokens.directiveOf(*S);
    return D && D->Parsed.Kind == DirectiveKind::Inline &&
           (!How || D->Parsed.Inline == How);
  });
}

void describeInlining(const FunctionModel &Model, MarkFacts &Mark) {
  ParsedUnit &Whole = Model.Whole;
  const Inlining How = Mark.Parsed.Inline;
  if (!isKernel(Model.Code.Function)) {
    if (const std::optional<InlinedFunction> Own = describe(Model, How)) {
      Mark.Shape.Functions = {*Own};
      Mark.Shape.WhyNot = Own->WhyNot;
    }
    return;
  }
  Mark.Shape.IsForCallees = true;
  // Where two kernels disagree about a function, it stays out of line.
  CallGraph::Set Kept;
  if (How == Inlining::Always)
    for (const Body *Other : Whole.Kernels)
      if (Other != &Model.Code &&
          hasInlineDirective(*Other, Model.Tokens, Inlining::Never))
        Kept.insert_range(Whole.calls().reachedFrom(*Other));
  for (const Body *Code : Whole.calls().reachedFrom(Model.Code))
    if (Whole.Functions.contains(Code) && !Kept.contains(Code) &&
        !Code->Damaged && !Code->Function.isDefaulted() &&
        runsOnDevice(Code->Function) &&
        !hasInlineDirective(*Code, Model.Tokens))
      if (const auto Reached = describe(Whole.modelOf(*Code), How))
        Mark.Shape.Functions.push_back(*Reached);
}

} // namespace regopt
