#include "Analysis/Kernels.h"

#include "Analysis/Cuda.h"
#include "Analysis/Instances.h"
#include "Analysis/KernelBodies.h"
#include "Analysis/KernelHeads.h"
#include "Analysis/KernelHints.h"
#include "Analysis/Launches.h"
#include "Analysis/Parameters.h"
#include "Analysis/RegisterRequests.h"
#include "Directive/Identifiers.h"
#include "Target/Gpu.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"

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

TokenIndex startOfDeclaration(const FunctionDecl &F, const Recording &Tokens) {
  const FunctionDecl &Written = writtenDefinition(F);
  const Decl *Outermost = Written.getDescribedFunctionTemplate();
  TokenIndex First =
      Tokens.indexOf((Outermost ? Outermost : &Written)->getBeginLoc());
  while (!isLambdaCallOperator(&F) &&
         !Tokens[Tokens.previous(First)].Tok.isOneOf(
             tok::semi, tok::l_brace, tok::r_brace, tok::colon, tok::eof))
    First = Tokens.previous(First);
  return First;
}

namespace {

class KernelReader {
public:
  KernelReader(ParsedUnit &Whole, const Body &Code, Facts &Out)
      : Whole(Whole), Tokens(Whole.Tokens),
        SM(Whole.Context.getSourceManager()), Code(Code), F(Code.Function),
        Written(writtenDefinition(F)), Out(Out) {}

