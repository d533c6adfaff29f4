#include "Analysis/KernelHeads.h"

#include "Analysis/Cuda.h"
#include "Analysis/Numbers.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/DJB.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace regopt {

unsigned idOf(const SourcePos &Where) {
  return llvm::djbHash(llvm::sys::path::filename(Where.File).str() + ":" +
                       std::to_string(Where.Line) + ":" +
                       std::to_string(Where.Column)) >>
         1;
}

static std::string declare(QualType T, std::string Name, bool IsPack,
                           const ASTContext &Context) {
  if (const auto *Pack = T->getAs<PackExpansionType>())
    T = Pack->getPattern();
  Name.insert(0, IsPack ? "..." : "");
  T.getAsStringInternal(Name, PrintingPolicy(Context.getLangOpts()));
  return Name;
}

/// Without its default, which a second declaration must not repeat.
static std::string declare(const NamedDecl &Parameter,
                           const std::string &Name) {
  const ASTContext &Context = Parameter.getASTContext();
  if (const auto *Number = dyn_cast<NonTypeTemplateParmDecl>(&Parameter))
    return declare(Number->getType(), Name, Number->isParameterPack(), Context);
  std::string Text;
  llvm::raw_string_ostream OS(Text);
  const auto *Type = dyn_cast<TemplateTypeParmDecl>(&Parameter);
  if (!Type) {
    llvm::ListSeparator Comma;
    OS << "template <";
    for (const NamedDecl *Each :
         *cast<TemplateTemplateParmDecl>(Parameter).getTemplateParameters())
      OS << Comma << declare(*Each, Each->getNameAsString());
    OS << "> ";
  }
  if (Type && Type->getTypeConstraint())
    Type->getTypeConstraint()->print(OS, PrintingPolicy(Context.getLangOpts()));
  else
    OS << "class";
  OS << (Parameter.isParameterPack() ? "... " : " ") << Name;
  return Text;
}

/// A last parameter with no name can take its default. A pack can be read in
/// the kernel's body, though not in an attribute.
static void spellFriend(const TemplateParameterList &Parameters,
                        KernelHead &Head) {
  std::vector<std::string> Declared = Head.Declarations, Names = Head.Names;
  if (const NamedDecl *Last = Parameters.asArray().back();
      Last->isParameterPack() && Last->getIdentifier() && !Head.IsRepeated)
    Names.back() = Last->getNameAsString() + "...";
  while (Names.size() > Parameters.getMinRequiredArguments() &&
         Names.back().empty() && !Parameters.hasParameterPack()) {
    Names.pop_back();
    Declared.pop_back();
  }
  if (llvm::is_contained(Names, ""))
    return;
  Head.FriendParameters = llvm::join(Declared, ", ");
  Head.FriendArguments = llvm::join(Names, ", ");
}

static void spell(const FunctionDecl &Written, KernelHead &Head) {
  const ASTContext &Context = Written.getASTContext();
  const TemplateParameterList &Parameters =
      *Written.getDescribedTemplateParams();
  for (auto [Index, Each] : llvm::enumerate(Parameters)) {
    const std::string Name = Each->getIdentifier()
                                 ? Each->getNameAsString()
                                 : "regopt_" + std::to_string(Index);
    Head.Declarations.push_back(declare(*Each, Name));
    const bool HasName = Each->getIdentifier() || Head.IsRepeated;
    Head.Names.push_back(
        HasName && !Each->isParameterPack() && !Each->isImplicit() ? Name : "");
  }
  spellFriend(Parameters, Head);
  if (const Expr *Clause = Parameters.getRequiresClause())
    Head.Constraint = "requires " + printed(*Clause, Context);
  Head.ReturnType =
      declare(Written.getDeclaredReturnType(), "", false, Context);
  Head.Name = Written.getNameAsString();
  std::vector<std::string> Declared;
  for (const ParmVarDecl *Each : Written.parameters())
    Declared.push_back((isGridConstant(*Each) ? "__grid_constant__ " : "") +
                       declare(Each->getOriginalType(), Each->getNameAsString(),
                               Each->isParameterPack(), Context));
  Head.Signature = "(" + llvm::join(Declared, ", ") + ")";
  if (isNoexceptExceptionSpec(Written.getExceptionSpecType()) ||
      Written.getExceptionSpecType() == EST_BasicNoexcept)
    Head.Signature += " noexcept";
  if (Written.getType()->castAs<FunctionProtoType>()->hasTrailingReturn())
    Head.Signature += " -> " + std::exchange(Head.ReturnType, "auto");
  if (const AssociatedConstraint &Clause = Written.getTrailingRequiresClause())
    Head.Signature += " requires " + printed(*Clause.ConstraintExpr, Context);
}

