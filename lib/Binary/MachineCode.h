// Reads as much of a kernel's machine code as a count of its spills and an
// estimate of its time need, with no disassembler. The encoding is that of
// sm_70 and later, which NVIDIA does not document; a unit test holds it against
// what nvcc makes.
#ifndef REGOPT_BINARY_MACHINECODE_H
#define REGOPT_BINARY_MACHINECODE_H

#include "Model/Unit.h"
#include "llvm/ADT/StringRef.h"

#include <set>

namespace regopt {

struct SpillBytes {
  int Stores = 0, Loads = 0;
};

/// What ptxas prints as spills for the function between two offsets of Code:
/// the accesses to local memory at the Marked offsets and, in a callee, those
/// that save and restore its caller's registers.
SpillBytes countSpills(llvm::StringRef Code, size_t Begin, size_t End,
                       const std::set<unsigned> &Marked, bool IsCallee);

} // namespace regopt

namespace regopt::search {

struct Instruction {
  enum KindType {
    Other,
    /// On integers, as a loop's counter needs them.
    Move,
    Add,
    Compare,
    Float,
    Double,
    Special,
    GlobalLoad,
    GlobalStore,
    LocalLoad,
    LocalStore,
    SharedAccess,
    Branch,
    Call,
    Return,
    Exit,
    Trap,
    /// For the performance monitor. It marks the dead path of a barrier.
    Event,
    Padding,
    Kinds,
  } Kind = Other;
  /// How many registers a load or a store moves.
  unsigned Words = 1;
  /// Where a branch or a call goes, as an index; outside the code if unknown.
  size_t Target = 0;
  bool IsConditional = false;

  /// The register that it writes, and the first that it reads. Uniform
  /// registers are numbered after the others.
  std::optional<unsigned> Result;
  unsigned Source = 0;
  /// The constant of a Move, an Add or a Compare.
  std::optional<int> Constant;

  /// What ptxas tells the scheduler: the cycles until the next instruction, the
  /// scoreboard that signals the result, and a bit for each to wait for.
  unsigned Stall = 0;
  std::optional<unsigned> Signals;
  unsigned Awaits = 0;
};

constexpr unsigned Scoreboards = 6;

std::vector<Instruction> decode(llvm::StringRef Code, Arch Target);

} // namespace regopt::search

#endif
