// Kernels, device functions and lambdas.
#include "Generator.h"
#include "Launch.h"

#include <utility>

namespace regopt {

void Generator::line(std::string_view Pattern,
                     const std::vector<std::string> &Arguments) {
  Indent -= Pattern.starts_with('}');
  if (!Pattern.starts_with('#'))
    Text.append(size_t{2} * Indent, ' ');
  Text += Exprs.expand(Pattern, Arguments) + "\n";
  Indent += Pattern.ends_with('{');
}

std::string Generator::freshName(const char *Prefix) {
  return Prefix + std::to_string(++NamesMade);
}

std::string Generator::generate() {
  using G = Generator;
  if (Dice.oneIn(2))
    define([&] {
      (this->*Dice.pick({&G::function, &G::functionTemplate, &G::memberFunction,
                         &G::recursiveFunction}))();
    });
  define([&] {
    if (!Forms.oneIn(4))
      return kernel();
    Forms.oneIn(2) ? launchedFunctor() : launchedLambda();
  });
  return "namespace n" + std::to_string(Seed) + " {\n" + Definitions + "}\n";
}

/// Writes at namespace scope, ahead of the function that is being written.
void Generator::define(const Action &Write) {
  std::string OuterText = std::exchange(Text, {});
  const unsigned OuterIndent = std::exchange(Indent, 0);
  withoutNames(Write, {});
  Definitions += std::exchange(Text, std::move(OuterText));
  Indent = OuterIndent;
}

/// For the inside of another function, which sees no variable of this one.
void Generator::withoutNames(const Action &Write, Context Inner) {
  std::swap(Around, Inner);
  Scope Outer;
  std::swap(Names, Outer);
  Write();
  std::swap(Names, Outer);
  std::swap(Around, Inner);
}

/// Inside needs `in` and `hash`, and writes all the statements.
void Generator::smallFunction(const std::string &Heading,
                              const Action &Inside) {
  line(Heading + " {");
  Names.add({"hash", &typeNamed("unsigned"), {}, Variable::Object, false});
  line("unsigned step = 0;");
  Inside();
  line("}");
}

/// Opening declares `hash`, or adds the parameters to the scope.
void Generator::body(unsigned Size, const Action &Opening) {
  Budget = Size;
  Names.enter();
  Names.add({"hash", &typeNamed("unsigned"), {}, Variable::Object, false});
  line("unsigned step = 0;");
  Opening();
  statements(1);
  region([&] { statements(Dice.between(1, 3)); });
  while (Budget > 0)
    statement();
  observeBlock();
  line(Around.ReturnsValue ? "return hash + step;" : "out[0] += hash + step;");
  Names.leave();
  line("}");
}

void Generator::function() {
  const Type &ByValue = anyType();
  Around = {.ReturnsValue = true, .OnHost = Dice.oneIn(3)};
  maybeInline();
  line("$0 unsigned helper($1, $2 value, unsigned &result) {",
       {Around.OnHost
            ? "__host__ __device__"
            : Dice.pick({"__device__", "static __device__ __noinline__"}),
        Parameters, ByValue.Name});
  body(5, [&] {
    Names.add({"value", &ByValue});
    Names.add({"result", &typeNamed("unsigned")});
  });
  const std::string Call = "hash += helper(in, out, $u, " + ByValue.Value;
  Calls = {"{ unsigned own = $u; " + Call + ", own); hash ^= own; }"};
  if (Dice.oneIn(2))
    Calls.push_back(Call + ", out[1]);");
}

void Generator::functionTemplate() {
  Around = {.ReturnsValue = true, .IsTemplate = true, .HasSiblings = true};
  maybeInline();
  line("template <class T, unsigned N, class... Rest>");
  line("__device__ unsigned helper($0, T value, Rest... rest) {", {Parameters});
  body(3, [&] {
    Names.add({"value", &dependentType()});
    Names.add({"N", &typeNamed("unsigned"), {}, Variable::Object, false});
    Names.add(
        {"fold(rest...)", &typeNamed("unsigned"), {}, Variable::Object, false});
    if (!Dice.oneIn(3))
      unevenRegion();
  });
  const std::string Narrow = "hash += helper<u16, 2>(in, out, $u, u16($u));";
  const std::string Broad =
      "hash += helper<double, 3>(in, out, $u, $f, $u, $f);";
  Calls = {Narrow, Broad,
           Dice.oneIn(2) ? Narrow + " " + Broad : Broad + " " + Narrow};
}

void Generator::memberFunction() {
  const Type &Member = anyType();
  Around = {.ReturnsValue = true};
  line("struct Helper {");
  line("$0 first;", {Member.Name});
  line("unsigned second;");
  maybeInline();
  line("__device__ unsigned run($0, unsigned &result) {", {Parameters});
  body(5, [&] {
    Names.add({"this->first", &Member}).MayAlias = Forms.oneIn(4);
    Names.add({"second", &typeNamed("unsigned")});
    Names.add({"result", &typeNamed("unsigned")});
  });
  line("};");
  Calls = {"{ Helper helper{" + Member.Value +
           ", $u}; unsigned own = $u; hash += helper.run(in, out, hash, " +
           Forms.pick({"own", "own", "helper.second", "out[1]"}) +
           "); hash += fold(helper.first, helper.second, own); }"};
}

void Generator::kernel() {
  const std::string Name = "k" + std::to_string(Seed);
  const std::string Threads = std::to_string(Dice.pick({launch::Threads, 64U}));
  const bool HasBounds = Dice.oneIn(3);
  Around = {.IsTemplate = Dice.oneIn(6)};
  const bool HasSiblings = Around.HasSiblings =
      Around.IsTemplate && Forms.oneIn(2);

  if (Shapes.oneIn(3))
    maybeInline();
  if (HasSiblings)
    kernelDirectives(HasBounds, true);
  else
    maybeSpecializeKernel();
  if (!HasSiblings && !HasBounds)
    line("#pragma regopt kernel threads($0)$1",
         {Threads, Dice.pick({"", "", " maxregs(32)", " blocks(8)"})});
  line("$0 __global__ void $1$2(const unsigned *$3in, unsigned *$4out, "
       "unsigned salt) {",
       {Around.IsTemplate ? "template <class T>" : "extern \"C\"",
        HasBounds ? "__launch_bounds__(" + Threads + ") " : "", Name,
        Dice.pick({"", "__restrict__ "}), Restricted ? "__restrict__ " : ""});
  body(HasSiblings ? 4 : Dice.between(7, 15), [&] {
    line("const unsigned thread = threadInBlock();");
    line("unsigned hash = in[thread];");
    line("out += thread * $0;", {std::to_string(launch::OutputWordsPerThread)});
    Names.add({"salt", &typeNamed("unsigned")}).MayAlias = Dice.oneIn(4);
    kernelOpening();
  });
  auto Instance = [&](const char *Of) {
    return "template __global__ void " + Name + "<" + Of +
           ">(const unsigned *, unsigned *, unsigned);";
  };
  if (HasSiblings) {
    line(Instance("u8"));
    anotherKernel(Instance(Dice.pick({"float", "u64"})));
  } else if (Around.IsTemplate) {
    line(Instance(Dice.pick({"u8", "float", "u64"})));
  }
}

void Generator::kernelOpening() {
  Names.add({"thread", &typeNamed("unsigned"), {}, Variable::Object, false});
  if (Dice.oneIn(6))
    sharedTile();
  for (unsigned Left = Dice.between(1, 3); Left; --Left)
    declaration();
  if (Dice.oneIn(6))
    shuffle();
  if (Shapes.oneIn(5))
    references();
  if (!Calls.empty())
    line(Calls.back());
  if (!Dice.oneIn(3))
    episode();
}

/// Stands before any return, so that all threads reach the barrier.
void Generator::sharedTile() {
  line("__shared__ unsigned tile[$0];", {std::to_string(launch::Threads)});
  region([&] {
    line("tile[thread] = $u;");
    line("__syncthreads();");
  });
  Names.add({"tile",
             &typeNamed("unsigned"),
             {launch::Threads},
             Variable::Object,
             false});
}

/// The same goes for a warp's threads, of which the second has only a few.
void Generator::shuffle() {
  region([&] {
    line("hash += __shfl_xor_sync(thread < 32 ? ~0u : 255u, $u, $0);",
         {std::to_string(Dice.between(1, 7))});
  });
}

void Generator::lambda() {
  const bool ByValue = Dice.oneIn(3);
  const std::string Name = freshName("lambda");
  line("auto $0 = [$1](unsigned hash, $2 argument)$3 -> unsigned {",
       {Name, ByValue ? "=" : "&",
        Dice.pick({"unsigned", "auto", "unsigned &", "auto &"}),
        ByValue ? " mutable" : ""});

  auto OutOfReach = Names.visible([](const Variable &V) {
    return V.Name != "hash" && (!V.MayAlias || V.Kind == Variable::Lambda);
  });
  for (Variable *V : OutOfReach)
    V->Hidden = true;
  Context Outer = std::exchange(Around, {.ReturnsValue = true,
                                         .HasSiblings = Around.HasSiblings,
                                         .InLambda = true,
                                         .OnHost = Around.OnHost,
                                         .MayOutline = Around.MayOutline,
                                         .MayShare = Around.MayShare,
                                         .Loops = 1});
  Names.enter();
  Names.add({"argument", &typeNamed("unsigned")}).MayLend = true;
  statements(Dice.between(1, 3));
  observeBlock();
  Names.leave();
  Around = std::move(Outer);
  for (Variable *V : OutOfReach)
    V->Hidden = false;

  line("return hash;");
  line("};");
  Names.add({Name, nullptr, {}, Variable::Lambda});
}

} // namespace regopt
