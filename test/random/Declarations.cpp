// Variables, and the pointers and references that alias them.
#include "Generator.h"

#include <algorithm>

namespace regopt {

void Generator::declaration() {
  using G = Generator;
  (this->*Dice.pick({&G::object, &G::object, &G::object, &G::object, &G::array,
                     &G::array, &G::array, &G::constant, &G::lateValue,
                     &G::alias, &G::alias, &G::alias, &G::structuredBinding,
                     &G::objectWithDestructor, &G::vectorArray, &G::outputAlias,
                     &G::mutableMember, &G::selfPointer,
                     &G::jointDeclaration}))();
}

Variable *
Generator::anyVariable(const std::function<bool(const Variable &)> &Test) {
  std::vector<Variable *> Found = Names.visible(Test);
  return Found.empty() ? nullptr : Dice.pick(Found);
}

const Type &Generator::anyType() {
  if (Around.IsTemplate && Dice.oneIn(3))
    return dependentType();
  if (Dice.oneIn(4))
    return Dice.pick(structTypes());
  return Dice.oneIn(2) ? typeNamed(Dice.pick({"unsigned", "float"}))
                       : Dice.pick(scalarTypes());
}

/// The variable is hidden, for the caller to reveal once it has a value.
Variable &Generator::declare(const Type &Element) {
  Variable *Shadowed = anyVariable([&](const Variable &V) {
    return V.Depth < Names.depth() && V.Name.starts_with("var");
  });
  Variable &New =
      Names.add({Shadowed && Dice.oneIn(4) ? Shadowed->Name : freshName("var"),
                 &Element});
  New.Hidden = true;
  New.MayAlias = Dice.oneIn(2);
  New.MayPark = !New.MayAlias;
  New.MayLend = true;
  return New;
}

void Generator::object() {
  Variable &New = declare(anyType());
  const Type &Of = *New.Element;
  std::string Spelling = Of.Name, Initialiser = " = " + Of.Value;
  switch (Dice.below(10)) {
  case 0:
    maybePlace(New);
    Spelling = "auto";
    break;
  case 1:
  case 2:
    Spelling = "const " + Of.Name;
    // It may be a constant, which cannot be parked.
    New.Writable = New.MayPark = false;
    break;
  case 3:
    Spelling = freshName("Alias");
    line("using $0 = $1;", {Spelling, Of.Name});
    break;
  case 4:
    if (Of.Fields.empty() && Of.Operations != Arithmetic::Half) {
      Spelling = "volatile " + Of.Name;
      New.MayAlias = New.MayPark = New.MayLend = false;
    }
    break;
  case 5:
    if (&Of == &typeNamed("Pair")) {
      Spelling = freshName("Local");
      line("struct $0 : Pair { using Pair::operator=; };", {Spelling});
      line("$0 $1{" + Of.Value + "};", {Spelling, New.Name});
      New.Hidden = New.MayAlias = New.MayLend = false;
      return;
    }
    [[fallthrough]];
  default:
    maybePlace(New);
    Initialiser = initialiser(Of);
  }
  line("$0 $1" + Initialiser + ";", {Spelling, New.Name});
  New.Hidden = false;
}

void Generator::array() {
  Variable &New = declare(anyType());
  New.Lengths = {Dice.between(2, New.Element->Bytes > 8 ? 2 : 5)};
  std::string Bounds = "[" + std::to_string(New.Lengths[0]) + "]";
  std::string Values = New.Element->Value + ", " + New.Element->Value;
  if (New.Element->Bytes <= 4 && Dice.oneIn(3)) {
    New.Lengths = {2, 3};
    Bounds = "[2][3]";
    Values = "{" + Values + "}, {" + New.Element->Value + "}";
  } else if (Dice.oneIn(4)) {
    const std::string Length = freshName("length");
    line("$0 int $1 = $2;", {Dice.pick({"const", "constexpr"}), Length,
                             std::to_string(New.Lengths[0])});
    Bounds = "[" + Length + "]";
  }
  New.Writable = !Dice.oneIn(8);
  maybePlace(New);
  line("$0$1 $2$3" + arrayInitialiser(*New.Element, Values) + ";",
       {New.Writable ? "" : "const ", New.Element->Name, New.Name, Bounds});
  New.Hidden = false;
}

/// Two arrays and a scalar, under one directive or under one each.
void Generator::jointDeclaration() {
  const Type &Of = Dice.pick(scalarTypes());
  Variable *const All[] = {&declare(Of), &declare(Of), &declare(Of)};
  All[0]->Lengths = {2};
  All[1]->Lengths = {3};
  const bool IsWhole = Dice.oneIn(2);
  if (IsWhole)
    directive(
        std::ranges::all_of(All, [&](auto *V) { return reserveShared(*V); })
            ? "place(shared)"
            : "place(local)");
  for (Variable *Each : All)
    if (IsWhole)
      Each->MayPark = false;
    else
      maybePlace(*Each, " only(" + Each->Name + ")");
  line("$0 $1[2] = {" + Of.Value + "}, $2[3] = {" + Of.Value + ", " + Of.Value +
           "}, $3 = " + Of.Value + ";",
       {Of.Name, All[0]->Name, All[1]->Name, All[2]->Name});
  for (Variable *Each : All)
    Each->Hidden = false;
}

void Generator::constant() {
  Variable &New = declare(typeNamed("unsigned"));
  line(Dice.pick({"constexpr unsigned $0 = $k;", "const unsigned $0 = $k;",
                  "enum : unsigned { $0 = $k };"}),
       {New.Name});
  New.Hidden = New.Writable = New.MayAlias = New.MayPark = false;
}

/// Has no value where the region begins.
void Generator::lateValue() {
  Variable &New = declare(anyType());
  const std::string Assign = "$0 = " + New.Element->Value + ";";
  line("$0 $1;", {New.Element->Name, New.Name});
  region([&] {
    if (Dice.oneIn(2))
      line("if ($c) " + Assign + " else " + Assign, {New.Name});
    else
      line(Assign, {New.Name});
  });
  New.Hidden = false;
}

void Generator::alias() {
  const Variable *Target =
      anyVariable([](const Variable &V) { return V.MayAlias; });
  if (!Target)
    return object();

  Variable New{freshName("alias"), Target->Element};
  New.Writable = Target->Writable && !Dice.oneIn(5);
  New.MayAlias = New.MayLend = true;
  std::string Referent = Exprs.element(*Target);
  if (const Place Part = Exprs.place(*Target);
      !Part.IsBitField && Dice.oneIn(2)) {
    Referent = Part.Text;
    New.Element = Part.Scalar;
  }
  const char *Form = "$0 &$1 = $2;";
  if (Target->Lengths.size() == 1 && Dice.oneIn(2)) {
    Form = "$0 *$1 = $2;";
    Referent = Target->Name;
    New.Element = Target->Element;
    New.Lengths = Target->Lengths;
    New.Kind = Variable::Pointer;
  } else if (Dice.oneIn(2)) {
    Form = "$0 *$1 = &$2;";
    New.Kind = Variable::Pointer;
  }
  line(Form, {(New.Writable ? "" : "const ") + New.Element->Name, New.Name,
              Referent});
  Names.add(New);
}

/// Aims a pointer at an object that lives as long as it does, which may have
/// been declared later and in a region.
void Generator::retarget() {
  const Variable *Pointer = anyVariable([](const Variable &V) {
    return V.Kind == Variable::Pointer && V.Lengths.empty();
  });
  const Variable *Target = anyVariable([&](const Variable &V) {
    return Pointer && V.MayAlias && V.Writable && V.Name.starts_with("var") &&
           V.Element == Pointer->Element && V.Depth <= Pointer->Depth;
  });
  // A lambda's copies may die before the pointer does.
  if (!Target || Around.InLambda ||
      (Pointer->IsFromOutput && !Around.Labels.empty()))
    return assignment();
  line("if ($c) $0 = &$1;", {Pointer->Name, Exprs.element(*Target)});
}

void Generator::structuredBinding() {
  const Type &Pair = typeNamed("Pair");
  const std::string First = freshName("part"), Second = freshName("part");
  const Variable *Bound = anyVariable([&](const Variable &V) {
    return V.MayAlias && V.Writable && V.Element == &Pair;
  });
  if (Bound)
    line("auto &[$0, $1] = $2;", {First, Second, Exprs.element(*Bound)});
  else
    line("auto [$0, $1] = " + Pair.Value + ";", {First, Second});
  Names.add({First, &typeNamed("float")});
  Names.add({Second, &typeNamed("unsigned")});
}

void Generator::objectWithDestructor() {
  const std::string Name = freshName("guard");
  line("Guard $0($1, $u);",
       {Name, Restricted ? "hash" : Dice.pick({"hash", "out[2]"})});
  Names.add({Name + ".token", &typeNamed("unsigned")});
}

} // namespace regopt
