// Pointers made from `out`, which may be `__restrict__`. Writes through them
// and through `out` must see each other.
#include "Generator.h"

namespace regopt {

/// A pattern for the address of out[1], out[2] or out[3].
std::string Generator::outputRoute() {
  if (Dice.oneIn(4))
    return "out + someWord($u)";
  // Plain nvcc 13.0 loses track of a restricted pointer that is chosen at run
  // time, or that a function computes and returns.
  if (!Restricted && Dice.oneIn(2))
    return Dice.pick({"$c ? out + 2 : &out[3]", "advanced(out, someWord($u))",
                      "std::move(out) + someWord($u)",
                      "[&](unsigned by) { return out + by; }(someWord($u))",
                      "library::call(advanced, out, someWord($u))"});
  return Dice.pick({"sizeof(hash) == 4 ? out + someWord($u) : out",
                    "&same(out[someWord($u)])", "copyOf(out) + someWord($u)",
                    "library::identity(out + someWord($u))",
                    "[](auto *from) { return from; }(out + someWord($u))"});
}

void Generator::outputAlias() {
  Variable New{freshName("alias"), &typeNamed("unsigned")};
  New.Kind = Variable::Pointer;
  New.IsFromOutput = true;
  maybeInRegion([&] {
    if (Dice.oneIn(4))
      placeInMemory(New);
    line("unsigned *$0 = " + outputRoute() + ";", {New.Name});
  });
  Variable &Alias = Names.add(New);
  const Action Write = [&] {
    line("out[2] += $u, *$0 ^= $k, hash += out[2];", {Alias.Name});
  };

  switch (Dice.below(4)) {
  case 0: {
    const std::string Phase = freshName("phase");
    line("auto $0 = [$1] {",
         {Phase, Dice.pick<std::string>({"&", "&hash, " + Alias.Name})});
    withoutNames([&] { region([&] { line("hash += *$0;", {Alias.Name}); }); },
                 Around);
    line("};");
    line(Dice.pick({"$0();", "library::call($0);"}), {Phase});
    return Write();
  }
  case 1:
    region([&] { line("out[2] += $u;"); }, Alias.IsPlaced ? nullptr : &Alias);
    return Write();
  default:
    region(Write);
    if (Dice.oneIn(2))
      Write();
  }
}

/// No call names the function that gets `out`.
void Generator::outputCallback() {
  const std::string Name = freshName("touch"), Tag = signatureTag();
  define([&] {
    smallFunction("__device__ unsigned " + Name + "(" + Parameters + ", " +
                      Tag + ")",
                  [&] {
                    outputAlias();
                    line("return hash;");
                  });
  });
  line(Dice.pick({"hash += callBack($0, in, out, $u, $1{});",
                  "hash += library::call(&$0, in, out, $u, $1{});",
                  "{ auto *chosen = $0; hash += chosen(in, out, $u, $1{}); }"}),
       {Name, Tag});
  line("hash += out[2];");
}

} // namespace regopt
