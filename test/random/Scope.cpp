#include "Scope.h"

#include <algorithm>

namespace regopt {

const std::vector<Type> &scalarTypes() {
  using enum Arithmetic;
  static const std::vector<Type> Types = {
      {"unsigned", 4, Wrapping, "$u"},
      {"float", 4, Floating, "$f"},
      {"double", 8, Floating, "double($f) / 3"},
      {"int", 4, Bitwise, "int($u)"},
      {"u8", 1, Wrapping, "u8($u)"},
      {"i8", 1, Wrapping, "i8($u)"},
      {"u16", 2, Wrapping, "u16($u)"},
      {"short", 2, Wrapping, "short($u)"},
      {"u64", 8, Wrapping, "u64($u) * 0x100000001b3"},
      {"i64", 8, Bitwise, "i64(int($u)) * 4099"},
      {"half", 2, Half, "half(unit($u))"},
      {"bool", 1, None, "$c"},
      {"Colour", 2, None, "Colour($u & 3)"}};
  return Types;
}

static const Type *findIn(const std::vector<Type> &Types,
                          const std::string &Name) {
  auto Found = std::ranges::find(Types, Name, &Type::Name);
  return Found == Types.end() ? nullptr : &*Found;
}

const std::vector<Type> &structTypes() {
  auto Of = [](const char *Name) { return findIn(scalarTypes(), Name); };
  auto Struct = [](const char *Name, unsigned Bytes, const char *Values,
                   std::vector<Field> Fields, bool HasDefault = false) {
    return Type{Name,
                Bytes,
                Arithmetic::None,
                std::string(Name) + Values,
                std::move(Fields),
                HasDefault};
  };
  static const std::vector<Type> Types = {
      Struct("Pair", 8, "{$f, $u}",
             {{".x", Of("float")}, {".n", Of("unsigned")}}),
      Struct("Padded", 16, "{u8($u), $f, short($u)}",
             {{".a", Of("u8")}, {".b", Of("double")}, {".c", Of("short")}}),
      Struct("Nested", 16, "{{$f, $u}, {u16($u), 7}}",
             {{".pair.x", Of("float")},
              {".pair.n", Of("unsigned")},
              {".w", Of("u16"), 3}}),
      Struct("Bytes", 3, "{{u8($u), 1, u8($u)}}", {{".b", Of("u8"), 3}}),
      Struct("Flags", 4, "{$u & 7, $u & 511}",
             {{".low", Of("unsigned"), 0, true},
              {".high", Of("unsigned"), 0, true}}),
      Struct("Preset", 8, "{$u}", {{".n", Of("unsigned")}, {".x", Of("float")}},
             true),
      Struct("PartlyPreset", 8, "{$u}",
             {{".n", Of("unsigned")}, {".w", Of("u16")}}),
      Struct("Built", 8, "{$u}",
             {{".n", Of("unsigned")}, {".triple", Of("unsigned")}}, true),
      Struct("Wide", 32, "{$u, $f}",
             {{".n", Of("unsigned")}, {".x", Of("float")}}),
      Struct("float2", 8, "{$f, $f}",
             {{".x", Of("float")}, {".y", Of("float")}}),
      Struct("half2", 4, "{half(unit($u)), half(1.f)}",
             {{".x", Of("half")}, {".y", Of("half")}}),
      Struct("uint4", 16, "{$u, 1, 2, $u}",
             {{".x", Of("unsigned")},
              {".z", Of("unsigned")},
              {".w", Of("unsigned")}})};
  return Types;
}

const Type &typeNamed(const std::string &Name) {
  const Type *Scalar = findIn(scalarTypes(), Name);
  return Scalar ? *Scalar : *findIn(structTypes(), Name);
}

const Type &dependentType() {
  static const Type Dependent = {"T", 8, Arithmetic::None, "T($u)"};
  return Dependent;
}

void Scope::leave() {
  while (!Variables.empty() && Variables.back().Depth == Depth)
    Variables.pop_back();
  --Depth;
}

Variable &Scope::add(Variable New) {
  New.Depth = Depth;
  return Variables.emplace_back(std::move(New));
}

std::vector<Variable *>
Scope::visible(const std::function<bool(const Variable &)> &Test) {
  std::vector<Variable *> Found;
  for (auto It = Variables.begin(); It != Variables.end(); ++It) {
    auto Shadows = [&](const Variable &Later) {
      return Later.Name == It->Name;
    };
    if (!It->Hidden && Test(*It) &&
        std::none_of(It + 1, Variables.end(), Shadows))
      Found.push_back(&*It);
  }
  return Found;
}

} // namespace regopt
