// PTX names no local variable: a function has one block of local memory. Each
// object in it shows as an offset from which addresses are made, so following
// those addresses gives its size and the lines that use it.
#ifndef REGOPT_BINARY_FRAME_H
#define REGOPT_BINARY_FRAME_H

#include "Binary/SourceLine.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

#include <set>

namespace regopt {

struct FrameAccess {
  /// The last two hand on the address: to a call, or into memory.
  enum KindType { Load, Store, Passed, Kept } Kind = Load;
  /// Empty without -lineinfo.
  LineChain Lines;
  /// The address has a part that is computed at run time.
  bool IsIndexed = false;
  /// It may also be another slot's.
  bool IsChosen = false;
  /// Empty for a call through a pointer.
  std::string Callee;

  auto operator<=>(const FrameAccess &) const = default;
};

/// One object, or several whose lives do not overlap.
struct FrameSlot {
  /// With the padding after it.
  unsigned Bytes = 0;
  std::set<FrameAccess> Accesses;
  /// It is filled from a parameter or from constant memory.
  bool IsCopy = false;
  /// The sine or the cosine reduces a large argument in it.
  bool IsForTrigonometry = false;
};

/// Takes the statements of one function. Their text must outlive it.
class FrameReader {
public:
  void read(llvm::StringRef Opcode, llvm::StringRef Operands,
            const LineChain &Lines);
  /// The arguments that were stored since the last call go to this one.
  void call(llvm::StringRef Callee);
  /// In the order of their offsets.
  std::vector<FrameSlot> slots(unsigned FrameBytes);

private:
  /// What a register may point to.
  struct Pointer {
    std::set<unsigned> Offsets;
    bool IsIndexed = false;
    /// The registers that are computed from it, and whether with an index.
    std::vector<std::pair<llvm::StringRef, bool>> Users;
    unsigned Definitions = 0;
  };
  struct Use {
    llvm::StringRef Register;
    FrameAccess Access;
    bool StoresCopy = false, IsForTrigonometry = false;
  };

  void readArithmetic(llvm::StringRef Name,
                      llvm::ArrayRef<llvm::StringRef> Operands);
  llvm::StringRef baseOf(llvm::StringRef Address);
  void propagate();

  llvm::StringMap<Pointer> Registers;
  /// Those that hold a part of a parameter or of constant memory.
  llvm::StringSet<> Copies;
  std::vector<Use> Uses, Arguments;
  bool ReducesAngle = false;
};

} // namespace regopt

#endif
