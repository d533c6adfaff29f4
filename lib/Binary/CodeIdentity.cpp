#include "Binary/CodeIdentity.h"

#include "llvm/Support/Endian.h"

using namespace llvm;

namespace regopt {

constexpr size_t InstructionBytes = 16;

std::string withoutVariableOffsets(StringRef Code) {
  // Bits 9 to 11 give the kinds of the operands. One in constant memory has its
  // offset in bits 37 to 53, and its bank above. Bank 3 holds `__constant__`
  // variables, and bank 4 the addresses of all others.
  constexpr uint64_t Offset = ((1ULL << 17) - 1) << 37;
  std::string Result = Code.str();
  for (size_t At = 0; At + InstructionBytes <= Code.size();
       At += InstructionBytes) {
    const uint64_t Low = support::endian::read64le(&Result[At]);
    const uint64_t Form = Low >> 9 & 7, Bank = Low >> 54 & 31;
    if ((Form == 3 || Form == 5) && (Bank == 3 || Bank == 4))
      support::endian::write64le(&Result[At], Low & ~Offset);
  }
  return Result;
}

bool differsBeyondConstants(StringRef Old, StringRef New) {
  if (Old.size() != New.size())
    return true;
  // An instruction has its constant in the second 4 bytes.
  for (size_t At = 0; At < Old.size(); ++At)
    if (At % InstructionBytes / 4 != 1 && Old[At] != New[At])
      return true;
  return false;
}

} // namespace regopt
