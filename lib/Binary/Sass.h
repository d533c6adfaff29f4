// Machine code as nvdisasm prints it, with source lines and register use.
#ifndef REGOPT_BINARY_SASS_H
#define REGOPT_BINARY_SASS_H

#include "Binary/Ptx.h"
#include "llvm/Support/Error.h"

#include <bitset>

namespace regopt {

/// General registers, by their column in one section's table.
using RegisterSet = std::bitset<256>;

struct SassInstruction {
  unsigned Offset = 0;
  /// Without modifiers: "STL" for `STL.64`.
  std::string Opcode;
  /// The label or symbol that a branch or a call names.
  std::string Target;
  /// Control may go on to the next instruction.
  bool FallsThrough = true;
  /// Index into SassSection::Chains.
  unsigned Chain = 0;
  /// Those that are read, written or hold a value needed later.
  RegisterSet Occupied;
  RegisterSet Read;
  RegisterSet Written;

  bool isCall() const { return Opcode == "CALL" || Opcode == "CAL"; }
};

/// A kernel with its subroutines, or a function compiled by itself.
struct SassSection {
  std::vector<SassInstruction> Instructions;
  /// The instruction that each label and subroutine starts at.
  std::map<std::string, size_t, std::less<>> Labels;
  /// Where each routine starts, with its symbol. The section's own is first.
  std::map<size_t, std::string> Routines;
  /// The first is empty, for instructions with no line.
  std::vector<LineChain> Chains = {{}};
};

/// By symbol.
using SassModule = std::map<std::string, SassSection, std::less<>>;

/// Joins the output of `nvdisasm -c -gi` and `nvdisasm -c -lrm narrow` for one
/// cubin, since nvdisasm prints lines or registers but never both.
llvm::Expected<SassModule> parseSass(llvm::StringRef WithLines,
                                     llvm::StringRef WithRegisters);

} // namespace regopt

#endif
