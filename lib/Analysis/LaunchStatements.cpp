#include "Analysis/Cuda.h"
#include "Analysis/Reshaping.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace regopt {

std::optional<LaunchStatement> LaunchStatement::of(const Stmt *S) {
  const auto *E = dyn_cast_or_null<Expr>(S);
  E = E ? E->IgnoreImplicit() : nullptr;
  const CallExpr *Call = nullptr, *Configuration = nullptr;
  if (const auto *Launch = dyn_cast_or_null<CUDAKernelCallExpr>(E)) {
    Call = Launch;
    Configuration = Launch->getConfig();
  } else if (const auto *Both = dyn_cast_or_null<BinaryOperator>(E);
             Both && Both->isCommaOp()) {
    Call = dyn_cast<CallExpr>(Both->getLHS()->IgnoreImplicit());
    Configuration = dyn_cast<CallExpr>(Both->getRHS()->IgnoreImplicit());
    const FunctionDecl *Added =
        Configuration ? Configuration->getDirectCallee() : nullptr;
    if (!Added || !Added->getIdentifier() || Added->getName() != LaunchFunction)
      return std::nullopt;
  }
  if (!Call || !Call->getDirectCallee() || !isKernel(*Call->getDirectCallee()))
    return std::nullopt;
  return LaunchStatement{Call->getDirectCallee(), Configuration->getArg(0),
                         Configuration->getArg(1)};
}

static std::optional<uint64_t> constantThreads(const Expr &Block,
                                               const ASTContext &Context) {
  Expr::EvalResult Result;
  if (!Block.EvaluateAsRValue(Result, Context) || !Result.Val.isStruct())
    return std::nullopt;
  uint64_t Threads = 1;
  for (unsigned Axis = 0; Axis < Result.Val.getStructNumFields(); ++Axis)
    Threads *= Result.Val.getStructField(Axis).getInt().getZExtValue();
  return Threads;
}

std::string whyNoSmallerBlocks(const Body *Kernel, ParsedUnit &Whole) {
  return Kernel && Whole.Functions.contains(Kernel)
             ? reasonOf(Legality(Whole.modelOf(*Kernel)).ofSmallerBlocks())
             : "another file or a library defines the kernel";
}

/// Code that this parse does not see may instantiate the template around the
/// launch too, and so launch another kernel.
static std::string whyOtherInstancesRefuse(const LaunchStatement &Launch,
                                           const Stmt &Written, bool InMainFile,
                                           ParsedUnit &Whole) {
  const Recording &Tokens = Whole.Tokens;
  if (Whole.OutputIsKept && !InMainFile)
    return "other files may instantiate the template around it";
  // Clang has a pass for the host, which sees them all.
  if (Tokens.Inactive.empty() || Launch.Kernel->hasAttr<CUDAGlobalAttr>())
    return "";
  const DeclarationName Name = Launch.Kernel->getDeclName();
  const bool IsNamed =
      llvm::any_of(llvm::seq(Tokens.indexOf(Written.getBeginLoc()),
                             Tokens.indexOf(Launch.Grid->getBeginLoc())),
                   [&](TokenIndex At) {
                     return Tokens[At].Tok.is(tok::identifier) &&
                            Name == Tokens[At].Tok.getIdentifierInfo();
                   });
  for (const Body *Other : Whole.Kernels)
    if (!Other->Function.isDependentContext() &&
        (!IsNamed || Other->Function.getDeclName() == Name) &&
        !whyNoSmallerBlocks(Other, Whole).empty())
      return "an inactive '#if' branch may instantiate the template around it "
             "for a kernel that could tell";
  return "";
}

void describeLaunch(ParsedUnit &Whole, const Body &Host, const Stmt &Directive,
                    std::optional<unsigned> Threads, MarkFacts &Mark) {
  const Recording &Tokens = Whole.Tokens;
  const Stmt *Next = statementAfter(Directive, Host, Tokens);
  const std::optional<LaunchStatement> Launch = LaunchStatement::of(Next);
  if (!Launch || runsOnDevice(Host.Function)) {
    Mark.Problems.error(
        Mark.where(), "'launch' must stand just before a statement of host "
                      "code that launches a kernel by its name, with '<<<>>>'");
    return;
  }
  const CharSourceRange Sizes =
      Tokens.inFile({Launch->Grid->getBeginLoc(), Launch->Block->getEndLoc()});
  const std::string Line =
      Next->getBeginLoc().isFileID() ? Tokens.asLine(Sizes) : "";
  if (Line.empty()) {
    Mark.Shape.WhyNot = "a macro or an '#if' hides the launch's sizes";
    return;
  }
  if (const auto Written = constantThreads(*Launch->Block, Whole.Context);
      Written && Threads && *Written % *Threads)
    Mark.Problems.error(Mark.where(),
                        "threads(" + Twine(*Threads) +
                            ") does not divide the block, which has " +
                            Twine(*Written) + " threads");

  Mark.Shape.Launch = {
      {{Tokens.position(Next->getBeginLoc()), 0}}, Tokens.span(Sizes), Line};
  std::string &Why = Mark.Shape.WhyNot;
  Why = whyNoSmallerBlocks(Whole.Definitions.of(Launch->Kernel), Whole);
  if (Why.empty() && Host.Function.getTemplateInstantiationPattern())
    Why = whyOtherInstancesRefuse(*Launch, *Next, Mark.InMainFile, Whole);
  // Clang's pass for the host makes the edit, and would not learn of this.
  if (!Why.empty() && Whole.Context.getLangOpts().CUDAIsDevice)
    Mark.Problems.error(Mark.where(),
                        "cannot apply 'launch': " + std::exchange(Why, ""));
}

} // namespace regopt
