// What is to be done for one target. A plan points into the facts it was made
// from, and holds no text beyond names and expressions.
#ifndef REGOPT_MODEL_PLAN_H
#define REGOPT_MODEL_PLAN_H

#include "Model/Facts.h"

namespace regopt {

struct BoundaryPlan {
  const MarkFacts *At;
  Boundary Kind;
  std::vector<const Crossing *> Held;
};

/// A run of a region's statements that becomes one call.
struct CallPlan {
  const MarkFacts *Begin;
  /// Counts the calls of one region.
  unsigned Part = 0;
  Spot Open, Close;
  /// Passed as arguments; captured by copy; captured by a reference that has to
  /// be spelled out.
  std::vector<const NameFacts *> Arguments, Copies, Bindings;
  /// Copied back out; declared again after the call.
  std::vector<const NameFacts *> Results, Exports;
  /// Copied in and out. Null when `*this` is used in place.
  const MemberFacts *Members = nullptr;
  Exits Leaves;
  bool FallsThrough = true;
  std::set<std::string> FunctionNames;
  /// The lowest cap that regopt adds to a kernel that makes the call.
  std::optional<unsigned> CallersCap;
};

struct ParkPlan {
  const MarkFacts *Begin, *End;
  std::vector<std::string> Variables;
  /// In words, within the function's buffer.
  unsigned Offset = 0;
  bool HasExits = false;
};

/// The threads of a block that get a copy in shared memory.
struct Seats {
  /// A number, or BlockSizePlan::Name.
  std::string Threads;
  /// A larger block may come. It then uses local memory.
  bool MayOverflow = false;
};

/// The shared memory that all of a function's `park` clauses use.
struct ParkingLot {
  const MarkFacts *First;
  unsigned Words = 0;
  Seats Room;
};

/// A kernel's block size, as its body can write it.
struct BlockSizePlan {
  static constexpr char Name[] = "regopt_threads";
  Spot Entry;
  std::string Expression;
};

struct PlacementPlan {
  const MarkFacts *At;
  const PlacementFacts *Variable;
  /// For `shared`.
  Seats Room;
};

struct BoundsPlan {
  /// Replaced by the new attributes; often empty.
  SourceSpan At;
  std::vector<SourceSpan> Removed;
  /// The arguments of `__launch_bounds__`, or none.
  std::vector<std::string> LaunchBounds;
  /// A cap that the launch bounds do not express, or empty.
  std::string MaxRegs;
  /// The kernel has launch bounds, new or old.
  bool Bounded = false;
  /// Set when the numbers choose among instantiations, where 0 means none.
  const KernelHead *Head = nullptr;
  /// What those choices look at.
  std::vector<const TypeTag *> Tags;
  std::vector<std::vector<std::string>> Shapes;

  /// Each is declared as a variable template, so that the bounds stay short.
  std::vector<std::string> Conditions;

  /// Of the trait for a shape, or of a condition.
  std::string nameOf(const std::string &Kind, size_t Index) const {
    return "regopt_" + Kind + "_" + std::to_string(Head->Id) + "_" +
           std::to_string(Index);
  }
};

struct Plan {
  /// Every directive: each becomes a comment.
  std::vector<const Site *> Sites;
  /// The same for every target, so that the host sees them too.
  std::vector<const CaptureOrder *> Captures;
  std::vector<BoundaryPlan> Boundaries;
  std::vector<CallPlan> Calls;
  /// Named at the kernel's entry, before a local name can hide one that it
  /// uses.
  std::vector<BlockSizePlan> BlockSizes;
  /// Told to the compiler, which then drops the code for larger blocks.
  std::vector<BlockSizePlan> BlockLimits;
  /// The same in a lambda or a functor, where a larger block fails.
  std::vector<BlockSizePlan> BlockChecks;
  /// Conditions under which output that is kept still has the right bounds.
  std::vector<std::pair<Spot, std::string>> Assertions;
  std::vector<ParkPlan> Parks;
  std::vector<ParkingLot> Lots;
  std::vector<PlacementPlan> Placements;
  /// The `unroll` and `launch` directives that take effect.
  std::vector<const MarkFacts *> Loops, Launches;
  /// For `inline(always)`.
  std::vector<const InlinedFunction *> Inlined;
  /// The `__restrict__` keywords to remove.
  std::vector<Spot> Restricts;
  std::vector<BoundsPlan> Bounds;
  /// The entries of the kernels that spill to shared memory, each with its
  /// condition, if it has one.
  std::vector<std::pair<Spot, std::string>> SharedSpills;
  std::vector<KernelSummary> Kernels;
  std::vector<ExportedFunction> Exports;
  /// A directive has no effect, since the target's limits are not known.
  bool LacksLimits = false;
  Diagnostics Diags;
};

} // namespace regopt

#endif
