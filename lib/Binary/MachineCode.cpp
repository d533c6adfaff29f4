#include "Binary/MachineCode.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/MathExtras.h"

#include <map>

using namespace llvm;

namespace regopt::search {

constexpr int InstructionBytes = 16;
constexpr unsigned IMAD = 0x024, ZeroRegister = 255, Uniform = 256;

namespace {

/// The 128 bits of an instruction.
struct Encoding {
  uint64_t Halves[2];

  unsigned bits(unsigned First, unsigned Count) const {
    return Halves[First / 64] >> First % 64 & maskTrailingOnes<uint64_t>(Count);
  }
  unsigned opcode() const { return bits(0, 9); }
  /// What stands in the place of the second operand.
  enum FormType {
    Register = 1,
    LastOperand = 2,
    Immediate = 4,
    UniformOne = 6
  };
  unsigned form() const { return bits(9, 3); }
};

} // namespace

static Instruction::KindType kindOf(unsigned Opcode) {
  switch (Opcode) {
  case 0x002: // MOV
  case 0x005: // CS2R
  case 0x082: // UMOV
    return Instruction::Move;
  case 0x010: // IADD3
  case 0x035: // IADD
  case 0x036: // VIADD
  case 0x090: // UIADD3
    return Instruction::Add;
  case 0x00c: // ISETP
  case 0x08c: // UISETP
    return Instruction::Compare;
  case 0x020: // FMUL
  case 0x021: // FADD
  case 0x023: // FFMA
    return Instruction::Float;
  case 0x028: // DMUL
  case 0x029: // DADD
  case 0x02b: // DFMA
    return Instruction::Double;
  case 0x108: // MUFU
  case 0x110: // F2F
    return Instruction::Special;
  case 0x180: // LD
  case 0x181: // LDG
    return Instruction::GlobalLoad;
  case 0x185: // ST
  case 0x186: // STG
    return Instruction::GlobalStore;
  case 0x183: // LDL
    return Instruction::LocalLoad;
  case 0x187: // STL
    return Instruction::LocalStore;
  case 0x184: // LDS
  case 0x188: // STS
    return Instruction::SharedAccess;
  case 0x147: // BRA
    return Instruction::Branch;
  case 0x144: // CALL.REL
    return Instruction::Call;
  case 0x150: // RET
    return Instruction::Return;
  case 0x14d: // EXIT
    return Instruction::Exit;
  case 0x15c: // BPT
    return Instruction::Trap;
  case 0x001: // PMTRIG
    return Instruction::Event;
  case 0x118: // NOP
    return Instruction::Padding;
  default:
    return Instruction::Other;
  }
}

static bool writesRegister(unsigned Opcode) {
  constexpr unsigned Others[] = {
      0x001,                                           // the event
      0x00b, 0x00c, 0x01c, 0x02a, 0x034, 0x08c, 0x09c, // predicates
      0x185, 0x186, 0x187, 0x188, 0x18e, 0x1ae};       // stores
  const bool IsControl = Opcode >= 0x118 && Opcode < 0x160;
  return !IsControl && !is_contained(Others, Opcode);
}

static void readOperands(const Encoding &Word, Arch Target, Instruction &Into) {
  const bool IsUniform = Word.opcode() >> 7 == 1;
  const unsigned ZeroUniform = Target >= 100 ? ZeroRegister : 63;
  const unsigned First = Word.bits(24, 8), Second = Word.bits(32, 8),
                 Third = Word.bits(64, 8);
  const int Number = Word.bits(32, 32);
  if (writesRegister(Word.opcode()))
    Into.Result = Word.bits(16, 8) + IsUniform * Uniform;
  Into.Source = First + IsUniform * Uniform;

  // ptxas moves with the multiplier when the adder is busy.
  if (Word.opcode() == IMAD) {
    if (First == ZeroRegister) {
      Into.Kind = Instruction::Move;
      if (Word.form() == Encoding::LastOperand)
        Into.Constant = Number;
      else if (Word.form() == Encoding::Register && Third == ZeroRegister)
        Into.Constant = 0;
    }
    return;
  }

  const bool SecondIsUniform = IsUniform || Word.form() == Encoding::UniformOne;
  const bool SecondIsRegister =
      Word.form() == Encoding::Register || Word.form() == Encoding::UniformOne;
  if (Word.form() == Encoding::Immediate) {
    Into.Constant = Number;
  } else if (SecondIsRegister &&
             Second == (SecondIsUniform ? ZeroUniform : ZeroRegister)) {
    Into.Constant = 0;
  } else if (SecondIsRegister && Into.Kind == Instruction::Compare &&
             First == (IsUniform ? ZeroUniform : ZeroRegister)) {
    Into.Constant = 0;
    Into.Source = Second + SecondIsUniform * Uniform;
  }
}

std::vector<Instruction> decode(StringRef Code, Arch Target) {
  std::vector<Instruction> All;
  for (; Code.size() >= InstructionBytes;
       Code = Code.drop_front(InstructionBytes)) {
    const Encoding Word{support::endian::read64le(Code.data()),
                        support::endian::read64le(Code.data() + 8)};
    Instruction New{kindOf(Word.opcode())};
    New.Words = Word.bits(73, 3) == 6 ? 4 : Word.bits(73, 3) == 5 ? 2 : 1;
    // A branch has room for a second predicate.
    New.IsConditional =
        Word.bits(12, 4) != 7 ||
        (New.Kind == Instruction::Branch &&
         (Word.bits(87, 4) != 7 || Word.form() != Encoding::Immediate));
    readOperands(Word, Target, New);
    New.Stall = Word.bits(105, 4);
    if (Word.bits(110, 3) < Scoreboards)
      New.Signals = Word.bits(110, 3);
    New.Awaits = Word.bits(116, Scoreboards);

    // In four-byte units from the next instruction.
    int64_t Distance = SignExtend64(Word.bits(34, 30), 30);
    if (Target >= 90)
      Distance = Distance * 256 + Word.bits(16, 8);
    New.Target = All.size() + 1 + Distance * 4 / InstructionBytes;
    All.push_back(New);
  }
  return All;
}

} // namespace regopt::search

