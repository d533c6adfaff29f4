// Assignments and control flow.
#include "Generator.h"

namespace regopt {

void Generator::block(const Action &Opening) {
  Names.enter();
  Opening();
  statements(Dice.between(1, 3));
  observeBlock();
  Names.leave();
}

void Generator::statements(unsigned Count) {
  while (Count--)
    statement();
}

void Generator::statement() {
  using G = Generator;
  if (--Budget < 0 || Names.depth() > 5)
    return simpleStatement();
  if (OpenRegions < 3 && Dice.oneIn(5))
    return region([&] { statements(Dice.between(1, 4)); });
  // A lambda that reads __func__ splits a call region, and a goto may not cross
  // the split.
  if (!Around.InLambda && !Restricted && Dice.oneIn(18) &&
      Around.Labels.empty())
    return lambda();
  if (!Around.OnHost && Around.Labels.empty() && Dice.oneIn(25))
    return episode();
  (this->*Dice.pick({&G::declaration, &G::declaration, &G::declaration,
                     &G::declaration, &G::simpleStatement, &G::simpleStatement,
                     &G::simpleStatement, &G::jump, &G::jump, &G::branch,
                     &G::loop, &G::loop, &G::switchStatement, &G::labelled,
                     &G::cut}))();
}

/// A few statements that belong together, some with functions of their own.
void Generator::episode() {
  using G = Generator;
  Budget -= 2;
  if (Restricted && Dice.oneIn(3))
    return Dice.oneIn(2) ? outputAlias() : outputCallback();
  (this->*Dice.pick({&G::freshEachTrip, &G::freshEachTrip, &G::returnedVariable,
                     &G::returnedVariable, &G::selfPointer,
                     &G::vectorAcrossCalls, &G::overAligned, &G::carryChain,
                     &G::carryChain, &G::calledByPointer, &G::calledVirtually,
                     &G::calledAsDestructor}))();
}

void Generator::simpleStatement() {
  using G = Generator;
  if (Dice.oneIn(6))
    return line("out[$0] = out[$0] * 3 + $u;",
                {Exprs.expand(Dice.pick({"1", "2", "3", "1 + $u % 3"}))});
  (this->*Dice.pick({&G::assignment, &G::assignment, &G::assignment, &G::call,
                     &G::retarget, &G::arrayLoop, &G::addressUse,
                     &G::addressUse, &G::typeProbe}))();
}

void Generator::assignment() {
  Variable *Target = anyVariable([](const Variable &V) {
    return V.Writable && V.Kind != Variable::Lambda;
  });
  if (!Target)
    return line("MIX(hash, $u);");
  if (Dice.oneIn(5))
    return line("$0 = " + Target->Element->Value + ";",
                {Exprs.element(*Target)});

  const Place To = Exprs.place(*Target, Dice.oneIn(3));
  if (Target->MayAlias && !To.IsBitField && Dice.oneIn(4))
    return line(Dice.pick({"poke(&$0, $u);", "bump($0, $u);"}), {To.Text});
  std::vector<std::string> Forms = {"$0 = " + To.Scalar->Value + ";"};
  switch (To.Scalar->Operations) {
  case Arithmetic::Wrapping:
    Forms.insert(Forms.end(), {"$0 += $u;", "$0 *= $u | 1;", "--$0;",
                               "hash += $0++;", "if ($c) $0 -= $u;"});
    [[fallthrough]];
  case Arithmetic::Bitwise:
    Forms.insert(Forms.end(), {"$0 ^= $u;", "UPDATE($0, ^=, $u);"});
    break;
  case Arithmetic::Floating:
    Forms.insert(Forms.end(), {"$0 += $f;", "$0 *= unit($u);", "++$0;",
                               "if ($c) $0 -= $f;"});
    break;
  case Arithmetic::Half:
    Forms.insert(Forms.end(), {"$0 += half(unit($u));", "$0 *= half(0.7f);"});
    break;
  case Arithmetic::None:
    break;
  }
  line(Dice.pick(Forms), {To.Text});
}

void Generator::observe(const Variable &Seen) {
  if (Seen.Kind == Variable::Lambda)
    return line(
        Dice.pick(
            {"{ unsigned lent = $u; hash = $0(hash, lent); hash += lent; }",
             "hash = apply($0, hash, $u);"}),
        {Seen.Name});
  line("MIX(hash, $0);", {Exprs.element(Seen)});
}

/// Leaves some variables out, so that they die early.
void Generator::observeBlock() {
  for (Variable *Seen : Names.visible([&](const Variable &V) {
         return V.Depth == Names.depth() && V.Name != "hash";
       }))
    if (!Dice.oneIn(5))
      observe(*Seen);
}

void Generator::call() {
  if (Variable *Lambda = anyVariable(
          [](const Variable &V) { return V.Kind == Variable::Lambda; }))
    return observe(*Lambda);
  if (!Calls.empty() && Dice.oneIn(3))
    return line(Dice.pick(Calls));
  assignment();
}

void Generator::branch() {
  line(Around.IsTemplate && Dice.oneIn(2) ? whereInstantiated() + " {"
                                          : "if ($c) {");
  block();
  if (Dice.oneIn(3)) {
    line("} else {");
    block();
  }
  line("}");
}

void Generator::loop() {
  if (Around.Loops == 2)
    return branch();
  const Context Outer = Around;
  ++Around.Loops;
  Around.CanBreak = Around.CanContinue = true;

  const std::string Counter = freshName("turn");
  const char *Closing = "}";
  switch (Dice.below(5)) {
  case 0:
    maybeUnroll();
    line("#pragma unroll");
    line("for (unsigned $0 = 0; $0 < 2; ++$0) {", {Counter});
    break;
  case 1:
    line("unsigned $0 = $u % 4;", {Counter});
    maybeUnroll();
    line("#pragma unroll 1");
    line("while ($0--) {", {Counter});
    break;
  case 2:
    line("unsigned $0 = $u % 3;", {Counter});
    maybeUnroll();
    line("#pragma unroll 1");
    line("do {");
    Closing = "} while ($0--);";
    break;
  default:
    maybeUnroll();
    line("#pragma unroll 1");
    line("for (unsigned $0 = $u % 3; $0 < 3; ++$0) {", {Counter});
  }
  block([&] {
    Names.add({Counter, &typeNamed("unsigned"), {}, Variable::Object, false});
  });
  line(Closing, {Counter});
  Around = Outer;
}

/// With no `#pragma unroll`, which place(registers) has to add.
void Generator::arrayLoop() {
  Variable *Array = anyVariable(
      [](const Variable &V) { return V.Writable && V.Lengths.size() == 1; });
  if (!Array)
    return assignment();
  if (Array->Kind == Variable::Object && Dice.oneIn(3))
    return line(
        "for (auto &e : $0) MIX(hash, e), e = " + Array->Element->Value + ";",
        {Array->Name});
  maybeUnroll();
  line("for (int e = 0; e < $0; ++e)", {std::to_string(Array->Lengths[0])});
  line("  MIX(hash, $0[e]), $0[e] = " + Array->Element->Value + ";",
       {Array->Name});
}

void Generator::switchStatement() {
  const Context Outer = Around;
  Around.CanBreak = true;
  line("switch ((hash + $u) % 3) {");
  for (const char *Label : {"case 0", Dice.pick({"case 2", "default"})}) {
    line("$0: {", {Label});
    block();
    line(Dice.oneIn(3) ? "}" : "} break;");
  }
  line("}");
  Around = Outer;
}

/// A goto passes no declaration in the block of its label.
void Generator::labelled() {
  const std::string Label = freshName("label");
  Around.Labels.push_back(Label);
  if (Dice.oneIn(2)) {
    line("{");
    block([&] { statement(), jump(); });
    line("}");
  } else {
    region([&] { simpleStatement(), jump(), simpleStatement(); });
    simpleStatement();
  }
  Around.Labels.pop_back();
  line("$0:;", {Label});
}

void Generator::jump() {
  std::vector<std::string> Exits = {Around.ReturnsValue ? "return hash + $u;"
                                                        : "LEAVE();"};
  if (Around.ReturnsValue)
    Exits.emplace_back("RETURN($u);");
  else
    Exits.emplace_back("{ out[0] += hash; return; }");
  if (Around.CanBreak)
    Exits.insert(Exits.end(), {"break;", "break;", "BREAK;"});
  if (Around.CanContinue)
    Exits.insert(Exits.end(), {"continue;", "continue;", "CONTINUE_IF($c);"});
  for (const std::string &Label : Around.Labels) {
    const std::string Goto = "goto " + Label + ";";
    // `when` copies the body, and cannot rename a label in a macro.
    Exits.insert(
        Exits.end(),
        {Goto, Goto, Around.HasSiblings ? Goto : "JUMP(" + Label + ");"});
  }
  line("if ($r) " + Dice.pick(Exits));
}

/// Holds in one instantiation of a function template, and not in the other.
std::string Generator::whereInstantiated() {
  return Dice.pick(
      {"if constexpr (sizeof(T) < 4)", "if constexpr (sizeof(T) >= 4)"});
}

/// What leaves it and what it changes differ between instantiations.
void Generator::unevenRegion() {
  const std::string Label = freshName("label");
  Variable &Kept = declare(typeNamed("unsigned"));
  line("unsigned $0 = $u;", {Kept.Name});
  Kept.Hidden = Kept.MayAlias = false;
  line("{");
  Around.Labels.push_back(Label);
  region(
      [&] {
        line(whereInstantiated() + " {");
        simpleStatement();
        line(Dice.pick({"if ($c) goto $0;", "if ($c) goto $0;",
                        "if ($r) return hash;"}),
             {Label});
        line("}");
        simpleStatement();
      },
      Dice.oneIn(3) ? nullptr : &Kept);
  Around.Labels.pop_back();
  line("$0: $1 += $k;", {Label, Kept.Name});
  line("}");
  observe(Kept);
}

} // namespace regopt
