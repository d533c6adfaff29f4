// The directives, none of which may change what a kernel computes.
#include "Generator.h"

#include <algorithm>

namespace regopt {

void Generator::directive(const std::string &Words) {
  const char *When =
      Around.HasSiblings && Words != "end" && Forms.oneIn(3)
          ? Forms.pick({" when(sizeof(T) < 4)", " when(sizeof(T) >= 4)",
                        " when(std::is_integral<T>::value)"})
          : "";
  line(Dice.oneIn(12) ? "_Pragma(\"regopt $0$1\")" : "#pragma regopt $0$1",
       {Words, When});
}

std::string Generator::boundaryClauses() {
  const std::string Kind = Dice.pick(
      {"", " boundary(barrier)", " boundary(split)", " boundary(light)"});
  return Kind + Dice.pick({"", "", "", " values(integers)", " values(hash)"});
}

/// Idle is parked, where shared memory allows.
void Generator::region(const Action &Inside, Variable *Idle) {
  if (!Idle && Dice.oneIn(15)) {
    line("//BEGIN_REGISTER_OPTIMIZE");
    Inside();
    return line("//END_REGISTER_OPTIMIZE");
  }

  std::string Begin = "begin boundary(call)";
  if (!Around.MayOutline || Dice.oneIn(2))
    Begin = "begin" + boundaryClauses();
  if (Dice.oneIn(20))
    Begin += Dice.pick({" arch(sm_75)", " arch(sm_80, sm_90)"});
  std::vector<Variable *> Parked;
  if (!Idle && Around.MayShare && Dice.oneIn(8)) {
    Begin += " park(auto)";
  } else if (Idle || Dice.oneIn(3)) {
    for (Variable *V :
         Names.visible([&](auto &V) { return V.MayPark || &V == Idle; }))
      if ((V == Idle || Dice.oneIn(2)) && reserveShared(*V)) {
        Begin += (Parked.empty() ? " park(" : ", ") + V->Name;
        V->Hidden = true;
        Parked.push_back(V);
      }
    Begin += Parked.empty() ? "" : ")";
  }

  const std::string Fixed = maybeSpecializeRegion();
  directive(Fixed.empty() ? Begin : Begin + " specialize(" + Fixed + " = 1)");
  ++OpenRegions;
  Inside();
  if (!Fixed.empty())
    line("hash += $0 * 5;", {Fixed});
  --OpenRegions;
  directive("end");

  for (Variable *V : Parked)
    V->Hidden = false;
  for (Variable *V : Names.visible(
           [&](const Variable &V) { return std::ranges::count(Parked, &V); }))
    observe(*V);
}

void Generator::maybeInRegion(const Action &Inside) {
  if (Dice.oneIn(2))
    return Inside();
  region(Inside);
}

void Generator::cut() {
  directive("cut" + boundaryClauses());
  simpleStatement();
}

void Generator::maybePlace(Variable &New, const std::string &Clauses) {
  if (Dice.oneIn(New.Lengths.empty() ? 2 : 3))
    return;
  New.MayPark = false;
  New.IsPlaced = true;
  if (Dice.oneIn(Around.MayShare ? 5 : 2))
    return directive("place(local)" + Clauses);
  // Selects do not reach an array inside an element.
  const bool IsFlat = std::ranges::none_of(New.Element->Fields, &Field::Length);
  if (!New.Lengths.empty() && IsFlat && !Dice.oneIn(3)) {
    New.MayAlias = false;
    directive("place(registers)" + Clauses);
  } else if (reserveShared(New)) {
    directive("place(shared)" + Clauses);
  }
}

void Generator::placeInMemory(Variable &New) {
  New.MayPark = false;
  New.IsPlaced = true;
  directive(!Dice.oneIn(3) && reserveShared(New) ? "place(shared)"
                                                 : "place(local)");
}

/// Keeps a block well within the shared memory that every target has.
bool Generator::reserveShared(const Variable &Held) {
  unsigned Bytes = std::max(Held.Element->Bytes, 4U);
  for (unsigned Length : Held.Lengths)
    Bytes *= Length;
  if (!Around.MayShare || SharedBytes + Bytes > 192)
    return false;
  SharedBytes += Bytes;
  return true;
}

} // namespace regopt