regopt::SpillBytes regopt::countSpills(StringRef Code, size_t Begin, size_t End,
                                       const std::set<unsigned> &Marked,
                                       bool IsCallee) {
  using namespace search;
  constexpr unsigned StackPointer = 1, FirstPreserved = 16;
  constexpr int Widths[] = {1, 1, 2, 2, 4, 8, 16, 16};
  SpillBytes Total;
  // A register and its slot. It is saved there if it also comes back from
  // there.
  std::map<std::pair<unsigned, unsigned>, SpillBytes> Slots;
  for (size_t At = Begin; At + InstructionBytes <= std::min(End, Code.size());
       At += InstructionBytes) {
    const Encoding Word{support::endian::read64le(Code.data() + At),
                        support::endian::read64le(Code.data() + At + 8)};
    const bool IsStore = kindOf(Word.opcode()) == Instruction::LocalStore;
    if (!IsStore && kindOf(Word.opcode()) != Instruction::LocalLoad)
      continue;
    const unsigned Register = Word.bits(IsStore ? 32 : 16, 8);
    const int Bytes = Widths[Word.bits(73, 3)];
    const auto Count = IsStore ? &SpillBytes::Stores : &SpillBytes::Loads;
    if (Marked.count(At))
      Total.*Count += Bytes;
    else if (IsCallee && Word.bits(24, 8) == StackPointer &&
             (Register == 2 || Register >= FirstPreserved))
      Slots[{Register, Word.bits(40, 24)}].*Count += Bytes;
  }
  for (const SpillBytes &Slot : make_second_range(Slots))
    if (Slot.Stores && Slot.Loads) {
      Total.Stores += Slot.Stores;
      Total.Loads += Slot.Loads;
    }
  return Total;
}
