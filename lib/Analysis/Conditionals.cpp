#include "Analysis/Conditionals.h"

#include "Analysis/Cuda.h"
#include "Directive/Identifiers.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"

using namespace clang;

namespace regopt {

/// The last declaration in the body, before its directive, of a name that a
/// condition has. A template's instantiation no longer shows which it means.
static const DeclStmt *lastNamed(const FunctionModel &Model,
                                 const ConditionalMarks &Marks) {
  const DeclStmt *Last = nullptr;
  for (const Stmt *S : Model.Code.Nodes) {
    const auto *Group = dyn_cast<DeclStmt>(S);
    if (!Group)
      continue;
    std::vector<const Decl *> Declared(Group->decl_begin(), Group->decl_end());
    for (const Decl *D : Group->decls())
      if (const auto *Enum = dyn_cast<EnumDecl>(D))
        llvm::append_range(Declared, Enum->enumerators());
    for (const ConditionalMark &M : Marks)
      for (const Decl *D : Declared)
        if (const auto *Named = dyn_cast<NamedDecl>(D);
            Named && Named->getIdentifier() &&
            llvm::is_contained(identifiersIn(M.When.Text), Named->getName()) &&
            Model.firstOf(*S) < Model.firstOf(*M.Statement) &&
            Model.Code.contains(Model.Code.parent(S), M.Statement))
          Last = Group;
  }
  return Last;
}

static std::vector<std::string> implicitCaptures(const FunctionDecl &F) {
  std::vector<std::string> Names;
  if (!isLambdaCallOperator(&F))
    return Names;
  for (const LambdaCapture &C : cast<CXXMethodDecl>(F).getParent()->captures())
    if (C.isImplicit() && C.capturesThis())
      Names.emplace_back("this");
    else if (C.isImplicit() && C.capturesVariable())
      Names.push_back(C.getCapturedVar()->getNameAsString());
  return Names;
}

/// A template's own text has the labels that an instantiation discards, too.
static void findLabels(const Stmt *S, const Recording &Tokens,
                       ConditionalText &Out) {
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

ConditionalText describeConditional(const FunctionModel &Model,
                                    const ConditionalMarks &Marks) {
  const Recording &Tokens = Model.Tokens;
  const FunctionDecl &F = Model.Code.Function;
  ConditionalText Out{.Captures = implicitCaptures(F)};
  for (const ConditionalMark &M : Marks)
    Out.Conditions[M.Where] = M.When;

  const DeclStmt *Named = lastNamed(Model, Marks);
  const Stmt *Block = Named ? Model.Code.parent(Named) : F.getBody();
  const Stmt *Last = Named;
  // A `kernel` directive must stay first in its lambda.
  if (!Named)
    for (const Stmt *S : Block->children())
      if (const RecordedDirective *D = Tokens.directiveOf(*S);
          D && D->Parsed.Kind == DirectiveKind::Kernel &&
          D->Next > Model.firstOf(*Block))
        Last = S;
  const TokenIndex Before = Last ? Tokens.lastOf(*Last) : Model.firstOf(*Block);
  const TokenIndex After = Tokens.indexOf(Block->getEndLoc());
  const Spot Open = Tokens.spotAfter(Before, true),
             Close = Tokens.spotBefore(After, true);
  Out.Span = {Open.Span.Begin,
              Close.Span.Begin.Offset - Open.Span.Begin.Offset};
  const SourceManager &SM = Model.Context.getSourceManager();
  Out.Line = SM.getPresumedLineNumber(
      SM.getExpansionRange(Tokens[Before].Tok.getLocation()).getEnd());
  if (Open.Macro || Close.Macro ||
      Open.Span.Begin.File != Close.Span.Begin.File) {
    Out.WhyNoCopy = "its braces come from a macro";
    return Out;
  }

  int OpenRegions = 0;
  for (const Stmt *S : Model.nodesIn(Before + 1, After)) {
    const RecordedDirective *D = Tokens.directiveOf(*S);
    if (D && Model.Code.parent(S) == Block)
      OpenRegions += (D->Parsed.Kind == DirectiveKind::Begin) -
                     (D->Parsed.Kind == DirectiveKind::End);
    // The host would count these lambdas differently.
    if (const auto *Lambda = dyn_cast<LambdaExpr>(S);
        Lambda && runsOnHost(F) &&
        isMarkedForDevice(*Lambda->getCallOperator()))
      Out.WhyNoCopy = "it defines an extended lambda";
    if (isa<SwitchCase>(S) && Model.Code.parent(S) == Block)
      Out.WhyNoCopy = "a 'case' leads into it";
  }
  if (OpenRegions || !isa<CompoundStmt>(Block) ||
      llvm::any_of(Marks, [&](const ConditionalMark &M) {
        const TokenIndex At = Model.firstOf(*M.Statement);
        return At < Before || After < At;
      }))
    Out.WhyNoCopy = "a condition names a constant that is declared too late; "
                    "declare it before the function's first directive";
  if (!F.getTemplateInstantiationPattern())
    Out.WhyNoCopy = "it is no template: macros give the condition another "
                    "value each time it is compiled";
  for (TokenIndex At = Before + 1; At < After; ++At)
    if (Tokens.CountingUses.contains(
            SM.getExpansionLoc(Tokens[At].Tok.getLocation())))
      Out.WhyNoCopy = "it uses '__COUNTER__'";
  const FunctionDecl *Pattern = F.getTemplateInstantiationPattern();
  findLabels((Pattern && Pattern->getBody() ? Pattern : &F)->getBody(), Tokens,
             Out);
  return Out;
}

} // namespace regopt
