#include "Binary/Frame.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <map>

using namespace llvm;

namespace regopt {

static bool isFrame(StringRef Register) {
  return Register == "%SP" || Register == "%SPL";
}

/// The register of "[%rd1+8]". "[%SP+8]" stands for a register of its own.
StringRef FrameReader::baseOf(StringRef Address) {
  Address = Address.trim("[]");
  auto [Register, Number] = Address.split('+');
  if (!isFrame(Register))
    return Register;
  unsigned Offset = 0;
  to_integer(Number, Offset);
  Registers[Address].Offsets.insert(Offset);
  return Address;
}

void FrameReader::readArithmetic(StringRef Name, ArrayRef<StringRef> Operands) {
  const StringRef Result = Operands.front();
  if (isFrame(Result))
    return;
  ++Registers[Result].Definitions;
  if (isFrame(Operands[1])) {
    unsigned Offset = 0;
    to_integer(Operands.back(), Offset);
    Registers[Result].Offsets.insert(Offset);
    return;
  }
  const ArrayRef<StringRef> Inputs =
      Operands.drop_front().drop_back(Name == "selp");
  auto IsRegister = [](StringRef Text) { return Text.starts_with("%"); };
  const bool AddsIndex = Name != "selp" && count_if(Inputs, IsRegister) > 1;
  // What is subtracted is an index, or gives a distance.
  for (StringRef Input : Inputs.take_front(Name == "sub" ? 1 : Inputs.size()))
    if (IsRegister(Input))
      Registers[Input].Users.emplace_back(Result, AddsIndex);
}

void FrameReader::read(StringRef Opcode, StringRef Text,
                       const LineChain &Lines) {
  SmallVector<StringRef> Operands;
  SplitString(Text, Operands, " \t,;{}");
  if (Operands.size() < 2)
    return;
  const StringRef Name = Opcode.split('.').first;
  const bool IsParameter = Opcode.contains(".param");
  ReducesAngle |= Text.contains("__cudart_i2opi");
  if (Name == "ld" && (IsParameter || Opcode.contains(".const"))) {
    // A number that is a parameter by itself has no offset.
    if (Text.contains('+') && !Text.contains("[retval"))
      Copies.insert_range(ArrayRef(Operands).drop_back());
  } else if (Name == "ld") {
    Uses.push_back({baseOf(Operands.back()), {FrameAccess::Load, Lines}});
  } else if (Name == "st" && IsParameter) {
    for (StringRef Value : drop_begin(Operands))
      Arguments.push_back({Value, {FrameAccess::Passed, Lines}});
  } else if (Name == "st") {
    Uses.push_back(
        {baseOf(Operands[0]),
         {FrameAccess::Store, Lines},
         Copies.contains(Operands[1]),
         Opcode.contains(".local") && std::exchange(ReducesAngle, false)});
    if (Opcode.ends_with("64"))
      for (StringRef Value : drop_begin(Operands))
        Uses.push_back({Value, {FrameAccess::Kept, Lines}});
  } else if (is_contained({"mov", "add", "sub", "mad", "or", "selp", "cvta"},
                          Name) &&
             !Opcode.contains(".f")) {
    if (Name == "mov" && Copies.contains(Operands.back()))
      Copies.insert(Operands.front());
    readArithmetic(Name, Operands);
  }
}

void FrameReader::call(StringRef Callee) {
  for (Use &Each : std::exchange(Arguments, {})) {
    Each.Access.Callee = Callee;
    Uses.push_back(std::move(Each));
  }
}

void FrameReader::propagate() {
  std::vector<Pointer *> Work;
  for (auto &Each : Registers)
    if (!Each.second.Offsets.empty())
      Work.push_back(&Each.second);
  while (!Work.empty()) {
    const Pointer &From = *Work.back();
    Work.pop_back();
    for (auto [Name, AddsIndex] : From.Users) {
      Pointer &To = Registers[Name];
      const auto Before = std::pair(To.Offsets.size(), To.IsIndexed);
      To.Offsets.insert(From.Offsets.begin(), From.Offsets.end());
      To.IsIndexed |= From.IsIndexed || AddsIndex;
      // A pointer that a loop steps is defined before the loop and in it.
      To.IsIndexed |= To.Definitions > 1 && Before.first &&
                      Before.first == To.Offsets.size() &&
                      From.Offsets.size() == 1;
      if (Before != std::pair(To.Offsets.size(), To.IsIndexed))
        Work.push_back(&To);
    }
  }
}

std::vector<FrameSlot> FrameReader::slots(unsigned FrameBytes) {
  propagate();
  std::map<unsigned, FrameSlot> ByOffset;
  std::map<unsigned, int> CopiedStores;
  for (Use &Each : Uses) {
    const Pointer &Address = Registers[Each.Register];
    Each.Access.IsIndexed = Address.IsIndexed;
    Each.Access.IsChosen = Address.Offsets.size() > 1;
    for (unsigned Offset : Address.Offsets) {
      FrameSlot &Slot = ByOffset[Offset];
      Slot.Accesses.insert(Each.Access);
      Slot.IsForTrigonometry |= Each.IsForTrigonometry;
      if (Each.Access.Kind == FrameAccess::Store)
        Slot.IsCopy = (CopiedStores[Offset] += Each.StoresCopy ? 1 : -1) > 0;
    }
  }
  std::vector<FrameSlot> All;
  for (auto Each = ByOffset.begin(); Each != ByOffset.end();) {
    const unsigned Offset = Each->first;
    All.push_back(std::move(Each->second));
    const unsigned End = ++Each == ByOffset.end() ? FrameBytes : Each->first;
    All.back().Bytes = End - std::min(End, Offset);
  }
  return All;
}

} // namespace regopt
