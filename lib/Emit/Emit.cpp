// Boundaries, each of which is one line, and the calls for all else:
//
//   #pragma regopt cut  ->  REGOPT_BARRIER(i, sum);
#include "Emit/Edit.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regopt {

static std::string spell(const Crossing *Value) {
  return Value->MayBeShared ? "::regopt::if_own(" + Value->Expression + ")"
                            : Value->Expression;
}

static void emitBoundary(const BoundaryPlan &Edge, Edits &Out) {
  std::string Text = Edge.Kind == Boundary::Light   ? "REGOPT_LIGHT("
                     : Edge.Kind == Boundary::Split ? "REGOPT_SPLIT("
                                                    : "REGOPT_BARRIER(";
  Text += join(map_range(Edge.Held, spell), ", ") + ");";
  if (Edge.At->MayRunAtCompileTime)
    Text = "if (!__builtin_is_constant_evaluated()) " + Text;
  bool IsEnd = Edge.At->Parsed.Kind == DirectiveKind::End;
  Out.Changes.push_back({before(*Edge.At), Text,
                         IsEnd ? Rank::EndBoundary : Rank::BeginBoundary});
  Out.need(Edge.At->Home, {Support::Base, Support::Boundary});
}

Edits emit(const Plan &Planned, Dialect For) {
  Edits Out;
  for (const Site *Directive : Planned.Sites)
    Out.Directives.push_back(Directive->Text.Span);
  for (const CaptureOrder *Lambda : Planned.Captures)
    Out.Changes.push_back({Lambda->Entry,
                           "(void)" + join(Lambda->Names, "; (void)") + ";",
                           Rank::Captures});
  for (const BoundaryPlan &Edge : Planned.Boundaries)
    emitBoundary(Edge, Out);
  for (const CallPlan &Call : Planned.Calls)
    emitCall(Call, Out);
  for (const BlockSizePlan &Size : Planned.BlockSizes)
    Out.Changes.push_back({Size.Entry,
                           "enum { " + std::string(BlockSizePlan::Name) +
                               " = (" + Size.Expression + ") };",
                           Rank::FunctionEntry});
  for (const BlockSizePlan &Limit : Planned.BlockLimits) {
    Out.Changes.push_back({Limit.Entry,
                           "REGOPT_BLOCK_AT_MOST((" + Limit.Expression + "));",
                           Rank::FunctionEntry});
    Out.need(Limit.Entry.Span.Begin.File, {Support::Bounds});
  }
  for (const BlockSizePlan &Check : Planned.BlockChecks)
    Out.Changes.push_back({Check.Entry,
                           "REGOPT_FAIL_ABOVE(" + Check.Expression + ");",
                           Rank::FunctionEntry});
  for (const auto &[Entry, Condition] : Planned.Assertions)
    Out.Changes.push_back({Entry,
                           "static_assert(" + Condition +
                               ", \"the block size has changed: run regopt "
                               "again\");",
                           Rank::FunctionEntry, true});
  for (const PlacementPlan &Place : Planned.Placements)
    emitPlacement(Place, Out);
  emitShapes(Planned, For, Out);
  emitParks(Planned, Out);
  for (const Spot &Keyword : Planned.Restricts)
    Out.Changes.push_back({Keyword, " /* regopt: not restricted */"});
  for (const BoundsPlan &Bounds : Planned.Bounds)
    emitBounds(Bounds, For, Out);
  for (const auto &[Entry, When] : Planned.SharedSpills)
    Out.Changes.push_back(
        {Entry,
         (When.empty() ? "" : "if (" + capturingNothing(When) + ") ") +
             R"(asm volatile(".pragma \"enable_smem_spilling\";");)",
         Rank::FunctionEntry});
  return Out;
}

} // namespace regopt
