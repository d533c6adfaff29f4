// Decides where a barrier goes and what it holds.
#include "Plan/Planning.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace regopt {
namespace {

bool isChosen(const Directive &D, const Crossing &Value) {
  if (D.Holds != Directive::NamedValues)
    return D.Holds == Directive::AllValues || Value.IsInteger;
  return any_of(D.Values,
                [&](const Word &Name) { return Name.Text == Value.Variable; });
}

StringSet<> parkedAt(const Planning &P, const SourcePos &Where) {
  StringSet<> Names;
  for (const ParkPlan &Park : P.Result.Parks)
    if (!(Where < Park.Begin->where()) && !(Park.End->where() < Where))
      Names.insert_range(Park.Variables);
  return Names;
}

void checkNamedValues(Planning &P, const MarkFacts &Mark) {
  for (const Word &Name : Mark.Parsed.Values) {
    auto Holds = [&](const MarkFacts &At) {
      return any_of(At.Live,
                    [&](const Crossing &C) { return C.Variable == Name.Text; });
    };
    if (!Holds(Mark) && !(Mark.Region && Holds(P.endOf(Mark))))
      P.Result.Diags.warning(Mark.where(),
                             "'values(" + Name.Text +
                                 ")' has no effect: no run-time value of that "
                                 "name crosses here in registers");
  }
}

} // namespace

void planBoundaries(Planning &P) {
  // Each place, with the directive whose clauses govern it.
  std::map<SourcePos, const MarkFacts *> Edges;
  std::set<const MarkFacts *> Outlined;
  for (const CallPlan &Call : P.Result.Calls)
    Outlined.insert(Call.Begin);
  for (const auto &[Where, Mark] : P.Active) {
    if (!Mark->Parsed.isBoundary() || Outlined.contains(Mark))
      continue;
    checkNamedValues(P, *Mark);
    Edges[Where] = Mark;
    if (Mark->Region)
      Edges[Mark->Region->End] = Mark;
  }

  std::map<SourcePos, size_t> Planned;
  for (const auto &[Where, Owner] : Edges) {
    const MarkFacts &Mark = P.Known.Marks.at(Where);
    auto Adjacent = Mark.Follows ? Planned.find(*Mark.Follows) : Planned.end();
    if (Mark.SeparatesNothing)
      continue;
    if (!Mark.WhyNoBoundary.empty()) {
      P.Result.Diags.warning(Where, "no boundary can stand here: " +
                                        Mark.WhyNoBoundary);
      continue;
    }
    if (Adjacent == Planned.end()) {
      Planned[Where] = P.Result.Boundaries.size();
      P.Result.Boundaries.push_back({&Mark, Boundary::Light});
    } else {
      Planned[Where] = Adjacent->second;
    }
    BoundaryPlan &Edge = P.Result.Boundaries[Planned[Where]];
    // A call that could not be made is a barrier.
    Edge.Kind = Owner->Parsed.Edge == Boundary::Call
                    ? Boundary::Barrier
                    : std::min(Edge.Kind, Owner->Parsed.Edge);
    StringSet<> Parked = parkedAt(P, Edge.At->where()), Taken;
    for (const Crossing *Value : Edge.Held)
      Taken.insert(Value->Expression);
    const CallPlan *Around = callAround(P, *Edge.At);
    for (const Crossing &Value : Edge.At->Live)
      if (isChosen(Owner->Parsed, Value) && !Parked.contains(Value.Variable) &&
          isAtHand(Value, Around) && !Taken.contains(Value.Expression))
        Edge.Held.push_back(&Value);
  }
}

} // namespace regopt