  KernelFacts read(const Marks &Marked, LaunchFinder &Launches,
                   InstanceReader &Instances) {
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
    K.Hints = hintsOn(F, Whole, Out.Diags);
    refusePacks();
    const std::vector<CarriedOperator> Carried = carriedBy(Code, Whole);
    const CarriedOperator *Own = bodyAmong(Carried, Code, Whole);
    if (Own)
      K.Body = describeBody(*Own, Code, Whole);
    std::vector<CarriedOperator> Governing;
    for (const CarriedOperator &Each : Carried)
      if (addHintsOf(Each, Launches.unread()))
        Governing.push_back(Each);
    if (Whole.OutputIsKept)
      K.BlockSize =
          spellsItsBounds() ? KernelFacts::FollowsText : KernelFacts::Unknown;
    llvm::SetVector<const Body *> Reached = Whole.calls().reachedFrom(Code);
    Reached.insert(&Code);
    K.Launches =
        Launches.limitsOf(F, Reached.getArrayRef(), K.Body.has_value());
    const bool IsWithheld = Whole.Codegen.Held.Withheld.contains(
        functionKey(K.Where, K.Name, K.Mangled));
    llvm::DenseSet<const ValueDecl *> Counted;
    for (const Body *Each : Reached) {
      for (unsigned Index : Marked.in(*Each)) {
        MarkFacts &Mark = Out.Marks[Index];
        K.Reached.push_back({Mark.where(), Mark.MaxRegs, Each == &Code});
        Mark.IsWithheld |= IsWithheld;
      }
      K.PrefersWithholding |= Whole.Codegen.Relocatable && !IsWithheld &&
                              Whole.calls().leavesFile(*Each);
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
    refuseHiddenFunctors(Reached.getArrayRef());
    if (Governing.empty() && Own && Whole.Functions.contains(Own->Code))
      Governing.push_back(*Own);
    Instances.add(F, Governing, K);
    if (!K.InSystemHeader && mayGetBounds())
      uncoverHead();
    return std::move(K);
  }

private:
  bool mayGetBounds() const {
    return llvm::any_of(K.Hints,
                        [](const KernelHint &Hint) {
                          return !Hint.Parsed.Numbers.empty();
                        }) ||
           llvm::any_of(K.Reached,
                        [](auto &Mark) { return Mark.MaxRegs.has_value(); }) ||
           Whole.Codegen.Held.hasCapFor(K.Mangled);
  }

  /// Has a macro expanded that leaves the kernel no place of its own for an
  /// attribute.
  void uncoverHead() {
    const SourceLocation Name = takerOfAttributes(Written)->getLocation();
    if (Name.isFileID())
      return;
    bool IsAlone = true, OnHostToo = false;
    for (const Body *Each : Whole.Functions)
      if (const FunctionDecl &Other = writtenDefinition(Each->Function);
          &Other != &Written &&
          SM.getExpansionLoc(Other.getLocation()) == SM.getExpansionLoc(Name)) {
        IsAlone &= !isKernel(Other);
        OnHostToo |= runsOnHost(Other);
      }
    if (IsAlone && K.AttributeAt.isValid())
      return;
    MacroUse Use = *Tokens.macroUse(Tokens.indexOf(Name), OnHostToo);
    Use.OnHostToo = OnHostToo;
    Out.Hidden.push_back(std::make_shared<MacroUse>(std::move(Use)));
  }

  /// nvcc takes a pack in a kernel's attribute for an empty one.
  void refusePacks() const {
    const TemplateParameterList *All = Written.getDescribedTemplateParams();
    for (const KernelHint &Hint : K.Hints)
      for (const Word &Text : Hint.Parsed.expressions())
        for (StringRef Name : identifiersIn(Text.Text))
          if (All && llvm::any_of(*All, [&](const NamedDecl *Parameter) {
                return Parameter->isParameterPack() &&
                       Parameter->getName() == Name;
              }))
            Out.Diags.error(Hint.Where,
                            "a kernel's budget cannot depend on the pack '" +
                                Name + "': nvcc takes it for empty there");
  }

  /// Whether the argument gives the class in a form that launch bounds cannot
  /// test: as a template, an array or a value.
  static bool hides(const TemplateArgument &A, const CXXRecordDecl &Class) {
    const auto *Made = dyn_cast<ClassTemplateSpecializationDecl>(&Class);
    if (A.getKind() == TemplateArgument::Template)
      return Made && declaresSameEntity(Made->getSpecializedTemplate(),
                                        A.getAsTemplate().getAsTemplateDecl());
    const bool IsArray =
        A.getKind() == TemplateArgument::Type && A.getAsType()->isArrayType();
    const QualType T =
        IsArray ? A.getAsType() : A.getNonTypeTemplateArgumentType();
    return !T.isNull() &&
           declaresSameEntity(
               T->getBaseElementTypeUnsafe()->getAsCXXRecordDecl(), &Class);
  }

  void refuseHiddenFunctors(ArrayRef<const Body *> Reached) const {
    for (const BoundParameter &P : parametersIn(F))
      for (const Body *Each : Reached)
        if (const auto *Method = dyn_cast<CXXMethodDecl>(&Each->Function);
            Method && hides(*P.Value, *Method->getParent()))
          for (const RecordedDirective *D : kernelDirectives(*Method, Tokens))
            Out.Diags
                .error(Tokens.position(D->Range.getBegin()),
                       "cannot give this budget to '" + K.Name +
                           "', which takes the functor as a template, an array "
                           "or a value")
                .advise(
                    "pass it as a type, or put the directive on the kernel");
  }

  /// Returns whether the lambda or functor has any.
  bool addHintsOf(const CarriedOperator &Carried, const UnreadCode &Unread) {
    const FunctionDecl &Operator = Carried.Code->Function;
    if (!Tokens.isRecorded(Operator.getLocation()))
      return false;
    std::vector<KernelHint> Hints = hintsOn(Operator, Whole, Out.Diags);
    for (KernelHint &Hint : Hints) {
      Hint.BodyEntry =
          Tokens.spotAfter(Tokens.indexOf(Operator.getBody()->getBeginLoc()),
                           runsOnHost(Operator));
      Hint.IsSealed =
          !Whole.calls().hasUnseenCallers(*Carried.Code) &&
          !Whole.calls().isBehindPointer(*Carried.Code) &&
          (Carried.Class->isLambda() || !Unread.mayName(*Carried.Class));
      bool IsUnknown = Hint.When && !Hint.When->Value;
      for (auto &[What, N] : Hint.Numbers) {
        Hint.Parsed.Numbers[What].Text = N.Text;
        IsUnknown |= !N.Value && N.Dependent;
        N = {std::to_string(N.Value.value_or(0)), N.Where, N.Value};
      }
      if (IsUnknown && !Out.Diags.hasErrors())
        Out.Diags
            .error(Hint.Where, "cannot work out this directive for '" +
                                   displayName(Operator) + "'")
            .advise("put it before the operator's definition");
    }
    llvm::append_range(K.Hints, Hints);
    return !Hints.empty();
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
    const FunctionDecl &On = *takerOfAttributes(Written);
    NestedNameSpecifierLoc Scope = On.getQualifierLoc();
    TokenIndex Name =
        Tokens.indexOf(Scope ? Scope.getBeginLoc() : On.getLocation());
    TokenIndex First = Tokens.expansionAround(Name).first;
    for (TokenIndex At = First; At < Name; ++At)
      if (Tokens[At].Tok.isOneOf(tok::kw_template, tok::kw_extern, tok::semi,
                                 tok::l_brace, tok::r_brace))
        return {};
    return Tokens.position(First);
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

/// Whether the declaration after D is of an `operator()`, which another file
/// may define and launch.
static bool precedesOperator(const RecordedDirective &D,
                             const Recording &Tokens) {
  for (TokenIndex At = D.Next;
       !Tokens[At].Tok.isOneOf(tok::l_brace, tok::semi, tok::eof);
       At = Tokens.next(At))
    if (Tokens[At].Tok.is(tok::kw_operator))
      return Tokens[Tokens.next(At)].Tok.is(tok::l_paren);
  return false;
}

/// For a directive that no kernel has. Holder is the function that has it.
static void reportUnused(const RecordedDirective &D, const FunctionDecl *Holder,
                         ParsedUnit &Whole, Facts &Out) {
  const Recording &Tokens = Whole.Tokens;
  const Site &Written = Out.KernelSites.back();
  if (Holder && isLambdaCallOperator(Holder)) {
    if (!Holder->getParent()->isDependentContext())
      Out.Diags
          .error(Written.where(), "this lambda is not the body of a kernel")
          .note(Tokens.position(Holder->getBeginLoc()),
                "no '__global__' function in this file is instantiated with "
                "it and calls it")
          .advise("to bound the kernels that reach it, give a region "
                  "'maxregs'");
    return;
  }
  if (Holder) {
    if (!Holder->isDependentContext() &&
        (Written.InMainFile ||
         !Whole.calls().callersOf(*Whole.Definitions.of(Holder)).empty()))
      Out.Diags.warning(Written.where(),
                        "this directive has no effect: no kernel in this file "
                        "is instantiated with the functor and calls this "
                        "operator");
    return;
  }
  TokenIndex Head = D.Next;
  while (!Tokens[Head].Tok.isOneOf(tok::l_brace, tok::semi, tok::eof))
    ++Head;
  if (Head < Tokens.size() &&
      reportParseErrors(Tokens, Whole.Context.getSourceManager(),
                        {D.Range.getEnd(), Tokens[Head].Tok.getLocation()},
                        Out))
    Out.ParseFailed = true;
  else if (!precedesOperator(D, Tokens))
    Out.Diags
        .error(Written.where(),
               "'kernel' must stand just before a '__global__' function that "
               "this file defines, just before an 'operator()', or first in a "
               "lambda")
        .advise("in a device function, give a region 'maxregs': it bounds the "
                "kernels that reach it");
}

void describeKernels(ParsedUnit &Whole, const Marks &Marked, Facts &Out) {
  const Recording &Tokens = Whole.Tokens;
  const SourceManager &SM = Whole.Context.getSourceManager();
  LaunchFinder Launches(Whole);
  InstanceReader Instances(Whole);
  std::set<SourcePos> Used;
  for (const Body *Code : Whole.Kernels) {
    Out.Kernels.push_back(
        KernelReader(Whole, *Code, Out).read(Marked, Launches, Instances));
    for (const KernelHint &Hint : Out.Kernels.back().Hints)
      Used.insert(Hint.Where);
  }
  Instances.placeHeads();
  // An instantiation follows its template, and takes its place.
  llvm::DenseMap<const RecordedDirective *, const FunctionDecl *> Holders;
  for (const Body *Code : Whole.Functions)
    for (const RecordedDirective *D : kernelDirectives(Code->Function, Tokens))
      Holders[D] = &Code->Function;
  for (const RecordedDirective &D : Tokens.Directives) {
    if (D.Parsed.Kind != DirectiveKind::Kernel)
      continue;
    Out.KernelSites.push_back(siteOf(D, Tokens, SM));
    if (!reportParseErrors(Tokens, SM, D.Range, Out) &&
        !Used.contains(Out.KernelSites.back().where()))
      reportUnused(D, Holders.lookup(&D), Whole, Out);
  }
}

} // namespace regopt
