#include "Analysis/Numbers.h"

#include "Target/Gpu.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace regopt {

static void noteNames(const Stmt *S, Number &N) {
  if (!S)
    return;
  N.Dependent |= isa<SubstNonTypeTemplateParmExpr>(S);
  if (const auto *Ref = dyn_cast<DeclRefExpr>(S))
    N.Local |= !isa<NonTypeTemplateParmDecl>(Ref->getDecl()) &&
               Ref->getDecl()->getParentFunctionOrMethod();
  for (const Stmt *Child : S->children())
    noteNames(Child, N);
}

bool namesLocal(const Expr &E) {
  Number Found;
  noteNames(&E, Found);
  return Found.Local;
}

static std::pair<unsigned, unsigned> rangeOf(Quantity What) {
  constexpr unsigned MostBlocksOnAnyGpu = 32, MostCopies = 1024,
                     MostSharedBytes = 1 << 20;
  switch (What) {
  case Quantity::Threads:
    return {1, MaxThreadsPerBlock};
  case Quantity::Blocks:
    return {1, MostBlocksOnAnyGpu};
  case Quantity::Occupancy:
    return {1, 100};
  case Quantity::DynamicShared:
    return {0, MostSharedBytes};
  case Quantity::Unroll:
    return {1, MostCopies};
  case Quantity::MaxRegs:
    break;
  }
  return {MinRegisterCap, MaxRegistersPerThread};
}

Number evaluate(Number Written, Quantity What, const Expr &E,
                const ASTContext &Context, Diagnostics &Diags) {
  noteNames(&E, Written);
  if (E.isValueDependent()) {
    Written.Dependent = true;
    return Written;
  }
  std::optional<llvm::APSInt> Value;
  if (E.getType()->isIntegralOrUnscopedEnumerationType())
    Value = E.getIntegerConstantExpr(Context);
  auto [Least, Most] = rangeOf(What);
  if (!Value)
    Diags.error(Written.Where, "'" + clauseName(What) +
                                   "' needs a constant integer expression");
  else if (*Value < Least || *Value > Most)
    Diags.error(Written.Where, clauseName(What) + "(" + toString(*Value, 10) +
                                   ") is impossible: it must be from " +
                                   Twine(Least) + " to " + Twine(Most));
  else
    Written.Value = Value->getZExtValue();
  return Written;
}

Number evaluateCondition(Number Written, const Expr &E,
                         const ASTContext &Context, Diagnostics &Diags) {
  noteNames(&E, Written);
  if (E.isValueDependent())
    Written.Dependent = true;
  else if (bool Holds = false;
           E.getType()->isIntegralOrUnscopedEnumerationType() &&
           E.isIntegerConstantExpr(Context) &&
           E.EvaluateAsBooleanCondition(Holds, Context))
    Written.Value = Holds;
  else
    Diags.error(Written.Where, "'when' needs a constant of type 'bool'")
        .advise("it may name template parameters, macros and 'constexpr' "
                "values");
  return Written;
}

SmallVector<const Expr *, 4> operandsOf(const Stmt &S) {
  SmallVector<const Expr *, 4> All;
  const Expr *Rest =
      cast<CStyleCastExpr>(cast<Expr>(S).IgnoreImplicit())->getSubExpr();
  // Where the program overloads the comma, a template has calls of it.
  while (true) {
    Rest = Rest->IgnoreParenImpCasts();
    const auto *Comma = dyn_cast<BinaryOperator>(Rest);
    const auto *Call = dyn_cast<CXXOperatorCallExpr>(Rest);
    if (!Comma && !Call)
      return All;
    All.insert(All.begin(), Comma ? Comma->getRHS() : Call->getArg(1));
    Rest = Comma ? Comma->getLHS() : Call->getArg(0);
  }
}

const Expr *numberIn(const Expr &Operand, const Directive &D) {
  const auto *Choice =
      dyn_cast<ConditionalOperator>(Operand.IgnoreParenImpCasts());
  return Choice && !D.When.Text.empty() ? Choice->getTrueExpr() : &Operand;
}

std::string printed(const Expr &E, const ASTContext &Context) {
  std::string Text;
  llvm::raw_string_ostream OS(Text);
  E.printPretty(OS, nullptr, PrintingPolicy(Context.getLangOpts()));
  return Text;
}

} // namespace regopt
