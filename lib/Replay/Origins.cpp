#include "Replay/Origins.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regopt::replay {

constexpr uint8_t AnyMath =
    Origin::FloatMath | Origin::DoubleMathLow | Origin::DoubleMathHigh;

void Origin::join(const Origin &More) {
  Makers[0] |= More.Makers[0];
  Makers[1] |= More.Makers[1];
  Variables |= More.Variables;
  HasTicket |= More.HasTicket;
  IsPerThread |= More.IsPerThread;
}

Content Origin::content(unsigned Word) const {
  for (const Content Each : {WholeFloat, DoubleLow, DoubleHigh})
    if ((Makers[Word] & ~Neutral) == 1 << Each)
      return Each;
  return Opaque;
}

bool Origin::isMixed() const {
  return (Makers[0] & AnyMath && !content(0)) ||
         (Makers[1] & AnyMath && !content(1));
}

static Origin madeBy(uint8_t Maker) { return {{Maker, Maker}}; }

/// One word of a value, as a value of its own.
static Origin wordOf(Origin Value, unsigned Word) {
  Value.Makers.fill(Value.Makers[Word]);
  return Value;
}

static Origin joinWords(const Origin &Low, const Origin &High) {
  Origin Both = Low;
  Both.join(High);
  Both.Makers = {Low.Makers[0], High.Makers[0]};
  return Both;
}

/// A move of less than a word, or of more than two, keeps no number whole.
static Origin movedAs(unsigned Bits, Origin Value) {
  if (Bits != 32 && Bits != 64)
    Value.Makers.fill(Origin::Other);
  return Value;
}

static Origin resultOfMath(StringRef Type) {
  if (Type == "f64")
    return {{Origin::DoubleMathLow, Origin::DoubleMathHigh}};
  return madeBy(Type == "f32" || Type == "f32x2" ? Origin::FloatMath
                                                 : Origin::Other);
}

static bool isReal(StringRef Type) { return Type == "f32" || Type == "f64"; }

static bool isMath(const PtxInstruction &At) {
  return At.has("mma") ||
         is_contained({"abs", "add",  "copysign", "cos",   "cvt", "div",
                       "ex2", "fma",  "lg2",      "mad",   "max", "min",
                       "mul", "neg",  "rcp",      "rsqrt", "sin", "sqrt",
                       "sub", "tanh", "wgmma"},
                      At.Name);
}

Origins::Origins(const PtxCode &Module) : Module(Module) {
  for (const PtxBody &Body : Module.Bodies)
    index(Body);
  for (const bool IsSecondRound : {false, true}) {
    PointersAreKnown = IsSecondRound;
    do {
      Changed = false;
      for (const PtxBody &Body : Module.Bodies)
        for (const PtxInstruction &Each : Body.Code)
          visit(Body, Each);
    } while (Changed);
  }
}

void Origins::index(const PtxBody &Body) {
  // A caller stores each argument before the call, and loads the result after.
  StringMap<SmallVector<const PtxInstruction *>> Arguments;
  StringMap<StringRef> Names;
  if (!Body.IsKernel)
    for (StringRef Own : concat<const StringRef>(Body.Parameters, Body.Results))
      Names[Own] = Own;
  for (const PtxInstruction &Each : Body.Code) {
    for (StringRef Result : Each.results())
      Registers[{&Body, Result}].Assignments.push_back(&Each);
    if (Each.has("param")) {
      const StringRef Name = Each.address().first;
      if (Names.contains(Name))
        Passed[&Each] = Names[Name];
      else
        Arguments[Name].push_back(&Each);
    }
    if (Each.Name != "call")
      continue;
    const size_t At = Each.calleeIndex();
    const auto Callee = find_if(Module.Bodies, [&](const PtxBody &Other) {
      return Other.Symbol == Each.Operands[At];
    });
    const bool IsDefined = Callee != Module.Bodies.end();
    if (At)
      for (StringRef Result : elementsOf(Each.Operands[0]))
        Names[Result] = IsDefined ? Callee->Results.front() : "";
    if (IsDefined && At + 1 < Each.Operands.size())
      for (auto [Ours, Theirs] :
           zip(elementsOf(Each.Operands[At + 1]), Callee->Parameters))
        for (const PtxInstruction *Store : Arguments[Ours])
          Passed[Store] = Theirs;
    Arguments.clear();
  }
}

