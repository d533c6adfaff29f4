// What each instruction computes. Sources arrive as raw register contents, and
// the caller cuts the result to the instruction's type.
#include "Ptx.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>
#include <sstream>

namespace regopt::ptx {
namespace {

using In = const Instruction &;
using Raw = const uint64_t *;
__extension__ using Wide = __int128;

Wide integer(Type Of, uint64_t Bits) {
  return Of.Kind == 's' ? Wide(int64_t(Of.extend(Bits))) : Of.extend(Bits);
}

constexpr int HalfFractionBits = 10, HalfLeastExponent = -14;
constexpr unsigned HalfSign = 0x8000, HalfInfinity = 0x7c00, HalfNaN = 0x7fff;

double fromHalf(uint16_t Bits) {
  const unsigned Magnitude = Bits & ~HalfSign;
  const int Scale = std::max(int(Magnitude >> HalfFractionBits) - 1, 0);
  const double Value =
      Magnitude > HalfInfinity ? NAN
      : Magnitude == HalfInfinity
          ? INFINITY
          : std::ldexp(Magnitude - (Scale << HalfFractionBits),
                       Scale + HalfLeastExponent - HalfFractionBits);
  return Bits & HalfSign ? -Value : Value;
}

uint16_t toHalf(double Value) {
  if (std::isnan(Value))
    return HalfNaN;
  const double Magnitude = std::min(std::abs(Value), 65536.0);
  const int Exponent = std::max(std::ilogb(Magnitude), HalfLeastExponent);
  // A fraction that rounds up to 2 carries into the exponent.
  const unsigned Digits =
      std::lrint(std::ldexp(Magnitude, HalfFractionBits - Exponent));
  return (std::signbit(Value) ? HalfSign : 0) + Digits +
         ((Exponent - HalfLeastExponent) << HalfFractionBits);
}

// A double holds the sum, difference, product or quotient of two floats so
// closely that rounding it again gives the correctly rounded float.
double real(Type Of, uint64_t Bits) {
  if (Of.Bits == 16)
    return fromHalf(Bits);
  return Of.Bits == 32 ? std::bit_cast<float>(uint32_t(Bits))
                       : std::bit_cast<double>(Bits);
}
template <class Number> uint64_t rounded(Type To, Number Value) {
  if (To.Bits == 16)
    return toHalf(double(Value));
  return To.Bits == 32 ? std::bit_cast<uint32_t>(float(Value))
                       : std::bit_cast<uint64_t>(double(Value));
}

template <class Operation> uint64_t arithmetic(In I, Raw S) {
  const Type T = I.Source, Half{'f', 16};
  auto Lane = [&](Type Of, unsigned Shift) {
    return rounded(Of, Operation()(real(Of, S[0] >> Shift),
                                   real(Of, S[1] >> Shift)))
           << Shift;
  };
  if (T.Kind == 'f')
    return T.IsPair ? Lane(Half, 0) | Lane(Half, 16) : Lane(T, 0);
  return Operation()(integer(T, S[0]), integer(T, S[1]));
}

uint64_t multiply(In I, Raw S) {
  if (I.Source.Kind == 'f')
    return arithmetic<std::multiplies<>>(I, S);
  const auto Product = __uint128_t(integer(I.Source, S[0])) *
                       __uint128_t(integer(I.Source, S[1]));
  return I.Mode == "hi" ? Product >> I.Source.Bits : Product;
}

uint64_t divide(In I, Raw S) {
  if (I.Source.Kind != 'f' && !I.Source.extend(S[1]))
    return -1;
  return arithmetic<std::divides<>>(I, S);
}

uint64_t remainder(In I, Raw S) {
  const Wide Divisor = integer(I.Source, S[1]);
  return Divisor ? integer(I.Source, S[0]) % Divisor : -1;
}

template <class Number>
bool compare(const std::string &How, Number A, Number B) {
  const bool Unordered = std::isunordered(double(A), double(B));
  if (How == "nan" || How == "num")
    return Unordered == (How == "nan");
  if (Unordered)
    return How.ends_with('u');
  if (How.starts_with("eq") || How.starts_with("ne"))
    return (A == B) == (How[0] == 'e');
  return A == B ? How[1] == 'e' : (A < B) == (How[0] == 'l');
}

uint64_t setPredicate(In I, Raw S) {
  const Type T = I.Source;
  return T.Kind == 'f' ? compare(I.Mode, real(T, S[0]), real(T, S[1]))
                       : compare(I.Mode, integer(T, S[0]), integer(T, S[1]));
}

uint64_t convert(In I, Raw S) {
  if (I.Source.Kind == 'f')
    return rounded(I.Result, real(I.Source, S[0]));
  const Wide Value = integer(I.Source, S[0]);
  return I.Result.Kind == 'f' ? rounded(I.Result, Value) : uint64_t(Value);
}

uint64_t signBit(In I) { return uint64_t{1} << (I.Source.Bits - 1); }
uint64_t lowBits(unsigned Count) {
  return (Wide(1) << std::min(Count, 64U)) - 1;
}
unsigned shiftCount(uint64_t Bits) { return std::min(uint32_t(Bits), 64U); }
uint64_t joined(Raw S) { return S[1] << 32 | uint32_t(S[0]); }

uint64_t extractField(In I, Raw S) {
  const unsigned Length = std::min<unsigned>(uint8_t(S[2]), I.Source.Bits);
  const uint64_t Shifted = integer(I.Source, S[0]) >> shiftCount(uint8_t(S[1]));
  return Length ? Type{I.Source.Kind, Length}.extend(Shifted) : 0;
}

uint64_t insertField(In, Raw S) {
  const unsigned Start = shiftCount(uint8_t(S[2]));
  const uint64_t Mask = Wide(lowBits(uint8_t(S[3]))) << Start;
  return (S[1] & ~Mask) | (uint64_t(Wide(S[0]) << Start) & Mask);
}

uint64_t permute(In, Raw S) {
  uint64_t Result = 0;
  for (unsigned Byte = 0; Byte < 4; ++Byte) {
    const unsigned Selector = S[2] >> 4 * Byte;
    const uint8_t Chosen = joined(S) >> 8 * (Selector & 7);
    Result |= uint64_t(Selector & 8 ? (Chosen >> 7) * 0xff : Chosen)
              << 8 * Byte;
  }
  return Result;
}

uint64_t funnelShift(In I, Raw S) {
  const unsigned Count = S[2] & 31;
  return I.Mode == "l" ? joined(S) << Count >> 32 : joined(S) >> Count;
}

/// dp4a multiplies bytes by bytes, and dp2a halves by two of the bytes.
template <unsigned Lanes> uint64_t dotProduct(In I, Raw S) {
  const Type Left{I.Result.Kind, 32 / Lanes}, Right{I.Source.Kind, 8};
  const uint64_t Bytes = I.Mode == "hi" ? S[1] >> 16 : S[1];
  uint64_t Sum = S[2];
  for (unsigned Lane = 0; Lane < Lanes; ++Lane)
    Sum +=
        Left.extend(S[0] >> Left.Bits * Lane) * Right.extend(Bytes >> 8 * Lane);
  return Sum;
}

const std::map<std::string, Compute> Calculations = {
    {"add", arithmetic<std::plus<>>},
    {"sub", arithmetic<std::minus<>>},
    {"mul", multiply},
    {"mad", [](In I, Raw S) { return multiply(I, S) + S[2]; }},
    {"div", divide},
    {"rem", remainder},
    {"neg",
     [](In I, Raw S) {
       return I.Source.Kind == 'f' ? S[0] ^ signBit(I) : -S[0];
     }},
    {"abs",
     [](In I, Raw S) {
       if (I.Source.Kind == 'f')
         return S[0] & ~signBit(I);
       return S[0] & signBit(I) ? -S[0] : S[0];
     }},
    {"min",
     [](In I, Raw S) {
       return S[integer(I.Source, S[1]) < integer(I.Source, S[0])];
     }},
    {"max",
     [](In I, Raw S) {
       return S[integer(I.Source, S[1]) > integer(I.Source, S[0])];
     }},
    {"and", [](In, Raw S) { return S[0] & S[1]; }},
    {"or", [](In, Raw S) { return S[0] | S[1]; }},
    {"xor", [](In, Raw S) { return S[0] ^ S[1]; }},
    {"not", [](In, Raw S) { return ~S[0]; }},
    {"shl", [](In, Raw S) { return uint64_t(Wide(S[0]) << shiftCount(S[1])); }},
    {"shr",
     [](In I, Raw S) {
       return uint64_t(integer(I.Source, S[0]) >> shiftCount(S[1]));
     }},
    {"shf", funnelShift},
    {"bfe", extractField},
    {"bfi", insertField},
    {"prmt", permute},
    {"dp2a", dotProduct<2>},
    {"dp4a", dotProduct<4>},
    {"selp", [](In, Raw S) { return S[2] & 1 ? S[0] : S[1]; }},
    {"setp", setPredicate},
    {"cvt", convert},
    // An address is the same in every space.
    {"cvta", [](In, Raw S) { return S[0]; }}};

const std::map<std::string, Instruction::Action> Actions = {
    {"mov", Instruction::Move},
    {"ld", Instruction::Load},
    {"ldu", Instruction::Load},
    {"st", Instruction::Store},
    {"bra", Instruction::Branch},
    {"brx", Instruction::Branch},
    {"call", Instruction::Call},
    {"ret", Instruction::Return},
    {"bar", Instruction::Sync},
    {"trap", Instruction::Trap},
    {"shfl", Instruction::Shuffle},
    {"isspacep", Instruction::TestSpace},
    // It stands only in the part of a barrier that must never run.
    {"pmevent", Instruction::Trap}};

const std::map<std::string, Space> Spaces = {{"global", Space::Global},
                                             {"const", Space::Global},
                                             {"shared", Space::Shared},
                                             {"local", Space::Local},
                                             {"param", Space::Local}};

const std::set<std::string> Modes = {
    "lo", "hi",  "wide", "l",   "r",   "eq",  "ne",  "lt",  "le",  "gt",
    "ge", "equ", "neu",  "ltu", "leu", "gtu", "geu", "nan", "num", "bfly"};

const std::set<std::string> WithoutEffect = {
    "rn", "uni", "to", "volatile", "v2", "v4", "idx", "sync", "wrap"};

std::optional<Type> parseType(const std::string &Word) {
  if (Word == "pred")
    return Type{'b', 1};
  if (Word == "f16x2")
    return Type{'f', 32, true};
  const unsigned Bits = std::strtoul(Word.c_str() + 1, nullptr, 10);
  if (Bits < 8 || Bits > 64)
    return std::nullopt;
  return Type{Word[0], Bits};
}

} // namespace

uint64_t computeWithCarry(In I, Raw S, bool &Carry) {
  const Type Word{'u', I.Result.Bits};
  const bool Multiplies = I.Opcode.starts_with("mad");
  const Wide Left = Word.extend(Multiplies ? multiply(I, S) : S[0]);
  const Wide Right =
      Wide(Word.extend(S[Multiplies ? 2 : 1])) + (I.ReadsCarry && Carry);
  const Wide Exact = I.Opcode.starts_with("sub") ? Left - Right : Left + Right;
  if (I.WritesCarry)
    Carry = Exact != Word.extend(Exact);
  return Exact;
}

bool decode(const std::string &Opcode, Instruction &Into) {
  std::istringstream Words(Opcode);
  std::string Name;
  std::getline(Words, Name, '.');
  Into.Opcode = Opcode;
  Into.ReadsCarry = Name == "addc" || Name == "subc" || Name == "madc";
  if (Into.ReadsCarry)
    Name.pop_back();
  if (Calculations.contains(Name))
    Into.Function = Calculations.at(Name);
  else if (Actions.contains(Name))
    Into.Does = Actions.at(Name);
  else
    return false;

  for (std::string Word; std::getline(Words, Word, '.');) {
    if (std::optional<Type> Named = parseType(Word)) {
      Into.Source = *Named;
      if (!Into.Result.Bits)
        Into.Result = *Named;
    } else if (Spaces.contains(Word)) {
      Into.Where = Spaces.at(Word);
    } else if (Modes.contains(Word)) {
      Into.Mode = Word;
    } else if (Word == "cc") {
      Into.WritesCarry = true;
    } else if (Word == "nc") {
      Into.IsReadOnly = true;
    } else if (!WithoutEffect.contains(Word)) {
      return false;
    }
  }
  if (Into.Mode == "wide")
    Into.Result.Bits *= 2;
  if (Into.Result.IsPair || Into.Source.IsPair)
    return Name == "add" || Name == "sub" || Name == "mul";
  if (Name == "shfl")
    return Into.Mode == "bfly";
  const bool IntegersOnly = Name == "min" || Name == "max" || Name == "mad";
  return !IntegersOnly || Into.Source.Kind != 'f';
}

} // namespace regopt::ptx
