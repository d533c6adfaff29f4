// A kernel's PTX, instruction by instruction.
#ifndef REGOPT_REPLAY_PTXCODE_H
#define REGOPT_REPLAY_PTXCODE_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringMap.h"

#include <vector>

namespace regopt::replay {

struct PtxInstruction {
  /// Where it starts in the module's text, after any label.
  size_t Offset = 0;
  /// "@!%p1", or empty.
  llvm::StringRef Guard;
  /// "st.global.v2.f32", and its first part.
  llvm::StringRef Opcode, Name;
  /// As written, with their braces and brackets.
  llvm::SmallVector<llvm::StringRef, 4> Operands;

  /// Whether the opcode has this part; "shared" also finds "shared::cta".
  bool has(llvm::StringRef Part) const;
  /// The first type in the opcode, which is that of the result: "f32".
  llvm::StringRef type() const;
  /// Of one element of that type.
  unsigned bits() const;
  /// The registers that it writes.
  llvm::SmallVector<llvm::StringRef, 4> results() const;
  /// The register or symbol in its first `[...]`, and the offset from it.
  std::pair<llvm::StringRef, int64_t> address() const;
  /// For `st`, `atom` and `red`, the elements of the value; otherwise none.
  llvm::SmallVector<llvm::StringRef, 4> stored() const;
  /// For a call, the index of the operand that names the function.
  size_t calleeIndex() const { return Operands[0].starts_with("("); }
};

/// The names in `{a, b}`, `(a, b)` or `a|b`, or the operand by itself.
llvm::SmallVector<llvm::StringRef, 4> elementsOf(llvm::StringRef Operand);

struct PtxBody {
  llvm::StringRef Symbol;
  bool IsKernel = false;
  /// Just after its opening brace.
  size_t Offset = 0;
  llvm::SmallVector<llvm::StringRef> Parameters, Results;
  std::vector<PtxInstruction> Code;
};

class PtxCode {
public:
  PtxCode(llvm::StringRef Ptx, llvm::StringRef Kernel);
  PtxCode(const PtxCode &) = delete;

  /// The kernel and the functions that it reaches, in the order of the text.
  /// Empty when the module lacks the kernel.
  std::vector<PtxBody> Bodies;
  /// The Offset of each other body.
  std::vector<size_t> Unreached;
  /// A number for each shared or local variable. Dynamic shared arrays, which
  /// all start at one address, have the same.
  llvm::StringMap<unsigned> Variables;

private:
  void declare(llvm::StringRef Statement);
  void readBody(llvm::StringRef &Rest, PtxBody &Body);
  void keepReached(llvm::StringRef Kernel);

  /// With spaces in place of the comments.
  std::string Text;
};

} // namespace regopt::replay

#endif
