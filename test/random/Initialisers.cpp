// The ways to give a placed variable its value, and to ask for its type.
#include "Generator.h"

namespace regopt {

/// A pattern for what follows the name in a declaration.
std::string Generator::initialiser(const Type &Of) {
  const std::string &Name = Of.Name, &Value = Of.Value;
  if (Of.HasDefault && Dice.oneIn(3))
    return "";
  if (Dice.oneIn(2))
    return " = " + Value;
  if (Dice.oneIn(2))
    return blankInitialiser(Of);
  return Dice.pick(
      {"((" + Value + "))", "{" + Value + "}", " = {" + Value + "}",
       " = (" + Value + ")", " = (hash += $k, " + Value + ")",
       " = $c ? " + Value + " : " + Name + "()", " = copyOf(" + Value + ")",
       " = static_cast<" + Name + ">(" + Value + ")"});
}

/// One that names no value.
std::string Generator::blankInitialiser(const Type &Of) {
  const std::string Blank = Of.Name + Dice.pick({"()", "()", "{}"});
  return Dice.pick<std::string>({"{}", " = {}", " = " + Blank, " = " + Blank,
                                 "((" + Blank + "))", " = (" + Blank + ")",
                                 " = (++hash, " + Blank + ")",
                                 " = blank<" + Of.Name + ">()"});
}

std::string Generator::arrayInitialiser(const Type &Of,
                                        const std::string &Values) {
  if (Of.HasDefault && Dice.oneIn(3))
    return "";
  if (Dice.oneIn(5))
    return Dice.pick<std::string>({"{}", " = {}", " = {" + Of.Name + "()}"});
  return Dice.pick({" = {", " = {", "{"}) + Values + "}";
}

/// Each trip must start afresh, whatever the one before left there.
void Generator::freshEachTrip() {
  line("#pragma unroll 1");
  line("for (unsigned $0 = 2 + $u % 2; $0; --$0) {", {freshName("turn")});
  Names.enter();
  Variable &New = declare(Dice.oneIn(2) ? Dice.pick(structTypes()) : anyType());
  placeInMemory(New);
  line("$0 $1" + blankInitialiser(*New.Element) + ";",
       {New.Element->Name, New.Name});
  New.Hidden = false;
  observe(New);
  line("$0 = " + New.Element->Value + ";", {New.Name});
  observe(New);
  Names.leave();
  line("}");
}

void Generator::typeProbe() {
  auto IsNamed = [](const Variable &V) {
    return V.Name.starts_with("var") && V.Writable && V.MayLend;
  };
  const Variable *Seen =
      anyVariable([&](const Variable &V) { return IsNamed(V) && V.IsPlaced; });
  if (!Seen && !(Seen = anyVariable(IsNamed)))
    return assignment();

  // $0 is the variable, and $1 an element of it, or the same.
  const std::string Change = " = " + Seen->Element->Value + "; ";
  std::vector<std::string> Forms = {
      "hash += kindOf<decltype($0)> + 3 * kindOf<decltype(($0))>;",
      "hash += kindOf<decltype($1)> + unsigned(sizeof $0);",
      "{ decltype($0) other{}; hash += kindOf<decltype(other)>; }",
      "hash += deduced($1);",
      "hash += [](auto &&e) { return kindOf<decltype(e)> + bits(e); }($1);"};
  if (Seen->Lengths.empty() || Seen->MayAlias)
    Forms.insert(
        Forms.end(),
        {"{ decltype(auto) other = $1; other" + Change + "MIX(hash, other); }",
         "{ auto other = $0; hash += kindOf<decltype(other)>; }",
         "hash += deduced($0);",
         "hash += [](auto seen) { return kindOf<decltype(seen)>; }($0);"});
  if (Seen->MayAlias)
    Forms.insert(Forms.end(),
                 {"{ auto &&other = $0; hash += kindOf<decltype(other)>; }",
                  "{ auto &&other = $1; other" + Change + "}",
                  "hash += kindOf<decltype(&$0)>;"});
  line(Dice.pick(Forms), {Seen->Name, Exprs.element(*Seen)});
}

/// Both results are alive at once, so neither may be the variable itself.
void Generator::returnedVariable() {
  const std::string Name = freshName("made");
  define([&] {
    Variable &New = declare(anyType());
    const Type &Of = *New.Element;
    const bool IsArray = Dice.oneIn(4);
    smallFunction("__device__ " +
                      Dice.pick<std::string>(
                          {Of.Name, "auto", IsArray ? "auto" : "decltype(auto)",
                           IsArray ? Of.Name : "decltype(auto)"}) +
                      " " + Name + "(const unsigned *in, unsigned hash)",
                  [&] {
                    if (IsArray)
                      New.Lengths = {2};
                    placeInMemory(New);
                    line("$0 $1" +
                             (IsArray ? "[2]" + arrayInitialiser(Of, Of.Value)
                                      : initialiser(Of)) +
                             ";",
                         {Of.Name, New.Name});
                    New.Hidden = false;
                    assignment();
                    line("return $0;", {Exprs.element(New)});
                  });
  });
  line("{ const auto &one = $0(in, $u); const auto &two = $0(in, hash + 1); "
       "hash += bits(one) * 3 + bits(two) + kindOf<decltype($0(in, 0))>; }",
       {Name});
}

/// The object holds the address of its own member, so it may not move.
void Generator::selfPointer() {
  std::string Name = freshName("anchor");
  const std::string Of = Dice.pick({"Anchor", "Anchor", "Rooted"});
  const char *Form = Dice.pick(
      {"$1 $0($u);", "$1 $0{$u};", "$1 $0 = $1($u);", "$1 $0 = ($1($u));",
       "auto $0 = $1{$u};", "$1 $0 = {$u};", "$1 $0 = (++hash, $1($u));",
       "Rooted $0 = $c ? Rooted($u) : Rooted($k);",
       "$1 $0 = static_cast<$1>($u);", "auto &&$0 = $1($u);",
       "Rooted $0 = copyOf(Rooted($u));", "Aimed $0{$u};",
       "Aimed $0 = {$u, &$0.value};", "Aimed $0{$u, nullptr}; $0.aim();",
       "Derived<$1> $0($u);"});
  const char *Part = "";
  if (Dice.oneIn(5)) {
    const bool IsArray = Dice.oneIn(2);
    Form = IsArray ? "$1 $0[2] = {{$k}, $1($u)};" : "Holder<$1> $0{$k, {$u}};";
    Part = IsArray ? "[1]" : ".held";
  }
  maybeInRegion([&] { line(Form, {Name, Of}); });
  Name += Part;
  region([&] { line("*$0.at += $u; $0.value *= 3;", {Name}); });
  line("hash += $0.value + 5 * *$0.at;", {Name});
  Names.add({Name + ".value", &typeNamed("unsigned")});
  Names.add({"(*" + Name + ".at)", &typeNamed("unsigned")});
}

} // namespace regopt
