#include "Analysis/Rounding.h"

#include "Analysis/ParsedUnit.h"

using namespace clang;

namespace regopt {

Rounding::Rounding(ParsedUnit &Whole) : Whole(Whole) {
  const CallGraph &Calls = Whole.calls();
  for (const Body *Code : Calls.functions())
    if (llvm::any_of(Code->Nodes,
                     [&](const Stmt *S) { return isInexactItself(*S); }))
      Above.insert(Code);
  Above = Calls.withCallers(std::move(Above));
  Beside = Calls.withCallees(Above);
}

bool Rounding::isInexactItself(const Stmt &S) const {
  const bool Fast = Whole.Codegen.Approximates;
  if (const auto *Binary = dyn_cast<BinaryOperator>(&S))
    return Fast && Binary->getType()->isFloatingType() &&
           llvm::is_contained({BO_Div, BO_DivAssign}, Binary->getOpcode());
  const auto *Call = dyn_cast<CallExpr>(&S);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  if (!Callee || !Callee->getIdentifier() || !Callee->isExternC() ||
      llvm::none_of(Call->arguments(), [](const Expr *Argument) {
        return Argument->getType()->isFloatingType();
      }))
    return false;
  // Every other function of the math library may use an approximation.
  StringRef Name = Callee->getName();
  Name.consume_front("__builtin_");
  Name.consume_front("__nv_");
  if (Name.starts_with("sqrt"))
    return Fast;
  return !Name.contains("_as_") && !Name.contains("Atomic") &&
         !Name.drop_back().ends_with("_r") &&
         llvm::none_of(
             std::array{"abs", "fabs", "fma", "fmin", "min", "max", "floor",
                        "ceil", "trunc", "rint", "round", "copysign", "printf"},
             [&](StringRef Exact) { return Name.starts_with(Exact); });
}

bool Rounding::isInexact(const CallExpr &Call) const {
  return isInexactItself(Call) ||
         llvm::any_of(Whole.calls().targetsOf(Call), [&](const Body *Target) {
           return Above.contains(Target);
         });
}

} // namespace regopt
