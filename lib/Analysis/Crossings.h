// The values that a boundary holds. Among those that Legality allows, the
// choice is about speed: it leaves out what would stop being a constant, what
// would fall out of registers, and what is held through another value already.
#ifndef REGOPT_ANALYSIS_CROSSINGS_H
#define REGOPT_ANALYSIS_CROSSINGS_H

#include "Analysis/Legality.h"
#include "Analysis/Liveness.h"
#include "Analysis/Referents.h"

namespace regopt {

class Crossings {
public:
  Crossings(const FunctionModel &Model, const Legality &Legal);

  std::vector<Crossing> at(const clang::Stmt &Mark,
                           const Liveness::Set &Live) const;
  /// Those of Live that would give up registers if they were parked.
  std::vector<const Local *> idleIn(const Stretch &Region,
                                    const Liveness::Set &Live) const;
  Crossing describe(const Local &L) const;

private:
  /// Whether L is in scope at a place and has a run-time value in registers.
  bool holdsRegisters(const Local &L, TokenIndex At) const;
  /// The sets of variables that a pointer's subscripts name, when it has no
  /// other use.
  using Anchors = std::set<std::vector<const Local *>>;
  const std::optional<Anchors> &anchorsOf(const Local &Pointer) const;
  /// No work comes of it, and it can stay in a uniform register.
  bool onlySteersLoops(const Local &L) const;
  /// What is reached through references, captures, bindings and `this`.
  void addIndirect(const clang::Stmt &Mark, const Liveness::Set &Live,
                   std::vector<Crossing> &Parts) const;
  bool isWorthHolding(const Local &Name, const Referent &Target) const;

  const FunctionModel &Model;
  const Legality &Legal;
  /// Variables that subscript an array in registers: one of this function's
  /// own, or any.
  llvm::DenseSet<const Local *> Indices, AnyIndices;
  mutable Referents Targets{Model};
  mutable std::map<const Local *, std::optional<Anchors>> KnownAnchors;
};

} // namespace regopt

#endif