ArrayRef<const PtxInstruction *> Origins::assignments(const PtxBody &Body,
                                                      StringRef Name) const {
  const auto Found = Registers.find({&Body, Name});
  if (Found == Registers.end())
    return {};
  return Found->second.Assignments;
}

Origin Origins::of(const PtxBody &Body, StringRef Operand) const {
  if (const auto Found = Registers.find({&Body, Operand});
      Found != Registers.end())
    return Found->second.Value;
  if (Operand == "0" || Operand.starts_with_insensitive("0f") ||
      Operand.starts_with_insensitive("0d"))
    return madeBy(Origin::Neutral);
  Origin Value = madeBy(Origin::Other);
  Value.IsPerThread = Operand.starts_with("%") && !Operand.starts_with("%n");
  if (const auto Found = Module.Variables.find(Operand.split('+').first);
      Found != Module.Variables.end())
    Value.Variables = 1ULL << Found->second % Variables.size();
  return Value;
}

uint64_t Origins::variablesAt(const PtxBody &Body,
                              const PtxInstruction &At) const {
  const bool IsOnChip = At.has("shared") || At.has("local");
  if (!IsOnChip && (At.has("global") || At.has("const") || At.has("param")))
    return 0;
  const uint64_t Known = of(Body, At.address().first).Variables;
  return !Known && IsOnChip && PointersAreKnown ? ~0ULL : Known;
}

Origins::ParameterWord Origins::parameterAt(const PtxInstruction &At,
                                            size_t Index) const {
  return {Passed.lookup(&At),
          (At.address().second + Index * At.bits() / 8) / 4};
}

Origin Origins::loaded(const PtxBody &Body, const PtxInstruction &At,
                       size_t Index) const {
  if (const auto [Name, Word] = parameterAt(At, Index); !Name.empty()) {
    auto Find = [&](int64_t Which) {
      const auto Found = Parameters.find({Name, Which});
      return Found == Parameters.end() ? Origin() : Found->second;
    };
    return joinWords(Find(Word), Find(Word + (At.bits() == 64)));
  }

  Origin Value{.IsPerThread = !At.has("param") && !At.has("const")};
  const uint64_t Sources = variablesAt(Body, At);
  for (auto [Number, Held] : enumerate(Variables))
    if (Sources >> Number & 1)
      Value.join(Held);
  if (At.bits() != 64)
    Value.Makers.fill(Value.Makers[0] | Value.Makers[1]);
  // A variable that is only ever given floats, computed or read one at a time,
  // and that is read as floats, holds floats. A reduction starts so.
  for (uint8_t &Makers : Value.Makers)
    if (isReal(At.type()) && Makers & Origin::FloatInput)
      Makers = (Makers & ~Origin::FloatInput) | Origin::Neutral;
  if (!At.has("shared") && !At.has("local"))
    Value.join(madeBy(isReal(At.type()) && At.results().size() == 1
                          ? Origin::FloatInput
                          : Origin::Other));
  return Value;
}

