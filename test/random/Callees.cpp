// Functions that no call names, and functions that reach themselves.
#include "Generator.h"

#include <utility>

namespace regopt {

/// A new empty type. An indirect call may reach any function of its signature,
/// so a parameter of this type keeps it from those of other kernels.
std::string Generator::signatureTag() {
  const std::string Tag = freshName("Tag");
  Definitions += "struct " + Tag + " {};\n";
  return Tag;
}

/// Uses shared memory, and so depends on the block of the kernel that calls it.
void Generator::sharedWork() {
  const bool Parks = Dice.oneIn(2);
  Variable &New = declare(typeNamed(Dice.pick({"unsigned", "float", "u16"})));
  if (!Parks) {
    New.Lengths = {2};
    New.MayPark = false;
    directive("place(shared)");
  }
  line(Parks ? "$0 $1 = $2;" : "$0 $1[2] = {$2};",
       {New.Element->Name, New.Name, Exprs.expand(New.Element->Value)});
  New.Hidden = false;
  if (Parks)
    return region([&] { line("MIX(hash, $u);"); }, &New);
  assignment();
  observe(New);
}

void Generator::calledByPointer() {
  const std::string Name = freshName("target"), Tag = signatureTag();
  const std::string List = "(const unsigned *in, unsigned hash, " + Tag + ")";
  const char *Choice =
      Dice.pick({"($c ? $0 : $0_other)", "$0_table[$u % 2]", "*opaque(&$0)"});
  define([&] {
    smallFunction("__device__ unsigned " + Name + List, [&] {
      sharedWork();
      line("return hash + step;");
    });
    line("__device__ unsigned $0_other$1 { return hash * $p; }", {Name, List});
    if (Choice[0] == '$')
      line("__device__ decltype(&$0) $0_table[] = {$0, $0_other};", {Name});
  });
  line("hash += (" + std::string(Choice) + ")(in, $u, $1{});", {Name, Tag});
}

void Generator::calledVirtually() {
  const std::string Name = freshName("Shape"), Tag = signatureTag();
  const std::string Method =
      "unsigned run(const unsigned *in, unsigned hash, " + Tag + ") const";
  define([&] {
    line("struct $0Base { __device__ virtual $1 { return hash * $p; } };",
         {Name, Method});
    line("struct $0 : $0Base {", {Name});
    smallFunction("__device__ " + Method + " override", [&] {
      sharedWork();
      line("return hash + step;");
    });
    line("};");
  });
  line("{ $0Base plain; $0 special; const $0Base *chosen = $c ? &special : "
       "&plain; hash += chosen->run(in, $u, $1{}); }",
       {Name, Tag});
}

void Generator::calledAsDestructor() {
  const std::string Name = freshName("Scoped");
  define([&] {
    line("struct $0 {", {Name});
    line("const unsigned *in;");
    line("unsigned &log;");
    smallFunction("__device__ ~" + Name + "()", [&] {
      line("unsigned hash = log;");
      sharedWork();
      line("log = hash + step;");
    });
    line("};");
  });
  line(Dice.pick({"{ $0 scoped{in, hash}; MIX(hash, $u); }", "$0{in, hash};",
                  "{ Holder<$0> outer{$u, {in, hash}}; }",
                  "{ $0 both[] = {{in, hash}, {in, hash}}; }"}),
       {Name});
}

/// Goes at most three levels deep. All levels would share one copy in shared
/// memory, and a call region would add to the stack of each.
void Generator::recursiveFunction() {
  const std::string Tag = signatureTag();
  const std::string Common = std::string(Parameters) + ", unsigned depth";
  std::string List = Common, Descent = "helper(in, out, $u, depth - 1)";
  Calls = {"hash += helper(in, out, $u, $u % 3);"};
  // A closure would keep `out` in an object.
  switch (Dice.below(Restricted ? 3 : 4)) {
  case 0:
    break;
  case 1:
    line("__device__ unsigned helper($0);", {List});
    line("__device__ unsigned partner($0) { return 3 * helper(in, out, hash, "
         "depth); }",
         {List});
    Descent = "partner(in, out, $u, depth - 1)";
    break;
  case 2:
    List += ", " + Tag + " tag = {}";
    Descent = Dice.pick({"callBack(helper, in, out, $u, depth - 1, tag)",
                         "opaque(&helper)(in, out, $u, depth - 1, tag)"});
    break;
  default:
    List += ", FunctionRef<" + Tag + "> inner";
    Descent = "inner($u)";
    Calls = {"hash += helper(in, out, $u, 1, [=](unsigned seed) { return "
             "helper(in, out, seed, seed & 1, [](unsigned last) { return last "
             "* 3; }); });"};
  }

  const std::vector<std::string> Later = std::exchange(Calls, {});
  Around = {.ReturnsValue = true, .MayOutline = false, .MayShare = false};
  line("__device__ unsigned helper($0) {", {List});
  body(3, [&] {
    Names.add({"depth", &typeNamed("unsigned"), {}, Variable::Object, false});
    array();
    maybeInRegion([&] {
      line("if (depth) { const unsigned below = " + Descent +
           "; MIX(hash, below); }");
    });
  });
  Calls = Later;
}

} // namespace regopt
