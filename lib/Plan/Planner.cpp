#include "Plan/Planning.h"

using namespace llvm;

namespace regopt {

bool appliesToPass(const Directive &D, Arch Target,
                   const CodegenOptions &Codegen) {
  const auto Found = Codegen.Gpus.find(Target);
  auto IsNamed = [&](Arch Each) { return D.appliesTo(Each); };
  return Found == Codegen.Gpus.end()
             ? IsNamed(Target)
             : any_of(Found->second.Assembled, IsNamed) ||
                   any_of(Found->second.Others, IsNamed);
}

bool leavesSomeOut(const MarkFacts &Mark, bool LacksInstantiations) {
  return !Mark.Parsed.When.Text.empty() &&
         (LacksInstantiations || !Mark.IsAlwaysChosen);
}

/// Also where the others have a copy of the statements.
static bool sparesSibling(const MarkFacts &Mark, const Planning &P) {
  return !Mark.Parsed.When.Text.empty() &&
         (leavesSomeOut(Mark, P.LacksInstantiations) ||
          any_of(make_second_range(P.Known.Marks), [&](const MarkFacts &Other) {
            return !Other.IsChosen && !Other.FromPattern &&
                   Other.FunctionEntry.Span == Mark.FunctionEntry.Span;
          }));
}

static void selectMarks(Planning &P) {
  for (const auto &[Where, Site] : P.Known.KernelSites)
    P.Result.Sites.push_back(&Site);
  for (const auto &[Where, Mark] : P.Known.Marks) {
    P.Result.Sites.push_back(&Mark);
    if (!Mark.Captures.Names.empty() && !Mark.Captures.WouldChangeLayout &&
        !Mark.FromPattern)
      P.Result.Captures.push_back(&Mark.Captures);
    if (Mark.Parsed.Kind == DirectiveKind::End || !Mark.IsChosen ||
        Mark.IsWithheld || !P.applies(Mark.Parsed))
      continue;
    if (Mark.Captures.WouldChangeLayout && !Mark.FromPattern) {
      P.Result.Diags
          .warning(Where, "this directive has no effect: it could change how "
                          "Clang lays out the lambda's captures")
          .advise("list the captures, in place of '[=]'");
      continue;
    }
    if (!Mark.Restricts.empty() && sparesSibling(Mark, P)) {
      P.Result.Diags
          .warning(Where, "this directive has no effect: a '__restrict__' "
                          "would have to go, also from the instantiations that "
                          "'when' leaves out")
          .note(Mark.Restricts.front().Span.Begin, "it is here");
      continue;
    }
    P.Result.Diags.append(Mark.Problems);
    if (!planShape(P, Mark))
      continue;
    P.Active[Where] = &Mark;
    append_range(P.Result.Restricts, Mark.Restricts);
    if (Mark.InConstexprFunction &&
        (Mark.Parsed.Edge == Boundary::Call || Mark.Parsed.parks() ||
         Mark.Parsed.Kind == DirectiveKind::Place))
      P.Result.Diags
          .error(Where, "this directive would keep a 'constexpr' function from "
                        "running at compile time")
          .advise("use a plain barrier, or drop 'constexpr'");
  }
}

/// GPUs that share a pass get the same text, whichever of them `arch` names.
static void checkSharedPtx(Planning &P, const Site &Written) {
  const Directive &D = Written.Parsed;
  const auto Unnamed = find_if(P.Serves.Assembled,
                               [&](Arch Each) { return !D.appliesTo(Each); });
  if (!P.applies(D) || Unnamed == P.Serves.Assembled.end())
    return;
  const std::string Message =
      "this directive also applies to " + archName(*Unnamed) +
      ", which is built from the same PTX, compute_" + std::to_string(P.Target);
  // A launch that is right on the other GPU could fail.
  const bool BoundsOthers =
      D.Numbers.contains(Quantity::Threads) && !D.appliesTo(P.Target);
  (BoundsOthers ? P.Result.Diags.error(Written.where(), Message)
                : P.Result.Diags.warning(Written.where(), Message))
      .advise("name both in 'arch', or give each GPU a '-gencode' with an "
              "'arch' of its own");
}

static void summarizeVariable(const PlacementFacts &Variable, Placement Place,
                              KernelSummary &Summary) {
  const SourcePos &Where = Variable.Declarator.Span.Begin;
  if (any_of(Summary.Placed, [&](const PlacedVariable &V) {
        return V.Where == Where && V.Name == Variable.Name;
      }))
    return;
  PlacedVariable &V = Summary.Placed.emplace_back(
      PlacedVariable{Variable.Name, Where, Place, Variable.Bytes});
  for (const PlacedUse &Use : Variable.Uses)
    V.Uses.push_back(Use.Name.Span.Begin);
}

static void summarizeMarks(const Planning &P, PlannedKernel &Kernel) {
  for (const ReachedMark &Reached : Kernel.Facts->Reached) {
    auto Found = P.Active.find(Reached.Where);
    if (Found == P.Active.end())
      continue;
    const MarkFacts &Mark = *Found->second;
    KernelSummary &Summary = Kernel.Summary;
    Summary.HasDirectives = true;
    Summary.PrefersWithholding = Kernel.Facts->PrefersWithholding;
    for (const PlacementFacts &Variable : Mark.Variables)
      summarizeVariable(Variable, Mark.Parsed.Place, Summary);
    if (!Mark.Region ||
        (!Reached.InKernel && any_of(Summary.Regions, [&](const auto &R) {
          return R.Begin == Mark.where();
        })))
      continue;
    std::string Line = std::to_string(Mark.where().Line);
    RegionSummary &Region = Summary.Regions.emplace_back(RegionSummary{
        Mark.Parsed.Name, Mark.where(), Mark.Region->End, Mark.Parsed.Edge,
        Reached.MaxRegs ? Reached.MaxRegs->Value : std::nullopt});
    if (Region.Name.empty())
      Region.Name = defaultName(Mark.where());
    if (Region.Kind == Boundary::Call)
      Region.SymbolTag = "9region_atILi" + Line + "E";
  }
}

Plan makePlan(const MergedFacts &Known, Arch Target,
              const CodegenOptions &Codegen, bool Ignore,
              bool LacksInstantiations) {
  // The plugin is not told whether Clang's driver ships the PTX.
  Planning P{Known,
             Target,
             {.Assembled = {Target}, .ShipsPtx = true},
             {},
             Codegen,
             Ignore,
             LacksInstantiations};
  if (auto Found = Codegen.Gpus.find(Target); Found != Codegen.Gpus.end())
    P.Serves = Found->second;
  for (Arch Each : P.Serves.Assembled)
    if (const Gpu *G = findGpu(Each))
      P.Gpus.push_back(*G);
  selectMarks(P);
  for (const Site *Directive : P.Result.Sites)
    checkSharedPtx(P, *Directive);
  if (P.Result.Diags.hasErrors())
    return std::move(P.Result);
  planBudgets(P);
  planCalls(P);
  planSharedMemory(P);
  planBoundaries(P);
  const bool HasDirectives =
      !P.Active.empty() || any_of(P.Kernels, [](const PlannedKernel &Kernel) {
        return Kernel.Summary.HasDirectives;
      });
  const unsigned LaterRegisters =
      P.Serves.ShipsPtx ? Codegen.MaxRegCount.value_or(MaxRegistersPerThread)
                        : 0;
  for (PlannedKernel &Kernel : P.Kernels) {
    Kernel.Summary.FileHasDirectives = HasDirectives;
    Kernel.Summary.LaterRegisters = LaterRegisters;
    summarizeMarks(P, Kernel);
    if (!Kernel.Facts->FromPattern)
      P.Result.Kernels.push_back(std::move(Kernel.Summary));
  }
  for (const auto &[Function, Reached] : Known.Exports)
    if (any_of(Reached,
               [&](auto &Where) { return P.Active.contains(Where); })) {
      ExportedFunction &Export = P.Result.Exports.emplace_back(Function);
      Export.Target = Target;
      Export.LaterRegisters = LaterRegisters;
      Export.AddsSharedMemory = any_of(
          Reached, [&](auto &Where) { return P.Sharing.contains(Where); });
    }
  return std::move(P.Result);
}

} // namespace regopt