/// The name of an inline one may change with the targets, as CUB's does, and a
/// namespace inside it is found without it.
static std::vector<std::string> namespacesOf(const FunctionDecl &Written) {
  std::vector<std::string> Names;
  for (const DeclContext *In = Written.getDeclContext(); In;
       In = In->getParent())
    if (const auto *Space = dyn_cast<NamespaceDecl>(In);
        Space && (!Space->isInline() || Names.empty() || Names.front().empty()))
      Names.insert(Names.begin(), Space->getNameAsString());
  return Names;
}

/// The start of the outermost declaration around Anchor. Where the kernel comes
/// later, that of the first after it, in the same file or the main one.
static Spot placeToRepeat(const FunctionDecl &Written, TokenIndex Anchor,
                          ParsedUnit &Whole) {
  const Recording &Tokens = Whole.Tokens;
  const SourceManager &SM = Whole.Context.getSourceManager();
  auto FileOf = [&](TokenIndex At) {
    return SM.getFileID(SM.getExpansionLoc(Tokens[At].Tok.getLocation()));
  };
  const SourceLocation Last = Written.getMostRecentDecl()->getEndLoc();
  for (const Decl *D : Whole.Context.getTranslationUnitDecl()->noload_decls()) {
    if (D->isImplicit() || !Tokens.isRecorded(D->getBeginLoc()) ||
        Tokens.indexOf(D->getEndLoc()) < Anchor ||
        !SM.isBeforeInTranslationUnit(Last, D->getBeginLoc()))
      continue;
    TokenIndex First = Tokens.indexOf(D->getBeginLoc());
    if (!llvm::is_contained({FileOf(Anchor), SM.getMainFileID()},
                            FileOf(First)))
      continue;
    // Attributes and macros before it belong to it.
    while (!Tokens[Tokens.previous(First)].Tok.isOneOf(tok::semi, tok::r_brace,
                                                       tok::eof) &&
           FileOf(Tokens.previous(First)) == FileOf(First))
      First = Tokens.previous(First);
    return {{Tokens.position(First), 0}};
  }
  return {};
}

static bool isUsedBeforeDefinition(const FunctionDecl &Written) {
  const SourceManager &SM = Written.getASTContext().getSourceManager();
  return llvm::any_of(Written.getDescribedFunctionTemplate()->specializations(),
                      [&](const FunctionDecl *Each) {
                        const SourceLocation Use =
                            Each->getPointOfInstantiation();
                        return Use.isValid() && SM.isBeforeInTranslationUnit(
                                                    Use, Written.getLocation());
                      });
}

const FunctionDecl *takerOfAttributes(const FunctionDecl &Written) {
  const FunctionDecl *First = Written.getFirstDecl();
  const bool NeedsFirst = Written.getDescribedFunctionTemplate() &&
                          Written.hasAttr<CUDAGlobalAttr>() &&
                          llvm::equal(*Written.getDescribedTemplateParams(),
                                      *First->getDescribedTemplateParams(),
                                      [](auto *A, auto *B) {
                                        return A->getName() == B->getName();
                                      }) &&
                          isUsedBeforeDefinition(Written);
  return NeedsFirst ? First : &Written;
}

KernelHead describeHead(const FunctionDecl &Written,
                        const SourcePos &AttributeAt,
                        std::optional<TokenIndex> Anchor, ParsedUnit &Whole) {
  const Recording &Tokens = Whole.Tokens;
  const SourcePos Where = Tokens.position(Written.getLocation());
  const bool IsClang = Written.hasAttr<CUDAGlobalAttr>();
  KernelHead Head;
  Head.IsRepeated =
      Anchor && !IsClang && Where.File != Tokens.position(*Anchor).File &&
      !Whole.Context.getSourceManager().isInMainFile(Written.getLocation());
  spell(Written, Head);
  const TemplateParameterList &Parameters =
      *takerOfAttributes(Written)->getDescribedTemplateParams();
  if (Head.IsRepeated) {
    Head.Before = placeToRepeat(Written, *Anchor, Whole);
    Head.Namespaces = namespacesOf(Written);
  } else {
    Head.Before = Tokens.spotBefore(Parameters.getTemplateLoc());
    Head.Entry = Tokens.spotAfter(Written.getBody()->getBeginLoc());
    Head.After = Tokens.spotAfter(Written.getEndLoc());
    // Of two launch bounds, Clang takes the first and nvcc the last.
    const Expr *Clause = Parameters.getRequiresClause();
    const Spot First = Tokens.spotAfter(Clause ? Clause->getEndLoc()
                                               : Parameters.getRAngleLoc());
    Head.AttributeAt = IsClang && !First.Macro ? First.Span.Begin : AttributeAt;
  }
  Head.Id = idOf(Where) ^ (idOf(Head.Before.Span.Begin) >> 1);
  Head.Home = Tokens.homeOf(Head.Before.Span.Begin);
  return Head;
}

} // namespace regopt
