#include "Analysis/Conditionals.h"

#include "Analysis/Cuda.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"

using namespace clang;

namespace regopt {

namespace {

/// Where a copy starts. It runs to the end of the block.
struct Start {
  const Stmt *Block;
  /// The token that it follows, unless it starts at a directive.
  TokenIndex After;
  const RecordedDirective *At = nullptr;
};

/// Finds the earliest place where a directive's condition means what it means
/// at the directive.
class StartFinder {
public:
  StartFinder(const FunctionModel &Model, const Stmt &Mark)
      : Model(Model), Tokens(Model.Tokens), Code(Model.Code), Mark(Mark),
        Found{Code.Function.getBody(),
              Model.firstOf(*Code.Function.getBody())} {}

  Start find() {
    if (readCondition())
      return {blockAround(Mark), Model.firstOf(Mark) - 1,
              Tokens.directiveOf(Mark)};
    for (const Stmt *S = &Mark, *Block = nullptr; S; S = Code.parent(S)) {
      if (const auto *If = dyn_cast<IfStmt>(S); If && If->isConstexpr())
        delay(Block, Model.firstOf(*Block));
      if (!isa<CompoundStmt>(S))
        continue;
      Block = S;
      for (const Stmt *Earlier : S->children())
        if (Model.firstOf(*Earlier) < Model.firstOf(Mark) &&
            mustPrecede(*Earlier))
          delay(Block, Tokens.lastOf(*Earlier));
    }
    return Found;
  }

private:
  /// Notes its names. Returns whether it uses a macro that the body defines.
  bool readCondition() {
    const SourceManager &SM = Model.Context.getSourceManager();
    const SourceLocation Body = SM.getExpansionLoc(Found.Block->getBeginLoc());
    const SourceLocation Own =
        SM.getExpansionLoc(Tokens.directiveOf(Mark)->Range.getBegin());
    bool UsesLocalMacro = false;
    for (TokenIndex At = Model.firstOf(Mark); At < Tokens.lastOf(Mark); ++At) {
      const Token &Tok = Tokens[At].Tok;
      if (Tok.is(tok::identifier))
        Names.insert(Tok.getIdentifierInfo());
      for (SourceLocation Loc = Tok.getLocation(); Loc.isMacroID();
           Loc = SM.getImmediateMacroCallerLoc(Loc)) {
        const SourceLocation Spelled = SM.getSpellingLoc(Loc);
        UsesLocalMacro |= SM.isWrittenInSameFile(Body, Spelled) &&
                          Body < Spelled && Spelled < Own;
      }
    }
    return UsesLocalMacro;
  }

  bool mustPrecede(const Stmt &S) const {
    // A `kernel` directive stays first in its lambda.
    if (const RecordedDirective *D = Tokens.directiveOf(S))
      return D->Parsed.Kind == DirectiveKind::Kernel &&
             D->Next > Model.firstOf(*Code.Function.getBody());
    const auto *Group = dyn_cast<DeclStmt>(&S);
    auto IsNamed = [&](const Decl *D) {
      const auto *Named = dyn_cast<NamedDecl>(D);
      return Named && Names.contains(Named->getIdentifier());
    };
    return Group && llvm::any_of(Group->decls(), [&](const Decl *D) {
             const auto *Enum = dyn_cast<EnumDecl>(D);
             return isa<UsingDirectiveDecl, UsingEnumDecl>(D) || IsNamed(D) ||
                    (Enum && llvm::any_of(Enum->enumerators(), IsNamed));
           });
  }

  const Stmt *blockAround(const Stmt &S) const {
    const Stmt *Parent = Code.parent(&S);
    return isa<CompoundStmt>(Parent) ? Parent : blockAround(*Parent);
  }

  void delay(const Stmt *Block, TokenIndex After) {
    if (After > Found.After)
      Found = {Block, After};
  }

  const FunctionModel &Model;
  const Recording &Tokens;
  const Body &Code;
  const Stmt &Mark;
  Start Found;
  llvm::DenseSet<const IdentifierInfo *> Names;
};

} // namespace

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

static ConditionalText textFrom(const Start &From, const FunctionModel &Model) {
  const Recording &Tokens = Model.Tokens;
  const FunctionDecl &F = Model.Code.Function;
  const SourceManager &SM = Model.Context.getSourceManager();
  const Stmt *Block = From.Block;
  const TokenIndex Before = From.After,
                   After = Tokens.indexOf(Block->getEndLoc());
  const Spot Open = From.At
                        ? Spot{{Tokens.position(From.At->Range.getBegin()), 0}}
                        : Tokens.spotAfter(Before, true),
             Close = Tokens.spotBefore(After, true);
  ConditionalText Out{
      .Span = {Open.Span.Begin,
               Close.Span.Begin.Offset - Open.Span.Begin.Offset},
      .Line = SM.getPresumedLineNumber(
          From.At ? From.At->Range.getBegin()
                  : SM.getExpansionRange(Tokens[Before].Tok.getLocation())
                        .getEnd()),
      .InLambda = isLambdaCallOperator(&F)};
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
  if (OpenRegions)
    Out.WhyNoCopy = "its condition names something that is declared inside a "
                    "region; declare that before the 'begin'";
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

std::vector<ConditionalText>
describeConditionals(const FunctionModel &Model,
                     const ConditionalMarks &Marks) {
  std::map<TokenIndex, ConditionalText> ByStart;
  for (const ConditionalMark &M : Marks) {
    const Start From = StartFinder(Model, *M.Statement).find();
    auto [Known, IsNew] = ByStart.try_emplace(From.After);
    if (IsNew)
      Known->second = textFrom(From, Model);
    Known->second.Conditions[M.Where] = M.When;
  }
  const auto All = llvm::make_second_range(ByStart);
  return {All.begin(), All.end()};
}

} // namespace regopt
