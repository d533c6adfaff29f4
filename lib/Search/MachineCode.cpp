#include "Search/MachineCode.h"

#include "llvm/Support/Endian.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace regopt::search {

constexpr int InstructionBytes = 16;
constexpr unsigned FADD = 0x021, DADD = 0x029;

static Instruction::KindType kindOf(unsigned Opcode) {
  switch (Opcode) {
  case 0x002: // MOV
  case 0x00c: // ISETP
  case 0x010: // IADD3
  case 0x011: // LEA
  case 0x016: // PRMT
  case 0x019: // SHF
  case 0x024: // IMAD
  case 0x025: // IMAD.WIDE
  case 0x035: // IADD
  case 0x036: // VIADD
  case 0x082: // UMOV
  case 0x08c: // UISETP
  case 0x090: // UIADD3
  case 0x091: // ULEA
  case 0x099: // USHF
  case 0x0a4: // UIMAD
  case 0x0a5: // UIMAD.WIDE
  case 0x01c: // PLOP3
    return Instruction::Simple;
  case 0x020: // FMUL
  case FADD:
  case 0x023: // FFMA
    return Instruction::Float;
  case 0x028: // DMUL
  case DADD:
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
  case 0x118: // NOP
    return Instruction::Padding;
  default:
    return Instruction::Other;
  }
}

std::vector<Instruction> decode(StringRef Code, Arch Target) {
  std::vector<Instruction> All;
  for (; Code.size() >= InstructionBytes;
       Code = Code.drop_front(InstructionBytes)) {
    const uint64_t Halves[] = {support::endian::read64le(Code.data()),
                               support::endian::read64le(Code.data() + 8)};
    auto Bits = [&](unsigned First, unsigned Count) -> unsigned {
      return Halves[First / 64] >> First % 64 &
             maskTrailingOnes<uint64_t>(Count);
    };
    Instruction New{kindOf(Bits(0, 9))};
    New.Words = Bits(73, 3) == 6 ? 4 : Bits(73, 3) == 5 ? 2 : 1;
    New.IsPredicated = Bits(12, 4) != 7;
    New.IsDoubling = (Bits(0, 9) == FADD && Bits(24, 8) == Bits(32, 8)) ||
                     (Bits(0, 9) == DADD && Bits(24, 8) == Bits(64, 8));
    New.Stall = Bits(105, 4);
    if (Bits(110, 3) < Scoreboards)
      New.Signals = Bits(110, 3);
    New.Awaits = Bits(116, Scoreboards);

    // In four-byte units from the next instruction.
    int64_t Distance = SignExtend64(Bits(34, 30), 30);
    if (Target >= 90)
      Distance = Distance * 256 + Bits(16, 8);
    New.Target = All.size() + 1 + Distance * 4 / InstructionBytes;
    All.push_back(New);
  }
  return All;
}

} // namespace regopt::search
