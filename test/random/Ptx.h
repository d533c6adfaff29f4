// Reads and runs the PTX that nvcc makes of random kernels. Whatever lies
// outside that subset is an error, never a guess.
#ifndef REGOPT_TEST_RANDOM_PTX_H
#define REGOPT_TEST_RANDOM_PTX_H

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace regopt::ptx {

/// Prints the message and exits.
[[noreturn]] void fail(const std::string &Message);

struct Type {
  /// 'b', 'u', 's' or 'f'. A predicate is one bit.
  char Kind = 'b';
  unsigned Bits = 0;
  /// Two numbers of 16 bits each: f16x2.
  bool IsPair = false;

  /// The low Bits of Raw, extended by sign or zero.
  uint64_t extend(uint64_t Raw) const {
    const unsigned Unused = 64 - Bits;
    return Kind == 's' ? int64_t(Raw << Unused) >> Unused
                       : Raw << Unused >> Unused;
  }
};

enum class Space { Generic, Global, Shared, Local };

/// Each object has a number, and its address is that number shifted, so that
/// every access can be checked against its own object. Its alignment is added
/// to that, so that it has no more than it asked for.
constexpr unsigned OffsetBits = 16;

struct Operand {
  enum Base { Zero, Register, Frame };
  Base From = Zero;
  /// Of the register, or of the variable in the frame.
  unsigned Index = 0;
  /// An immediate, or what is added to the register or the variable's address.
  uint64_t Offset = 0;
};

struct Instruction;
using Compute = uint64_t (*)(const Instruction &, const uint64_t *Sources);

struct Instruction {
  enum Action {
    Calculate,
    Move,
    Load,
    Store,
    Branch,
    Call,
    Return,
    Sync,
    Shuffle,
    TestSpace,
    Trap,
    Unsupported
  };
  Action Does = Calculate;
  Compute Function = nullptr;
  /// The opcode's first and last type.
  Type Result, Source;
  std::string Opcode;
  /// A word of the opcode that selects among results: "lt", "wide".
  std::string Mode;
  Space Where = Space::Generic;
  /// A load that takes its memory for constant while the kernel runs.
  bool IsReadOnly = false;
  bool ReadsCarry = false, WritesCarry = false;
  std::optional<unsigned> Predicate;
  bool Negated = false;
  /// The first operand, and the others. Vectors and lists are flattened.
  std::vector<Operand> First, Rest;
  /// The address of the function that it calls.
  Operand Callee;
  /// The labels of a branch.
  std::vector<std::string> Targets;
  unsigned Line = 0;
};

/// Every function's first registers.
constexpr const char *SpecialRegisters[] = {"%tid.x",
                                            "%tid.y",
                                            "%tid.z",
                                            "%ntid.x",
                                            "%ntid.y",
                                            "%ntid.z",
                                            "%dynamic_smem_size"};

struct Object {
  Space Where = Space::Generic;
  unsigned Alignment = 0;
  std::vector<uint8_t> Bytes;
};

struct Function {
  std::string Name;
  bool IsKernel = false;
  std::vector<Operand> Results, Parameters;
  std::vector<Instruction> Code;
  std::map<std::string, unsigned> Labels;
  unsigned Registers = 0;
  /// Its local variables and all its `.param` variables.
  std::vector<Object> Variables;
};

struct Module {
  /// Number 0 is empty, for the null pointer.
  std::vector<Object> Objects{1};
  /// By address.
  std::map<uint64_t, Function> Functions;
};

Module parse(const std::string &Text);

/// Sets what the instruction does from an opcode such as "mul.wide.u32".
/// Returns false for one that is not supported.
bool decode(const std::string &Opcode, Instruction &Into);

/// The result of an addition, subtraction or `mad` that takes part in a chain
/// of carries. Carry is the flag, before and after.
uint64_t computeWithCarry(const Instruction &I, const uint64_t *Sources,
                          bool &Carry);

/// Performs the launch of Launch.h and returns the output. Fails on a trap, an
/// access that is misaligned or out of bounds, a race in shared memory, a
/// read-only load of memory that is written, a carry flag that is read after a
/// call, or a kernel that does not end.
std::vector<uint32_t> run(const Module &Program, const Function &Kernel);

} // namespace regopt::ptx

#endif
