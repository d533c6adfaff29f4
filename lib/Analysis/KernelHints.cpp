#include "Analysis/KernelHints.h"

#include "Analysis/Cuda.h"
#include "Analysis/Kernels.h"
#include "Analysis/Numbers.h"
#include "Directive/Identifiers.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace regopt {

static const RecordedDirective *directiveOf(const Attr &A,
                                            const Recording &Tokens) {
  const auto *Note = dyn_cast<AnnotateAttr>(&A);
  StringRef Text = Note ? Note->getAnnotation() : "";
  unsigned Index = 0;
  if (!Text.consume_front(KernelAnnotation) || Text.getAsInteger(10, Index) ||
      Index >= Tokens.Directives.size())
    return nullptr;
  return &Tokens.Directives[Index];
}

/// Each attribute as written on some declaration of F, in source order.
static std::vector<std::pair<const Attr *, const FunctionDecl *>>
writtenAttributes(const FunctionDecl &F) {
  std::vector<std::pair<const Attr *, const FunctionDecl *>> All;
  const FunctionDecl *Each = writtenDefinition(F).getMostRecentDecl();
  for (; Each; Each = Each->getPreviousDecl())
    for (const Attr *A : llvm::reverse(Each->attrs()))
      // An explicit specialisation's first declaration is made from the
      // template, attributes and all.
      if (!A->isInherited() && !(Each->getTemplateSpecializationKind() ==
                                     TSK_ExplicitSpecialization &&
                                 !Each->getPreviousDecl() && Each != &F))
        All.emplace_back(A, Each);
  std::reverse(All.begin(), All.end());
  return All;
}

/// Nothing but this declaration's own words lies between D and its name.
static bool standsBefore(const RecordedDirective &D, const FunctionDecl &On,
                         const Recording &Tokens) {
  if (!isKernel(On) && On.getOverloadedOperator() != OO_Call)
    return false;
  for (TokenIndex At = D.Next, Name = Tokens.indexOf(On.getLocation());
       At < Name; At = Tokens.next(At))
    if (Tokens[At].Tok.isOneOf(tok::semi, tok::l_brace, tok::r_brace))
      return false;
  return true;
}

/// The `kernel` directives among those that start a call operator's body.
static std::vector<std::pair<const RecordedDirective *, const Stmt *>>
leadingDirectives(const FunctionDecl &F, const Recording &Tokens) {
  std::vector<std::pair<const RecordedDirective *, const Stmt *>> All;
  const auto *Block = dyn_cast_or_null<CompoundStmt>(F.getBody());
  if (!Block || F.getOverloadedOperator() != OO_Call)
    return All;
  for (const Stmt *S : Block->body()) {
    const RecordedDirective *D = Tokens.directiveOf(*S);
    if (!D)
      break;
    if (D->Parsed.Kind == DirectiveKind::Kernel)
      All.emplace_back(D, S);
  }
  return All;
}

std::vector<const RecordedDirective *>
kernelDirectives(const FunctionDecl &F, const Recording &Tokens) {
  std::vector<const RecordedDirective *> All;
  llvm::append_range(All, llvm::make_first_range(leadingDirectives(F, Tokens)));
  for (auto [A, On] : writtenAttributes(F))
    if (const RecordedDirective *D = directiveOf(*A, Tokens);
        D && standsBefore(*D, *On, Tokens) && !llvm::is_contained(All, D))
      All.push_back(D);
  return All;
}

namespace {

SmallVector<const Expr *, 4> argumentsOf(const Attr &A) {
  SmallVector<const Expr *, 4> Arguments;
  if (const auto *Note = dyn_cast<AnnotateAttr>(&A)) {
    llvm::append_range(Arguments, Note->args());
  } else if (const auto *Bounds = dyn_cast<CUDALaunchBoundsAttr>(&A)) {
    Arguments = {Bounds->getMaxThreads(), Bounds->getMinBlocks(),
                 Bounds->getMaxBlocks()};
    llvm::erase(Arguments, nullptr);
  }
  return Arguments;
}

class HintReader {
public:
  HintReader(const FunctionDecl &F, ParsedUnit &Whole, Diagnostics &Diags)
      : Whole(Whole), Tokens(Whole.Tokens),
        SM(Whole.Context.getSourceManager()), F(F),
        Written(writtenDefinition(F)), Diags(Diags) {}

  std::vector<KernelHint> read() {
    const auto Leading = leadingDirectives(F, Tokens);
    for (auto [A, On] : writtenAttributes(F)) {
      const RecordedDirective *D = directiveOf(*A, Tokens);
      if (!D)
        addAttribute(*A, *On);
      else if (standsBefore(*D, *On, Tokens) &&
               !llvm::is_contained(llvm::make_first_range(Leading), D))
        addDirective(*D, argumentsOf(*A), instantiated(*A), *On);
    }
    for (auto [D, Statement] : Leading)
      addDirective(*D, operandsOf(*Statement), operandsOf(*Statement), Written);
    return std::move(Hints);
  }

private:
  /// Text from the declaration On, with the names that the definition gives to
  /// the template's parameters.
  std::string forDefinition(StringRef Text, const FunctionDecl &On) const {
    const TemplateParameterList *Old = On.getDescribedTemplateParams(),
                                *New = Written.getDescribedTemplateParams();
    std::string Renamed = Text.str();
    if (!Old || !New)
      return Renamed;
    std::vector<StringRef> Names = identifiersIn(Text);
    for (StringRef Name : llvm::reverse(Names)) {
      size_t At = Name.data() - Text.data();
      StringRef Before = Text.take_front(At).rtrim();
      if (Before.ends_with("::") || Before.ends_with("."))
        continue;
      for (auto [Was, Now] : llvm::zip(*Old, *New))
        if (Was->getName() == Name && Now->getIdentifier())
          Renamed.replace(At, Name.size(), Now->getName());
    }
    return Renamed;
  }

