#include "Analysis/Conditionals.h"

#include "Analysis/Copies.h"
#include "Analysis/Exports.h"
#include "clang/AST/ASTContext.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;

namespace regopt {

/// Unlike nvcc, Clang also numbers the declarations in a discarded branch,
/// except lambdas. The device link goes by these numbers.
static bool copyRenames(const FunctionModel &Model, TokenIndex First,
                        TokenIndex Last) {
  return Model.Context.getLangOpts().GPURelocatableDeviceCode &&
         isInOtherFilesToo(Model.Code.Function) &&
         localsIn(llvm::filter_to_vector(Model.nodesIn(First, Last),
                                         llvm::IsaPred<DeclStmt>));
}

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
  /// The expressions are parsed as `(0, a, b)`, and the condition is the last.
  TokenIndex conditionStart() const {
    TokenIndex Start = Model.firstOf(Mark);
    int Depth = 0, OfList = 0;
    for (TokenIndex At = Start; At < Tokens.lastOf(Mark); ++At) {
      const Token &Tok = Tokens[At].Tok;
      Depth += Tok.is(tok::l_paren) - Tok.is(tok::r_paren);
      if (Tok.is(tok::comma) && (!OfList || Depth == OfList)) {
        OfList = Depth;
        Start = At;
      }
    }
    return Start;
  }

  /// Notes its names. Returns whether it uses a macro that the body defines.
  bool readCondition() {
    const SourceManager &SM = Model.Context.getSourceManager();
    const SourceLocation Body = SM.getExpansionLoc(Found.Block->getBeginLoc());
    const SourceLocation Own =
        SM.getExpansionLoc(Tokens.directiveOf(Mark)->Range.getBegin());
    bool UsesLocalMacro = false;
    for (TokenIndex At = conditionStart(); At < Tokens.lastOf(Mark); ++At) {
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
      return (D->Parsed.Kind == DirectiveKind::Kernel ||
              D->Parsed.Kind == DirectiveKind::Entry) &&
             D->Next > Model.firstOf(*Code.Function.getBody());
    if (copyRenames(Model, Model.firstOf(S), Tokens.lastOf(S)))
      return true;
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

static ConditionalText textFrom(const Start &From, const FunctionModel &Model) {
  const Recording &Tokens = Model.Tokens;
  const FunctionDecl &F = Model.Code.Function;
  const TokenIndex End = Tokens.indexOf(From.Block->getEndLoc());
  ConditionalText Out{
      describeCopy(Model, *From.Block, From.After, From.At, End)};
  if (copyRenames(Model, From.After + 1, End - 1))
    Out.WhyNoCopy =
        "under -fgpu-rdc that would rename a type or a 'static' or "
        "'__shared__' variable that other files share; declare it before the "
        "directive, or make the function 'static'";
  if (!F.getTemplateInstantiationPattern())
    Out.WhyNoCopy = "it is no template: macros give the condition another "
                    "value each time it is compiled";
  if (From.At && Tokens[From.After].Origin == RecordedToken::Injected &&
      Tokens[From.After].Tok.is(tok::l_paren))
    Out.WhyNoCopy = "the directive needs braces around it and its loop";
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
