// `unroll`, `inline` and `specialize`, and the references that `place` takes
// out.
#include "Generator.h"
#include "Launch.h"

namespace regopt {

void Generator::maybeUnroll() {
  if (Shapes.oneIn(3))
    line("#pragma regopt unroll($0)$1",
         {Shapes.pick({"1", "2", "3", "full"}),
          Around.HasSiblings && Shapes.oneIn(3)
              ? " when(sizeof(T) < 4)"
              : Shapes.pick({"", "", " arch(sm_90)"})});
}

void Generator::maybeInline() {
  if (Shapes.oneIn(3))
    line("#pragma regopt inline($0)", {Shapes.pick({"always", "never"})});
}

/// For the value that the launch has, or for another.
void Generator::maybeSpecializeKernel() {
  if (Shapes.oneIn(3))
    line("#pragma regopt kernel specialize(salt = $0u)$1",
         {std::to_string(launch::Salt + Shapes.oneIn(3)),
          Around.HasSiblings && Shapes.oneIn(2)
              ? " when(sizeof(T) < 4)"
              : Shapes.pick({"", "", " arch(sm_90)"})});
}

/// Declares a value in which threads differ, and returns its name, or nothing.
std::string Generator::maybeSpecializeRegion() {
  if (!Around.Labels.empty() || !Shapes.oneIn(8))
    return "";
  const std::string Name = "mode" + std::to_string(Text.size());
  line("$0 $1 = hash % 3;",
       {Shapes.pick({"const unsigned", "int", "u8"}), Name});
  return Name;
}

void Generator::references() {
  line("{");
  line("#pragma regopt place(registers)");
  line("unsigned near[3] = {hash, hash >> 3}, far[3] = {7, hash * 5, 9};");
  const bool IsChoice = Shapes.oneIn(2);
  line(IsChoice ? Shapes.pick({"unsigned (&way)[3] = hash & 4 ? near : far;",
                               "unsigned *way = ++hash & 2 ? far : near;"})
                : Shapes.pick({"unsigned &way = near[hash++ % 3];",
                               "auto &way = far[near[hash % 3] % 3];"}));
  const std::string Element =
      IsChoice ? Shapes.pick({"way[1]", "way[hash % 3]"}) : "way";
  line("near[hash % 3] += 3, far[1] ^= hash;");
  if (Shapes.oneIn(2))
    line("#pragma regopt cut");
  line("$0 $1;", {Element, Shapes.pick({"+= hash", "= 11", "++"})});
  line("hash += $0;", {Element});
  line("for (int e = 0; e < 3; ++e) hash = hash * 31 + near[e] - far[e];");
  line("}");
}

} // namespace regopt