  /// The attribute as this instantiation has it.
  SmallVector<const Expr *, 4> instantiated(const Attr &A) const {
    for (const FunctionDecl *Each : F.redecls())
      for (const Attr *Own : Each->attrs())
        if (Own->getLocation() == A.getLocation())
          return argumentsOf(*Own);
    return argumentsOf(A);
  }

  /// Written has the expressions of the template, and Own those of F.
  void addDirective(const RecordedDirective &D, ArrayRef<const Expr *> Written,
                    ArrayRef<const Expr *> Own, const FunctionDecl &On) {
    KernelHint &Hint = Hints.emplace_back();
    Hint.Parsed = D.Parsed;
    Hint.Where = Tokens.position(D.Range.getBegin());
    if (Own.size() != D.Parsed.expressions().size())
      return;
    auto Read = [&](const Word &Text, const Expr *E) {
      return Number{forDefinition(Text.Text, On),
                    Tokens.position(D.Words.at(Text.Offset)), std::nullopt,
                    E->isValueDependent()};
    };
    if (!D.Parsed.When.Text.empty())
      Hint.When = evaluateCondition(Read(D.Parsed.When, Written.back()),
                                    *Own.back(), Whole.Context, Diags);
    if (Hint.isChosen())
      for (auto [Clause, AsWritten, E] :
           llvm::zip(D.Parsed.Numbers, Written, Own))
        Hint.Numbers[Clause.first] = evaluate(
            Read(Clause.second, numberIn(*AsWritten, D.Parsed)), Clause.first,
            *numberIn(*E, D.Parsed), Whole.Context, Diags);
  }

  std::string textOf(const Expr &E) const {
    CharSourceRange Range = Lexer::makeFileCharRange(
        CharSourceRange::getTokenRange(E.getSourceRange()), SM,
        Whole.Context.getLangOpts());
    StringRef Text =
        Lexer::getSourceText(Range, SM, Whole.Context.getLangOpts());
    if (!Text.empty() && !Text.contains('\n'))
      return Text.str();
    if (!Tokens.isRecorded(E.getBeginLoc()))
      return printed(E, Whole.Context);
    return Tokens.text(Tokens.indexOf(E.getBeginLoc()),
                       Tokens.indexOf(E.getEndLoc()));
  }

  void addAttribute(const Attr &A, const FunctionDecl &On) {
    const auto *Note = dyn_cast<AnnotateAttr>(&A);
    StringRef Name = Note ? Note->getAnnotation() : "";
    Name.consume_front(CudaAnnotation);
    SmallVector<const Expr *, 4> Arguments = argumentsOf(A);
    bool IsBounds = isa<CUDALaunchBoundsAttr>(A) || Name == "launch_bounds";
    bool IsSize = Name == "block_size";
    if (Arguments.empty() || !(IsBounds || IsSize || Name == "maxnreg"))
      return;
    KernelHint &Hint = Hints.emplace_back();
    Hint.Origin = IsBounds ? KernelHint::LaunchBounds
                  : IsSize ? KernelHint::BlockSize
                           : KernelHint::MaxNReg;
    Hint.Where = Tokens.position(A.getLocation());
    Hint.OnDefinition = &On == &Written;
    // nvcc has its own word on values that make no sense.
    Diagnostics Ignored;
    auto Read = [&](unsigned Index, Quantity What) {
      const Expr &E = *Arguments[Index];
      // The source has the three sides of a block, and not their product.
      std::string Text = IsSize ? Tokens.text(Tokens.indexOf(E.getBeginLoc()),
                                              Tokens.indexOf(E.getEndLoc()))
                                : textOf(E);
      Number N =
          evaluate({forDefinition(Text, On), Hint.Where, std::nullopt,
                    E.isValueDependent()},
                   What, *instantiated(A)[Index], Whole.Context, Ignored);
      if (N.Value || N.Dependent)
        Hint.Numbers[What] = N;
    };
    Read(0, IsBounds || IsSize ? Quantity::Threads : Quantity::MaxRegs);
    if (Arguments.size() > 1)
      Read(1, Quantity::Blocks);
    if (Arguments.size() > 2)
      Hint.ClusterBlocks = forDefinition(textOf(*Arguments[2]), On);
    if (!Tokens.isRecorded(A.getLocation()))
      return;
    // `__attribute__((` comes just before the attribute's name.
    TokenIndex Start = Tokens.indexOf(A.getLocation()) - 3;
    TokenIndex End = Tokens.closing(Start + 1);
    if (Tokens[Start].Tok.is(tok::kw___attribute) &&
        Tokens.expansionAround(Start).first == Start &&
        Tokens.expansionAround(End).second == End)
      Hint.Removable = Tokens.span(
          {Tokens[Start].Tok.getLocation(), Tokens[End].Tok.getLocation()});
  }

  ParsedUnit &Whole;
  const Recording &Tokens;
  const SourceManager &SM;
  const FunctionDecl &F, &Written;
  Diagnostics &Diags;
  std::vector<KernelHint> Hints;
};

} // namespace

std::vector<KernelHint> hintsOn(const FunctionDecl &F, ParsedUnit &Whole,
                                Diagnostics &Diags) {
  return HintReader(F, Whole, Diags).read();
}

} // namespace regopt
