// The shape of device code as the source has it: variables, and the gaps
// between statements with what is live there. It knows nothing of ptxas.
#ifndef REGOPT_MODEL_OUTLINE_H
#define REGOPT_MODEL_OUTLINE_H

#include "Model/Kernel.h"
#include "Model/Reshaping.h"

#include <array>
#include <optional>
#include <vector>

namespace regopt {

struct OutlineVariable {
  std::string Name;
  SourcePos Where;
  /// The start of the declaration, where a `place` directive would go. Invalid
  /// for a parameter, or when no directive can stand there.
  SourcePos Declaration;
  /// How many variables that declaration has.
  unsigned Declarators = 1;
  unsigned Bytes = 0;
  bool IsArray = false;
  bool IsInteger = false;
  bool IsParameter = false;
  bool IsVolatile = false;
  /// A function, a pointer or a reference is given its address.
  bool IsPassed = false;
  /// Known at compile time once loops are unrolled, so it holds no register.
  bool IsConstant = false;
  /// A `place` directive already stands on it.
  bool IsPlaced = false;
  /// The first subscript that no unrolling makes constant.
  std::optional<SourcePos> RuntimeIndex;
  /// That subscript as it is written, such as "c[j]". Empty in a macro.
  std::string IndexText;
  /// The first subscript that is constant only if its loop is unrolled.
  std::optional<SourcePos> LoopIndex;
  /// The first use that hands out its address.
  std::optional<SourcePos> AddressTaken;
  /// The `?:` that may give it or another array.
  std::optional<SourcePos> Choice;
  /// The variable that this object is constructed from, or empty.
  std::string CopyOf;
  /// For a struct that is passed by value: the plain CUDA that spares the copy.
  TextEdits WithoutCopy;
  /// The lines that name it, or a pointer or reference to it.
  std::set<unsigned> UseLines;
  /// The refusals of Analysis/Legality.h, by Placement. Empty for a yes.
  std::array<std::string, 3> WhyNotPlaced;

  bool mayBePlaced(Placement Where) const {
    return WhyNotPlaced[size_t(Where)].empty();
  }
};

/// A place between two statements of a block, or at either end of one, where a
/// directive can go.
struct OutlineGap {
  /// The first byte of the next statement (or of its `#pragma unroll`), or the
  /// block's closing brace.
  SourcePos Where;
  /// Gaps of one block share this number; a region needs two of them.
  unsigned Block = 0;
  /// How many loops of this function lie around it.
  unsigned LoopDepth = 0;
  /// The product of those loops' trip counts, where all are constant.
  std::optional<unsigned> Trips;
  /// The next statement is a loop.
  bool BeforeLoop = false;
  /// Arithmetic operations and memory reads in the next statement, as written,
  /// and in the user's functions that it calls.
  unsigned Operations = 0;
  unsigned Loads = 0;
  /// Indices into Variables: those that hold a value needed later.
  std::vector<unsigned> Live;
  /// Before a loop: those of Live that `park` may take around it, and that hold
  /// registers there.
  std::vector<unsigned> Idle;
  /// The refusal of Analysis/Legality.h to put a boundary here, or empty.
  std::string WhyNoBoundary;
  /// It lies between a product and a sum that the compiler may fuse, so that a
  /// boundary here may change the last bits.
  bool PartsProduct = false;
};

/// A loop that `unroll` may stand before.
struct OutlineLoop {
  /// Where the directive goes.
  SourcePos Where;
  /// The index of the nearest such loop around it.
  std::optional<unsigned> Parent;
  std::optional<unsigned> Trips;
  /// Arithmetic operations and memory reads of one trip, as in OutlineGap.
  unsigned Work = 0;
  /// An array stays in registers only if it is unrolled in full.
  bool IndexesArray = false;
};

/// An integer that comes with a launch, and that `specialize` may fix.
struct OutlineArgument {
  /// As the directive spells it.
  std::string Name;
  /// Missing for a member of the functor, or a capture of the lambda.
  std::optional<unsigned> Parameter;
  /// Within that parameter or that object.
  unsigned Offset = 0, Bytes = 0;
  bool IsSigned = false, IsBool = false;
  /// The most that it steers.
  enum RoleType { Indices, Branches, Loops } Role = Indices;
};

/// A kernel, or a device function or lambda in the user's files that a kernel
/// reaches. A template appears once for each instantiation.
struct FunctionOutline {
  std::string Name;
  /// Equal to KernelSummary::Mangled for a kernel.
  std::string Mangled;
  bool IsKernel = false;
  /// No directive can go here. In a system header it has no variables or gaps.
  bool InLibrary = false;
  /// The start of the definition.
  SourcePos Begin;
  SourcePos End;
  /// The token before which a `kernel` directive would go, on a line of its
  /// own: Begin, or the first in a lambda's body. Invalid where none can.
  SourcePos KernelDirectiveAt;
  /// For a kernel, the outline of KernelSummary::Body. Its budget goes there.
  std::optional<unsigned> Body;
  /// What `when` must say for a directive here to leave the other
  /// instantiations alone. Empty when it needs none, and missing when none can.
  std::optional<std::string> When;
  /// The `kernel` directives that already stand on it.
  std::vector<SourceSpan> KernelDirectives;
  /// Its `__launch_bounds__` and `__maxnreg__`, where text can replace them.
  std::vector<SourceSpan> BoundAttributes;
  /// The refusal of Analysis/Legality.h to make any call in it, or empty.
  std::string WhyNoCall;
  /// Kernels that this compile does not have may run it.
  bool HasUnseenCallers = false;
  std::vector<OutlineVariable> Variables;
  /// In source order.
  std::vector<OutlineGap> Gaps;
  /// Indices of the outlines that it reaches, directly or not.
  std::vector<unsigned> Reaches;

  /// The rest lists only what Analysis/Legality.h allows. Outer loops precede.
  std::vector<OutlineLoop> Loops;
  std::vector<OutlineArgument> Arguments;
  /// For a kernel, the parameter that holds its Body's object, and the offset.
  std::optional<std::pair<unsigned, unsigned>> BodyObject;
  /// Parameters whose address is taken, and that `grid_constant` may name.
  std::vector<std::string> GridConstants;
  /// None where that needs a `when`: all instantiations share a declaration.
  std::vector<std::string> usableGridConstants() const {
    return When.value_or("").empty() ? GridConstants
                                     : std::vector<std::string>();
  }
  /// Where `inline` goes, and whether each of its two forms would do anything.
  SourcePos InlineDirectiveAt;
  bool MayInline = false, MayOutline = false;
  /// No `assert` of its whole compile may have a side effect.
  bool MayDropAsserts = false;
  /// It is marked `__noinline__`.
  bool IsNoinline = false;
  /// For a kernel that cannot tell the size of its blocks: where `launch` goes
  /// for each launch. Empty unless that covers all in this file.
  std::vector<SourcePos> Launches;
};

} // namespace regopt

#endif
