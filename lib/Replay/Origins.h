// Traces each value of a kernel back to the operations that can have made it,
// through registers, calls, and shared and local memory. The type on a load, a
// move or a store proves nothing: nvcc moves floats as integers, and programs
// copy integers as floats.
#ifndef REGOPT_REPLAY_ORIGINS_H
#define REGOPT_REPLAY_ORIGINS_H

#include "Replay/Marks.h"
#include "Replay/PtxCode.h"
#include "llvm/ADT/DenseMap.h"

#include <array>
#include <map>

namespace regopt::replay {

struct Origin {
  enum Maker : uint8_t {
    /// An integer operation, or anything that is not understood.
    Other = 1 << Opaque,
    FloatMath = 1 << WholeFloat,
    DoubleMathLow = 1 << DoubleLow,
    DoubleMathHigh = 1 << DoubleHigh,
    /// Zero or a floating-point constant, which speaks for neither side.
    Neutral = 16,
    /// One float or double of the input.
    FloatInput = 32,
  };
  /// A set for the low word and one for the high word.
  std::array<uint8_t, 2> Makers = {};
  /// The shared and local variables that it may point into, by their numbers
  /// modulo 64.
  uint64_t Variables = 0;
  /// It may be computed from the result of an atomic addition.
  bool HasTicket = false;
  /// It is not made of constants and the kernel's parameters alone.
  bool IsPerThread = false;

  void join(const Origin &More);
  bool operator==(const Origin &) const = default;

  Content content(unsigned Word) const;
  /// Whether it is floating-point on some paths, and not on all.
  bool isMixed() const;
};

class Origins {
public:
  explicit Origins(const PtxCode &Module);

  /// Of a register over all its assignments, or of a constant or a symbol.
  Origin of(const PtxBody &Body, llvm::StringRef Operand) const;
  /// Of what this one instruction gives its result number Index.
  Origin made(const PtxBody &Body, const PtxInstruction &At,
              size_t Index) const;
  /// Of what a store or an atomic leaves in memory for its element Index.
  Origin left(const PtxBody &Body, const PtxInstruction &At,
              size_t Index) const;
  llvm::ArrayRef<const PtxInstruction *>
  assignments(const PtxBody &Body, llvm::StringRef Register) const;

private:
  struct Register {
    Origin Value;
    llvm::SmallVector<const PtxInstruction *, 1> Assignments;
  };
  /// A function's own name for a parameter or a result, and a word in that.
  using ParameterWord = std::pair<llvm::StringRef, int64_t>;

  void index(const PtxBody &Body);
  void visit(const PtxBody &Body, const PtxInstruction &At);
  void widen(Origin &Known, const Origin &More);
  uint64_t variablesAt(const PtxBody &Body, const PtxInstruction &At) const;
  ParameterWord parameterAt(const PtxInstruction &At, size_t Index) const;
  Origin loaded(const PtxBody &Body, const PtxInstruction &At,
                size_t Index) const;
  Origin computed(const PtxBody &Body, const PtxInstruction &At) const;

  const PtxCode &Module;
  llvm::DenseMap<std::pair<const PtxBody *, llvm::StringRef>, Register>
      Registers;
  /// What each variable holds in its even and its odd words.
  std::array<Origin, 64> Variables;
  std::map<ParameterWord, Origin> Parameters;
  /// For each access to a parameter that passes between two of the module's
  /// functions, the callee's name for it.
  llvm::DenseMap<const PtxInstruction *, llvm::StringRef> Passed;
  /// From then on, an address that points into no variable may point into any.
  bool PointersAreKnown = false;
  bool Changed = false;
};

} // namespace regopt::replay

#endif
