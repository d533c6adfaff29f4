#include "Analysis/Kernels.h"

#include "Analysis/Cuda.h"
#include "Analysis/KernelBodies.h"
#include "Analysis/Launches.h"
#include "Analysis/Numbers.h"
#include "Analysis/RegisterRequests.h"
#include "Directive/Identifiers.h"
#include "Target/Gpu.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace regopt {

std::string displayName(const NamedDecl &D) {
  std::string Name;
  llvm::raw_string_ostream OS(Name);
  PrintingPolicy Policy(D.getASTContext().getLangOpts());
  Policy.SuppressUnwrittenScope = true;
  Policy.AnonymousTagLocations = false;
  D.getNameForDiagnostic(OS, Policy, true);
  return Name;
}

const FunctionDecl &writtenDefinition(const FunctionDecl &F) {
  const FunctionDecl *Pattern = F.getTemplateInstantiationPattern();
  return *(Pattern ? Pattern : &F);
}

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

std::vector<const RecordedDirective *>
kernelDirectives(const FunctionDecl &F, const Recording &Tokens) {
  std::vector<const RecordedDirective *> All;
  for (auto [A, On] : writtenAttributes(F))
    if (const RecordedDirective *D = directiveOf(*A, Tokens))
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

class KernelReader {
public:
  KernelReader(ParsedUnit &Whole, const Body &Code, Facts &Out)
      : Whole(Whole), Tokens(Whole.Tokens),
        SM(Whole.Context.getSourceManager()), Code(Code), F(Code.Function),
        Written(writtenDefinition(F)), Out(Out) {}

  KernelFacts read(const Marks &Marked, LaunchFinder &Launches,
                   llvm::DenseSet<const RecordedDirective *> &Used) {
    K.Name = displayName(F);
    K.Mangled = mangledName(F);
    K.Where = Tokens.position(Written.getLocation());
    K.End = Tokens.position(F.getEndLoc());
    K.FromPattern = F.isDependentContext();
    K.InSystemHeader = !Whole.Functions.contains(&Code);
    if (!K.InSystemHeader) {
      K.AttributeAt = attributePlace();
      K.Entry =
          Tokens.spotAfter(Tokens.indexOf(F.getBody()->getBeginLoc()), false);
    }
    for (auto [A, On] : writtenAttributes(F)) {
      const RecordedDirective *D = directiveOf(*A, Tokens);
      if (!D) {
        addAttribute(*A, *On);
      } else if (standsBefore(*D, *On)) {
        Used.insert(D);
        addDirective(*D, *A, *On);
      }
    }
    const std::vector<CarriedOperator> Carried = carriedBy(Code, Whole);
    if (const CarriedOperator *Own = bodyAmong(Carried, Code, Whole))
      K.Body = describeBody(*Own, Code, Whole);
    if (Whole.OutputIsKept)
      K.BlockSize =
          spellsItsBounds() ? KernelFacts::FollowsText : KernelFacts::Unknown;
    llvm::SetVector<const Body *> Reached = Whole.calls().reachedFrom(Code);
    Reached.insert(&Code);
    K.Launches = Launches.limitsOf(F, Reached.getArrayRef());
    llvm::DenseSet<const ValueDecl *> Counted;
    for (const Body *Each : Reached) {
      for (unsigned Index : Marked.in(*Each))
        K.Reached.push_back({Out.Marks[Index].where(), Out.Marks[Index].MaxRegs,
                             Each == &Code});
      llvm::append_range(K.RegisterRequests,
                         findRegisterRequests(*Each, Tokens));
      for (const auto &[D, Uses] : Each->Mentions)
        if (const auto *V = dyn_cast<VarDecl>(D);
            V && isShared(*V) && Counted.insert(V).second)
          K.StaticSharedBytes += sharedBytesOf(*V);
      if (llvm::any_of(Each->Pieces, [](const GCCAsmStmt *Asm) {
            return StringRef(Asm->getAsmString()).contains(".shared .");
          }))
        K.StaticSharedBytes += MaxStaticSharedBytes;
    }
    return std::move(K);
  }

private:
  /// Nothing but this declaration's own words lies between D and its name.
  bool standsBefore(const RecordedDirective &D, const FunctionDecl &On) const {
    for (TokenIndex At = D.Next, Name = Tokens.indexOf(On.getLocation());
         At < Name; At = Tokens.next(At))
      if (Tokens[At].Tok.isOneOf(tok::semi, tok::l_brace, tok::r_brace))
        return false;
    return true;
  }

  /// Its launch bounds stand on the definition, under no `#if` and in no macro
  /// of the user's, and its body can repeat them.
  bool spellsItsBounds() const {
    if (K.InSystemHeader)
      return false;
    for (const KernelHint &Hint : K.Hints)
      if (Hint.Origin == KernelHint::LaunchBounds &&
          (!Hint.OnDefinition ||
           !SM.getBufferData(SM.getFileID(SM.getExpansionLoc(F.getEndLoc())))
                .substr(Hint.Where.Offset)
                .starts_with("__launch_bounds__")))
        return false;
    const TokenIndex Name = Tokens.indexOf(Written.getLocation());
    for (TokenIndex At = Name - 1; At < Name; --At) {
      const Token &Tok = Tokens[At].Tok;
      if (Tokens[At].Origin == RecordedToken::Unparsed ||
          (Tok.is(tok::identifier) &&
           llvm::any_of(F.parameters(), [&](const ParmVarDecl *Parameter) {
             return Parameter->getIdentifier() == Tok.getIdentifierInfo();
           })))
        return false;
      if (Tok.isOneOf(tok::semi, tok::l_brace, tok::r_brace))
        break;
    }
    return true;
  }

  /// Just before the name, so that it comes after the attributes there.
  SourcePos attributePlace() const {
    NestedNameSpecifierLoc Scope = Written.getQualifierLoc();
    TokenIndex Name =
        Tokens.indexOf(Scope ? Scope.getBeginLoc() : Written.getLocation());
    TokenIndex First = Tokens.expansionAround(Name).first;
    for (TokenIndex At = First; At < Name; ++At)
      if (Tokens[At].Tok.isOneOf(tok::kw_template, tok::kw_extern, tok::semi,
                                 tok::l_brace, tok::r_brace))
        return {};
    return Tokens.position(First);
  }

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

  Number number(const Attr &A, unsigned Index, Quantity What, Number Text,
                Diagnostics &Diags) const {
    Text.Dependent = argumentsOf(A)[Index]->isValueDependent();
    return evaluate(Text, What, *instantiated(A)[Index], Whole.Context, Diags);
  }

  void addDirective(const RecordedDirective &D, const Attr &A,
                    const FunctionDecl &On) {
    KernelHint &Hint = K.Hints.emplace_back();
    Hint.Parsed = D.Parsed;
    Hint.Where = Tokens.position(D.Range.getBegin());
    if (argumentsOf(A).size() != D.Parsed.Numbers.size())
      return;
    unsigned Index = 0;
    for (const auto &[What, Text] : D.Parsed.Numbers)
      Hint.Numbers[What] = number(A, Index++, What,
                                  {forDefinition(Text.Text, On),
                                   Tokens.position(D.Words.at(Text.Offset))},
                                  Out.Diags);
  }

  std::string textOf(const Expr &E) const {
    CharSourceRange Range = Lexer::makeFileCharRange(
        CharSourceRange::getTokenRange(E.getSourceRange()), SM,
        Whole.Context.getLangOpts());
    StringRef Text =
        Lexer::getSourceText(Range, SM, Whole.Context.getLangOpts());
    if (!Text.empty() && !Text.contains('\n'))
      return Text.str();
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
    KernelHint &Hint = K.Hints.emplace_back();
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
      Number N = number(A, Index, What, {forDefinition(Text, On), Hint.Where},
                        Ignored);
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
  const Body &Code;
  const FunctionDecl &F, &Written;
  Facts &Out;
  KernelFacts K;
};

} // namespace

void describeKernels(ParsedUnit &Whole, const Marks &Marked, Facts &Out) {
  const Recording &Tokens = Whole.Tokens;
  const SourceManager &SM = Whole.Context.getSourceManager();
  llvm::DenseSet<const RecordedDirective *> Used;
  LaunchFinder Launches(Whole);
  for (const Body *Code : Whole.Kernels)
    Out.Kernels.push_back(
        KernelReader(Whole, *Code, Out).read(Marked, Launches, Used));
  for (const RecordedDirective &D : Tokens.Directives) {
    if (D.Parsed.Kind != DirectiveKind::Kernel)
      continue;
    Out.KernelSites.push_back(siteOf(D, Tokens, SM));
    if (reportParseErrors(Tokens, SM, D.Range, Out) || Used.contains(&D))
      continue;
    TokenIndex Head = D.Next;
    while (!Tokens[Head].Tok.isOneOf(tok::l_brace, tok::semi, tok::eof))
      ++Head;
    if (Head < Tokens.size() &&
        reportParseErrors(Tokens, SM,
                          {D.Range.getEnd(), Tokens[Head].Tok.getLocation()},
                          Out)) {
      Out.ParseFailed = true;
      continue;
    }
    Out.Diags
        .error(Out.KernelSites.back().where(),
               "'kernel' must stand just before a '__global__' function that "
               "this file defines")
        .advise("in a device function, give a region 'maxregs': it bounds the "
                "kernels that reach it");
  }
}

} // namespace regopt