/// Of an integer operation.
Origin Origins::computed(const PtxBody &Body, const PtxInstruction &At) const {
  Origin Value{.IsPerThread = At.Operands.size() == 1 || At.has("sync")};
  for (StringRef Operand : drop_begin(At.Operands))
    for (StringRef Element : elementsOf(Operand))
      Value.join(of(Body, Element));
  Value.Makers.fill(Origin::Other);
  if (At.bits() != 32 || At.Operands.size() != 3)
    return Value;

  // The math library sets a double's sign and exponent through its high word.
  auto IsExponent = [&](StringRef Operand) {
    const ArrayRef<const PtxInstruction *> Makers = assignments(Body, Operand);
    return Makers.size() == 1 && Makers[0]->Name == "shl" &&
           Makers[0]->Operands.back() == "20";
  };
  for (const unsigned Side : {1, 2}) {
    const StringRef Change = At.Operands[3 - Side];
    if ((At.Name == "add" && IsExponent(Change)) ||
        (At.Name == "xor" && Change == "-2147483648")) {
      const uint8_t Makers = of(Body, At.Operands[Side]).Makers[0];
      Value.Makers.fill((Makers & Origin::DoubleMathHigh) |
                        (Makers & ~Origin::DoubleMathHigh ? Origin::Other : 0));
    }
  }
  return Value;
}

Origin Origins::made(const PtxBody &Body, const PtxInstruction &At,
                     size_t Index) const {
  auto Source = [&](size_t Operand) { return of(Body, At.Operands[Operand]); };
  if (At.Name == "ld" || At.Name == "ldu")
    return movedAs(At.bits(), loaded(Body, At, Index));
  if (At.Name == "atom") {
    Origin Old = resultOfMath(At.type());
    Old.IsPerThread = true;
    Old.HasTicket = !At.type().contains('f') &&
                    (At.has("add") || At.has("inc") || At.has("dec"));
    return Old;
  }
  if (At.has("pred") || At.Name == "setp" || (At.Name == "shfl" && Index))
    return madeBy(Origin::Other);
  if (At.Name == "shfl")
    return Source(1);
  if (At.Name == "selp") {
    Origin Either = Source(1);
    Either.join(Source(2));
    Either.IsPerThread = true;
    return movedAs(At.bits(), Either);
  }
  if (At.Name == "mov") {
    const size_t Results = At.results().size();
    const SmallVector<StringRef, 4> Parts = elementsOf(At.Operands[1]);
    if (Results == 1 && Parts.size() == 1)
      return movedAs(At.bits(), of(Body, Parts[0]));
    if (At.bits() == 64 && Results == 2 && Parts.size() == 1)
      return wordOf(of(Body, Parts[0]), Index);
    if (At.bits() == 64 && Results == 1 && Parts.size() == 2)
      return joinWords(of(Body, Parts[0]), of(Body, Parts[1]));
  }
  if (isMath(At) && At.type().contains('f'))
    return resultOfMath(At.type());
  return computed(Body, At);
}

Origin Origins::left(const PtxBody &Body, const PtxInstruction &At,
                     size_t Index) const {
  if (At.Name == "st" || At.has("exch") || At.has("cas") || At.has("min") ||
      At.has("max"))
    return movedAs(At.bits(), of(Body, At.stored()[Index]));
  return resultOfMath(At.type());
}

void Origins::widen(Origin &Known, const Origin &More) {
  const Origin Before = Known;
  Known.join(More);
  Changed |= Known != Before;
}

void Origins::visit(const PtxBody &Body, const PtxInstruction &At) {
  for (auto [Index, Name] : enumerate(At.results()))
    widen(Registers[{&Body, Name}].Value, made(Body, At, Index));
  if (At.Name == "ld" || At.address().first.empty())
    return;

  // Any other instruction with an address may put anything there.
  const size_t Elements = At.stored().size();
  Origin Left = Elements ? Origin() : madeBy(Origin::Other);
  for (size_t Index = 0; Index < Elements; ++Index) {
    const Origin Value = left(Body, At, Index);
    Left.join(At.bits() == 64 ? Value : wordOf(Value, 0));
    if (const auto [Name, Word] = parameterAt(At, Index); !Name.empty())
      for (unsigned I = 0; I < divideCeil(At.bits(), 32); ++I)
        widen(Parameters[{Name, Word + I}], wordOf(Value, I % 2));
  }
  const uint64_t Targets = variablesAt(Body, At);
  for (auto [Number, Held] : enumerate(Variables))
    if (Targets >> Number & 1)
      widen(Held, Left);
}

} // namespace regopt::replay
