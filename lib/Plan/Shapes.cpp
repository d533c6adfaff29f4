// `unroll`, `launch` and `inline(always)`. The other directives that reshape
// code have done so in an earlier round, unless they are refused; see
// Rewrite/EarlyEdits.h.
#include "Plan/Planning.h"

using namespace llvm;

namespace regopt {

static void planInlining(Planning &P, const MarkFacts &Mark) {
  for (const InlinedFunction &Each : Mark.Shape.Functions)
    if (Each.WhyNot.empty() && Mark.Parsed.Inline == Inlining::Always)
      P.Result.Inlined.push_back(&Each);
}

bool planShape(Planning &P, const MarkFacts &Mark) {
  const Directive &D = Mark.Parsed;
  const Reshaping &Shape = Mark.Shape;
  auto Warn = [&](StringRef What, StringRef Why) {
    P.Result.Diags.warning(Mark.where(),
                           "'" + What + "' has no effect: " + Why);
    return false;
  };
  constexpr StringRef OneText =
      "all instantiations share the function's declaration, so 'when' cannot "
      "leave some out";
  const bool IsPartial = leavesSomeOut(Mark, P.LacksInstantiations);

  for (const ParameterFacts &Each : Shape.Parameters)
    Warn("grid_constant(" + Each.Name + ")", IsPartial ? OneText : Each.WhyNot);
  if (Shape.Special && !Shape.Special->IsMade && !Mark.Problems.hasErrors()) {
    Warn("specialize", Shape.WhyNot.empty()
                           ? "it needs a copy of the statements, and " +
                                 Shape.Special->Text.WhyNoCopy
                           : Shape.WhyNot);
    return D.isBoundary();
  }
  if (!Shape.WhyNot.empty())
    return Warn(D.Kind == DirectiveKind::Unroll   ? "unroll"
                : D.Kind == DirectiveKind::Inline ? "inline"
                                                  : "launch",
                Shape.WhyNot);
  if (D.Kind == DirectiveKind::Inline && IsPartial && !Shape.Functions.empty())
    return Warn("inline", OneText);

  planInlining(P, Mark);
  if (Shape.Loop)
    P.Result.Loops.push_back(&Mark);
  if (Shape.Launch)
    P.Result.Launches.push_back(&Mark);
  return true;
}

} // namespace regopt
