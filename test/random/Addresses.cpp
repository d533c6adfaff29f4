// Statements that hand a variable to a function, or see it as another type.
#include "Generator.h"

namespace regopt {

static bool isWord(const Type &Of) {
  return Of.Name == "unsigned" || Of.Name == "int";
}

void Generator::addressUse() {
  using G = Generator;
  (this->*Dice.pick({&G::lend, &G::exchange, &G::exchange, &G::pun, &G::walk,
                     &G::vectorAccess}))();
}

Variable *
Generator::anyLendable(const std::function<bool(const Variable &)> &Test) {
  return anyVariable(
      [&](const Variable &V) { return V.MayLend && V.Writable && Test(V); });
}

void Generator::lend() {
  const Variable *Lent = anyLendable([](auto &) { return true; });
  const Place Part = Lent ? Exprs.place(*Lent) : Place{};
  if (!Lent || Part.IsBitField)
    return assignment();
  line(Dice.pick({"bump($0, $u);", "bump(same($0), $k);", "bump(*&$0, $k);"}),
       {Part.Text});
}

/// The two elements are often the same one.
void Generator::exchange() {
  const Variable *Array =
      anyLendable([](const Variable &V) { return !V.Lengths.empty(); });
  if (!Array)
    return lend();
  line(
      Dice.pick({"exchange($0, $1);", "exchange(&$0, &$1);", "order($0, $1);"}),
      {Exprs.element(*Array), Exprs.element(*Array)});
}

void Generator::pun() {
  const Variable *Seen = anyLendable([](const Variable &V) {
    return isWord(*V.Element) || V.Element->Name == "float";
  });
  if (!Seen)
    return lend();
  // A NaN's bits are not defined, so a float's stay as they are.
  line(isWord(*Seen->Element)
           ? Dice.pick({"reinterpret_cast<u16 &>($0) ^= $k;",
                        "*(u8 *)&$0 += $k;", "MIX(hash, *(const half *)&$0);"})
           : "*(float *)(void *)&$0 *= 0.5f;",
       {Exprs.element(*Seen)});
}

/// From one element's address to its neighbour.
void Generator::walk() {
  const Variable *Array = anyVariable(
      [](const Variable &V) { return V.MayAlias && V.Lengths.size() == 1; });
  if (!Array)
    return exchange();
  const std::string &Element = Array->Element->Name;
  line(Dice.pick({"hash += twoFrom($0[$u % $1]);",
                  "MIX(hash, (&$0[0])[$u % $1 + 1]);",
                  "MIX(hash, View<const $2>{$0}[$u % $1]);"}),
       {Array->Name, std::to_string(Array->Lengths[0] - 1), Element});
}

void Generator::vectorArray() {
  Variable &New = declare(typeNamed("unsigned"));
  New.Lengths = {4};
  New.IsVector = true;
  maybeInRegion([&] {
    maybePlace(New);
    line("unsigned $0[4] = {$u, $k};", {New.Name});
  });
  New.Hidden = false;
  if (Dice.oneIn(2))
    region([&] { vectorAccess(), assignment(); });
}

void Generator::vectorAccess() {
  const Variable *Array =
      anyVariable([](const Variable &V) { return V.IsVector; });
  // A lambda's copy is aligned for its elements alone.
  if (!Array || Around.InLambda)
    return pun();
  line(Dice.pick({"*(uint4 *)$0 = uint4{$u, $k, hash, $k};",
                  "MIX(hash, reinterpret_cast<const uint4 &>($0[0]));",
                  "*(u64 *)&$0[2] *= $k;"}),
       {Array->Name});
}

/// One call hands the array back, and another uses it in place, as it does
/// beside a second array. nvcc's own alignment must survive both.
void Generator::vectorAcrossCalls() {
  if (!Around.MayOutline || Around.InLambda)
    return overAligned();
  const std::string Cast = freshName("cast"), Other = freshName("other");
  directive("begin boundary(call)");
  if (Dice.oneIn(2))
    directive("place(registers)");
  line("unsigned $0[4] = {$u, $k};", {Cast});
  directive("end");
  line("unsigned $0[$1] = {$u};", {Other, Dice.pick({"2", "3", "5"})});
  directive("begin boundary(call)");
  line("*(uint4 *)$0 = uint4{$0[$u % 4], $k, hash, $1[$u % 2]};",
       {Cast, Other});
  directive("end");
  line("MIX(hash, $0[$u % 4]);", {Cast});
}

/// Its alignment must hold wherever a directive puts it or a copy of it.
void Generator::overAligned() {
  const bool IsFloat = Dice.oneIn(2);
  const std::string Bytes = Dice.pick({"16", "32"});
  Variable &New = declare(typeNamed(IsFloat ? "float" : "unsigned"));
  New.Lengths = {Dice.between(4, 6)};
  maybeInRegion([&] {
    maybePlace(New);
    line("alignas($0) $1 $2[$3] = {" + New.Element->Value + "};",
         {Bytes, New.Element->Name, New.Name, std::to_string(New.Lengths[0])});
  });
  New.Hidden = New.MayPark = false;
  region([&] {
    line(IsFloat ? "*(float2 *)&$0[2] = float2{$f, $f};"
                 : "*(uint4 *)$0 = uint4{$u, $k, hash, $k};",
         {New.Name});
    if (New.MayAlias)
      line("hash += misalignment($0, $1);", {New.Name, Bytes});
    assignment();
  });
  observe(New);
}

void Generator::mutableMember() {
  const std::string Name = freshName("counted");
  line("const Counted $0{$u, 0};", {Name});
  region([&] { line("hash += $0.read();", {Name}); });
  line("hash += $0.read();", {Name});
}

} // namespace regopt
