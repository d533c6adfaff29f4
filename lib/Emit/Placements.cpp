// `place` and `park`. Every edit is a macro that means nothing to the host:
//
//   registers   bins[i] += x;     ->  REGOPT_UPDATE(bins, 1)[i] += x;
//   local       y = x;            ->  y = REGOPT_LOCAL(x);
//   shared      float a[8] = {};  ->  float REGOPT_RENAMED(a)[8] = {};
//                                     REGOPT_IN_SHARED(a, ...);
#include "Emit/Edit.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regopt {

static std::string rewriteUse(Placement Place, const PlacedUse &Use,
                              const std::string &Name) {
  bool Unevaluated = Use.Kind == PlacedUse::Unevaluated;
  if (Use.Kind == PlacedUse::Copied)
    return Place == Placement::Shared
               ? "REGOPT_COPY(REGOPT_RENAMED(" + Name + "), " + Name + ")"
               : "REGOPT_COPY(" + Name + ", REGOPT_LOCAL(" + Name + "))";
  if (Place == Placement::Shared)
    return Unevaluated ? "REGOPT_RENAMED(" + Name + ")" : "";
  if (Place == Placement::Local)
    return Unevaluated ? "" : "REGOPT_LOCAL(" + Name + ")";
  if (Use.Kind < PlacedUse::Read)
    return "";
  return (Use.Kind == PlacedUse::Read     ? "REGOPT_READ("
          : Use.Kind == PlacedUse::Update ? "REGOPT_UPDATE("
                                          : "REGOPT_MODIFY(") +
         Name + ", " + std::to_string(Use.Rank) + ")";
}

static std::string spell(const Seats &Room) {
  return "/*threads*/ " + Room.Threads + ", /*or more*/ " +
         (Room.MayOverflow ? "true" : "false");
}

void emitPlacement(const PlacementPlan &Place, Edits &Out) {
  const MarkFacts &Mark = *Place.At;
  const PlacementFacts &V = *Place.Variable;
  for (const PlacedUse &Use : V.Uses)
    if (std::string Text = rewriteUse(Mark.Parsed.Place, Use, V.Name);
        !Text.empty())
      Out.Changes.push_back({Use.Name, Text});
  for (const Spot &Loop : V.LoopsToUnroll) {
    Out.Changes.push_back({Loop, "REGOPT_UNROLL", Rank::Unroll});
    if (Loop.Span.Begin.File != Mark.where().File)
      Out.need(Loop.Span.Begin.File, {Support::Base});
  }
  Out.need(Mark.Home, {Support::Base});
  if (Mark.Parsed.Place == Placement::Registers)
    Out.need(Mark.Home, {Support::Array, Support::Registers});
  if (Mark.Parsed.Place == Placement::Local && V.NeedsAligning)
    Out.Changes.push_back({V.Declarator, "REGOPT_ALIGNED(" + V.Name + ", " +
                                             std::to_string(V.Alignment) +
                                             ")"});
  if (Mark.Parsed.Place == Placement::Local)
    Out.Changes.push_back(
        {V.After, "REGOPT_IN_LOCAL(" + V.Name + ");", Rank::AfterDeclaration});
  if (Mark.Parsed.Place != Placement::Shared)
    return;
  Out.need(Mark.Home, {Support::Bounds, Support::Array, Support::Shared});
  Out.Changes.push_back({V.Declarator, "REGOPT_RENAMED(" + V.Name + ")"});
  Out.Changes.push_back(
      {V.After,
       "REGOPT_IN_SHARED(" + V.Name + ", " + spell(Place.Room) + ", /*rank*/ " +
           std::to_string(V.Rank) + ", /*alignment*/ " +
           std::to_string(V.Alignment) + ", /*initialised*/ " +
           (V.HasInitializer ? "true" : "false") + ");",
       Rank::AfterDeclaration});
}

void emitParks(const Plan &Planned, Edits &Out) {
  for (const ParkingLot &Lot : Planned.Lots) {
    Out.Changes.push_back({Lot.First->FunctionEntry,
                           "REGOPT_PARKING(" + spell(Lot.Room) +
                               ", /*words*/ " + std::to_string(Lot.Words) +
                               ");",
                           Rank::FunctionEntry});
    Out.need(Lot.First->Home,
             {Support::Base, Support::Bounds, Support::Array, Support::Shared});
  }
  for (const ParkPlan &Park : Planned.Parks) {
    std::string Arguments =
        std::to_string(Park.Offset) + ", " + join(Park.Variables, ", ") + ");";
    std::string Guard = "regopt_parked_" +
                        std::to_string(Park.Begin->where().Line) + "_" +
                        std::to_string(Park.Begin->where().Column);
    Out.Changes.push_back(
        {before(*Park.Begin),
         Park.HasExits ? "REGOPT_PARK_UNTIL_EXIT(" + Guard + ", " + Arguments
                       : "REGOPT_PARK(" + Arguments,
         Rank::Park});
    Out.Changes.push_back({before(*Park.End),
                           Park.HasExits ? "REGOPT_UNPARK_NOW(" + Guard + ");"
                                         : "REGOPT_UNPARK(" + Arguments,
                           Rank::Unpark});
  }
}

} // namespace regopt
